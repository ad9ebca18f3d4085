"""What a check is built from: its declaration, the rows that checks share, and the facts those rows read."""
