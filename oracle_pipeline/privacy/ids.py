"""Ids that are safe to show. Telephony and mail systems often name a conversation after the caller."""

import hashlib
import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

from oracle_pipeline.privacy.phones import is_phone_number, without_random_ids

_EMAIL = re.compile(r"[^\s@]@[^\s@]|[\W_]at[\W_].{1,60}[\W_]dot[\W_]", re.IGNORECASE)
_DIGIT_GROUPS = re.compile(r"\+?\(?\d+(?:[-_. ()/]{1,2}\d+)*")
_GROUPED_PHONE = re.compile(r"(?<!\d)[2-9]\d\d[-_. )]{1,2}\d{3}[-_. ]?\d{4}(?!\d)|^[2-9]\d\d[-. ]\d{4}$")
_LABELLED_PHONE = re.compile(
    r"(?<![a-z])(?:tel|phone|mobile|msisdn|whatsapp|wa|sms|sip)[\W_]{0,2}(?!1[5-9]\d{8}|20[2-9]\d[01])\d{7}",
    re.IGNORECASE,
)  # the digits are neither a Unix time nor a date
_TURN_KEY = re.compile(r"(.*)(#t\d+)", re.DOTALL)


def public_id(raw: str) -> str:
    """For readers: the id, or its hash if it looks like a phone number or an email. Never change it.

    Derived ids rest on it. What is stored or shown is the form that `pseudonyms` then gives.
    """
    if not _is_personal(unicodedata.normalize("NFKC", unquote(raw))):
        return raw
    return plain_hash(raw)


def plain_hash(raw: str) -> str:
    return "id_" + hashlib.sha256(raw.encode(errors="backslashreplace")).hexdigest()[:20]


def public_turn_key(raw: str) -> str:
    """Keeps the turn's number, so that the key still joins to the public id of its conversation."""
    named, number = split_turn_key(raw)
    return public_id(named) + number


def split_turn_key(key: str) -> tuple[str, str]:
    numbered = _TURN_KEY.fullmatch(key)
    return (numbered[1], numbered[2]) if numbered else (key, "")


@lru_cache(maxsize=128)  # an id is asked about as it is read, and again as it is shown
def _is_personal(text: str) -> bool:
    if _EMAIL.search(text):
        return True
    text = without_random_ids(text)
    if _GROUPED_PHONE.search(text) or _LABELLED_PHONE.search(text):
        return True
    return any(_holds_phone(groups) for groups in _DIGIT_GROUPS.findall(text) if len(groups) > 7)


def _holds_phone(text: str) -> bool:
    groups = re.findall(r"\d+", text)
    digits = "".join(groups)
    if text.startswith("+"):
        return len(digits) >= 7
    # A date with a counter, as in 2026-09-07-12, is no phone number however long it comes to.
    dated = len(groups) > 1 and re.match(r"20\d\d[-_./]?[01]\d", text) is not None
    return any(map(is_phone_number, groups)) or (not dated and is_phone_number(digits))
