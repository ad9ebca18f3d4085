"""`oracle init`: drafts a first catalog from source code, agent configs and conversations."""
