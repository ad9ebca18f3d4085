"""Getting each message out exactly once, to Slack or to the local outbox."""
