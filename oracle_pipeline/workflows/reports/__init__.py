"""What people read in the morning: the nightly, the causes, the HTML report, and their marks."""
