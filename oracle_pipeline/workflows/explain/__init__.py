"""From a low or flagged turn to its decision and its reply."""
