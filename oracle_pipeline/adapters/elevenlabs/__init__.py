"""Conversations from the ElevenLabs API: the client, and the poller that keeps its place."""
