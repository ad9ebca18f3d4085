"""The proof that goes with a fix: its eval, and trials on a model or on stored turns."""
