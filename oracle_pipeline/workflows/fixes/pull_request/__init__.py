"""Writing a fix's pull request, and proposing it on GitHub or as a local branch."""
