"""Conversations from platforms' APIs: one poller that keeps its place, and a file for each platform."""
