"""Building and running the eval that goes with a fix, and trials on a model or on stored turns."""
