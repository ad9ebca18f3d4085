"""Finds what an agent promises to do or claims is done, and what the caller asked for."""
