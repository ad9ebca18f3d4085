"""The drafters, which edit a fix's target file: the built-in one, and the team's own coding agent."""
