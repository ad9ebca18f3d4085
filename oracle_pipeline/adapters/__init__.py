"""The outside world: Slack, the outbox, GitHub, git, DynamoDB, platforms' APIs and input files.

An adapter speaks one protocol. What to send or fetch, and when, belongs to a workflow.
"""
