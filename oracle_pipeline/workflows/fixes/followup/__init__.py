"""What became of a fix: merged or declined, verified or regressed, and who is told."""
