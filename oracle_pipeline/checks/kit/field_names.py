"""The name of a result's field, where it can be shown: a key may name a person, or tell of their health."""

import re

from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.privacy.safe_names import is_plain_field
from oracle_pipeline.text.vocabulary import name_words

_PLAIN = re.compile(r"[A-Za-z_]{2,40}")
_FIELD = re.compile(r" \((\w+)\)$")


def subject_with_field(kind: str, key: str) -> str:
    """As in "seat (seat_assigned)"."""
    return f"{kind} ({key})" if _can_be_shown(key) else kind


def kind_and_field(terms: Terms) -> tuple[str, str | None]:
    """Of the deciding finding. Its subject may be another grader's, so the kind is still to be checked."""
    subject = next(found["subject"] for found in terms.evidence["findings"] if found["key"] == terms.check)
    field = _FIELD.search(subject)
    return (subject[: field.start()], field[1]) if field and _can_be_shown(field[1]) else (subject, None)


def _can_be_shown(key: str) -> bool:
    return _PLAIN.fullmatch(key) is not None and is_plain_field(name_words(key))
