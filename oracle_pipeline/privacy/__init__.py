"""Keeps personal details out of everything that leaves the conversation store.

Whatever decides that a quote, an id or a label is safe to show, or masks it, belongs here.
"""
