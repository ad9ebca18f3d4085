"""`oracle init`: drafts a first catalog from conversations and agent configs."""
