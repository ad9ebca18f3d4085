"""Data written as text: JSON, or Python's rendering of the same, which pandas and agent frameworks log."""

import ast
import warnings
from contextlib import suppress
from typing import Any

import orjson

_LONGEST_LITERAL = 200_000  # characters; Python's parser takes far more memory than the text does


def data_in(text: str) -> Any:
    """Only what JSON can hold. Text that is neither comes back as it is."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        literal = text.strip()
    if literal.startswith(("{", "[", "(")) and len(literal) <= _LONGEST_LITERAL:
        errors = (ValueError, TypeError, SyntaxError, MemoryError, RecursionError)
        # The parser's warnings would quote the text.
        with suppress(*errors), warnings.catch_warnings(action="ignore"):
            return orjson.loads(orjson.dumps(ast.literal_eval(literal)))
    return text
