"""Which amounts and times a record holds, and which others follow from them."""
