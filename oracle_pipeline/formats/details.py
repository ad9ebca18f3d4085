"""What a platform's variables hold beside facts: details of the caller, and secrets."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from oracle_pipeline.formats.values import Fields, check_depth, fold_name
from oracle_pipeline.model.conversation import Message, ToolCall

_PERSONAL = re.compile(
    r"(?:(?:user|caller|customer|client|contact|lead|prospect|resident|guest|patient)s?)?"
    r"(?:(?:first|last|full|sur)?(?P<name>name)|(?P<phone>phone)(?:number)?|(?P<email>email)(?:address)?)"
)
_SECRET = re.compile(r"^secret|(?:secret|token|password|apikey|accesskey|authorization|credentials?)$")
_RECORDING = re.compile(r"recording\w*(?:url|link|path)")
_SHORTEST_SECRET = 8  # anything shorter also occurs by chance, inside prices and ids


def people_in(labelled: Iterable[tuple[str, Any]]) -> tuple[Fields, ...]:
    """Every value that is labelled as a detail of the caller, so that quotes can be kept clear of it."""
    details = {
        (match.lastgroup or "name", str(value))
        for name, value in labelled
        if value and isinstance(value, str | int) and (match := _PERSONAL.fullmatch(fold_name(name)))
    }
    return tuple({kind: value} for kind, value in sorted(details))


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


def usable_secrets(values: Iterable[Any]) -> list[str]:
    return [value for value in values if isinstance(value, str) and len(value) >= _SHORTEST_SECRET]


def without_secrets(message: Message, secrets: list[str]) -> Message:
    if not isinstance(message, ToolCall):
        return replace(message, text=redacted(message.text, secrets))
    return replace(
        message,
        input=redacted(message.input, secrets),
        result=message.result and redacted(message.result, secrets),
        error=message.error and redacted(message.error, secrets),
    )


def redacted(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[secret]")
    return text
