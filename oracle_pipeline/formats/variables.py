"""A call's variables, on platforms that do not mark which of them are secret."""

import re
from typing import Any

from oracle_pipeline.formats.values import Fields, check_depth, fold_name

_SECRET = re.compile(r"^secret|(?:secret|token|password|apikey|accesskey|authorization|credentials?)$")
_RECORDING = re.compile(r"recording\w*(?:url|link|path)")


def split_secrets(variables: Fields) -> tuple[dict[str, Any], list[Any]]:
    """The facts, and the values to be blanked wherever they appear. Recordings' links are neither."""
    check_depth(variables, "the variables")
    secrets: list[Any] = []
    return _facts(variables, secrets), secrets


def _facts(variables: Fields, secrets: list[Any]) -> dict[str, Any]:
    facts = {}
    for name, value in variables.items():
        if _SECRET.search(fold_name(name)):
            secrets.append(value)
        elif not _RECORDING.search(fold_name(name)):
            facts[name] = _facts(value, secrets) if isinstance(value, dict) else value
    return facts
