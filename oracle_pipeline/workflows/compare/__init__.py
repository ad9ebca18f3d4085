"""`oracle compare`: how often each check fires and each cause shows, in two sets of calls."""
