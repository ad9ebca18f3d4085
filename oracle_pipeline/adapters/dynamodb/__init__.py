"""Grade rows from a DynamoDB index: the client, and the poller that keeps its place."""
