"""Agents, prompts and tool lists in Python and TypeScript, read without running any of it."""
