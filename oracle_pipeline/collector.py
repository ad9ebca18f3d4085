"""Sets Python's garbage collector for a process that is the Oracle's own."""

import atexit
import gc


def collect_seldom() -> None:
    """Importing and parsing make millions of objects, and little garbage."""
    gc.set_threshold(200_000, 50)
    atexit.register(gc.freeze)  # or Python would go through them all once more, for half a second, to leave
