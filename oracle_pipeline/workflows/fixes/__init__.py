"""Fixes: one held pull request per cause. `queue` runs a fix from end to end; the folders hold its stages."""
