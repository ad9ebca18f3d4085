"""What changes the files: the built-in edits, or the team's own coding agent."""
