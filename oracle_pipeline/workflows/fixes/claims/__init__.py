"""Which cause gets a fix, under what name, and which worker holds it."""
