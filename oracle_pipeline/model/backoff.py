"""How long to wait before trying again."""

from datetime import timedelta

_MOST_DOUBLINGS = 10


def back_off(failures: int, first: timedelta, longest: timedelta = timedelta.max) -> timedelta:
    """`first` where nothing has failed before, and twice as long for each earlier failure."""
    return min(first * (1 << min(failures, _MOST_DOUBLINGS)), longest)
