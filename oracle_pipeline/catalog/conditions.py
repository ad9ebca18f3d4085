"""A rule's condition, in CEL. The library stops any evaluation after a fixed number of steps."""

import operator
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from cel_expr_python import cel
from cel_expr_python.ext import ext_strings

VARIABLES = ("input", "last", "briefing")

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_ERROR = re.compile(
    r"ERROR: <input>:\d+:(\d+): (?:Syntax error: )?(.*?)(?: \(in container.*)?$", re.MULTILINE
)
# The type checker objects to comparing these, though evaluation does it rightly.
_MIXED_NUMBERS = re.compile(r"applied to '\((?:int, double|double, int)\)'")


def mistake_in(condition: str) -> str | None:
    try:
        kind = _environment().compile(condition).return_type()
    except RuntimeError as error:
        found = _ERROR.findall(str(error))
        real = (f"{why}, at column {column}" for column, why in found if not _MIXED_NUMBERS.search(why))
        return next(real, None if found else "it is too long, or nested too deeply")
    return None if kind in (cel.Type.BOOL, cel.Type.DYN) else "it is neither true nor false"


def holds(condition: str, facts: Mapping[str, Any]) -> bool | None:
    """None where a field is missing or of another type, or the steps ran out. Errors may quote the facts."""
    try:
        value = _compiled(condition).eval(data=facts).value()
    except (RuntimeError, ValueError, OverflowError):
        return None
    return value if isinstance(value, bool) else None


@lru_cache(maxsize=256)
def _compiled(condition: str) -> cel.Expression:
    return _environment().compile(condition, disable_check=True)


@cache
def _environment() -> cel.Env:
    """CEL will not add 1 to 2.5, but JSON has one kind of number, so that is allowed here."""
    pairs = ((cel.Type.INT, cel.Type.DOUBLE), (cel.Type.DOUBLE, cel.Type.INT))
    mixed = [
        cel.FunctionDecl(
            f"_{sign}_",
            [
                cel.Overload(f"{do.__name__}_{n}", cel.Type.DOUBLE, pair, impl=do)
                for n, pair in enumerate(pairs)
            ],
        )
        for sign, do in _ARITHMETIC.items()
    ]
    return cel.NewEnv(
        variables=dict.fromkeys(VARIABLES, cel.Type.DYN),
        extensions=[cel.CelExtension("mixed_numbers", mixed), ext_strings.ExtStrings()],
    )
