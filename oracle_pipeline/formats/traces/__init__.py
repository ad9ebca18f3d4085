"""Traces: each tool's reader gives spans, and `session.py` makes a conversation of a session's spans."""
