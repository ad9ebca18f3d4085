"""A fix's pull request: its words, and putting it on GitHub or on a local branch."""
