"""Claiming a cause for a fix, naming the fix, and leasing it to one worker."""
