"""One held pull request per cause. This level runs a fix from end to end; the folders hold its stages."""
