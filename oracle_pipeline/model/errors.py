"""Errors that a person can act on."""

import traceback
from pathlib import PurePath


class OracleError(Exception):
    """Shown as one line, without a traceback. The message never holds a caller's words or details."""


def describe(error: Exception) -> str:
    """Safe to store and show. Other exceptions may repeat their input, so only their origin is kept."""
    if isinstance(error, OracleError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror  # such as a full disk
    origin = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {PurePath(origin.filename).name} line {origin.lineno}"
