"""`oracle rules`: how the team's rules fare on a set of calls, and which others the calls suggest."""
