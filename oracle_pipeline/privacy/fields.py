"""Sorts the values in a record by what their keys say that they are."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal

import orjson

from oracle_pipeline.privacy.introductions import ROLES
from oracle_pipeline.privacy.words import identifier_parts
from oracle_pipeline.text.vocabulary import word_set

# "person" is anything else that is filed under a person; "label" names a thing, such as a product.
FieldKind = Literal["name", "person", "handle", "birth", "address", "number", "label", "text"]

_NAME = word_set("name names firstname lastname fullname surname forename nickname fname lname nombre")
_THINGS = word_set("""
    agent airline airport apartment apn app assistant brand building business cabin clinic color community
    company destination device event file function hotel item material option options origin plan product
    products property restaurant service sku status store style tier tool type variant
""")
_KEYS_OF_THINGS = word_set("product_id item_id plan_id sku")
# Tried in order: `email_address` is a handle, and `street_name` an address.
_CUES: dict[FieldKind, frozenset[str]] = {
    "handle": word_set("email mail username login handle"),
    "birth": word_set("dob birth birthday birthdate born"),
    "address": word_set("address addr street city town zip zipcode postcode postal"),
    "number": word_set(
        "phone mobile cell tel telephone card four last ssn pin account passport license iban"
    ),
}
_PAIR = re.compile(r"""(?<!\w)(\w{1,40}(?: \w{1,12})??)\\?["']? ?[:=] ?\\?["']?([^"\\\n,;{}=:]{1,80})""")
_DEEPEST = 30


class Fields:
    def __init__(self) -> None:
        self.values: defaultdict[FieldKind, set[str]] = defaultdict(set)

    def add_payload(self, payload: str) -> None:
        """A tool's input or result: JSON, or any other text."""
        try:
            self.add(orjson.loads(payload))
        except orjson.JSONDecodeError:
            self.add_text(payload)

    def add_text(self, text: str) -> None:
        self.values["text"].add(text)
        if ":" in text or "=" in text:
            for key, value in _PAIR.findall(text):
                kind = _kind_of(key, "")
                # In prose, what follows "Name:" or "Customer:" may well be a sentence.
                is_prose = kind == "name" and value.count(" ") > 2
                if kind not in ("text", "label"):
                    self.values["person" if is_prose else kind].add(value)

    def add(self, value: Any, key: str = "", parent: str = "", depth: int = 0) -> None:
        if isinstance(value, (str, int)):
            kind = _kind_of(key, parent)
            if kind != "text":
                self.values[kind].add(str(value))
            elif isinstance(value, str) and " " in value:
                self.add_text(value)
        elif depth > _DEEPEST or value is None:
            return
        elif isinstance(value, (list, tuple)):
            for item in value:
                self.add(item, key, parent, depth + 1)
        elif isinstance(value, (dict, Mapping)):
            owner = key or parent if _KEYS_OF_THINGS.isdisjoint(value) else "item"
            for name, item in value.items():
                self.add(item, str(name), owner, depth + 1)


@lru_cache(maxsize=4096)
def _kind_of(key: str, parent: str) -> FieldKind:
    words, around = set(identifier_parts(key)), set(identifier_parts(parent))
    is_person = bool(ROLES & {word.removesuffix("s") for word in words})
    named = bool(words & _NAME)
    for kind, cues in _CUES.items():
        if words & cues and not (kind == "number" and (named or key == "last")):
            return kind
    if named:
        owner = words - _NAME or around
        return "label" if owner & _THINGS and not is_person else "name"
    if around & _NAME:
        return "name"
    if is_person or key in ("first", "last", "given", "family"):
        return "handle" if "id" in words else "person"
    if around & _CUES["address"]:
        return "address"
    if (words | around) & _THINGS and "id" not in words:
        return "label"
    return "person" if parent == "person" else "text"
