"""Reads a prompt as instructions, and tells whether they script or forbid what an agent did."""
