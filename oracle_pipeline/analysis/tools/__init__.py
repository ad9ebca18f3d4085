"""What each tool can do, and which tools a promise or a claim calls for."""
