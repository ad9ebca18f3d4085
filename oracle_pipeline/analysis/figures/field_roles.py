"""What the name of a field says about the number under it."""

from functools import lru_cache
from typing import Literal

from oracle_pipeline.text.vocabulary import MONEY_NOUNS, name_words, singular, word_set

Role = Literal["money", "total", "cents", "count", "minutes", "hour", "label", "other"]

_LABELS = word_set(
    "id number no num code zip zipcode postcode phone unit year sqft ft feet size dob "
    "digit four pin sku ref reference offset address street kg lb weight mile mileage km distance age area"
)
_COUNTS = word_set("qty quantity count people party")
_PRICED_PLURALS = MONEY_NOUNS | word_set("saving earning expense proceed fund taxe")
_TOTALS = word_set(
    "total subtotal amount due owed balance charge refund paid payment difference quote estimate"
)
_HOURS = word_set("open opens close closes opening closing hour time start end departure arrival")
_RATES = (["tax", "rate"], ["discount"], ["interest", "rate"])


@lru_cache(maxsize=8192)
def role_of(key: str, inherited: Role = "other") -> Role:
    """Under `prices`, a key such as `economy` names a price."""
    # `items` counts, and `unit` labels, only if it is itself a number.
    inherited = "other" if inherited in ("count", "label") else inherited
    words = [singular(word) for word in name_words(key)]
    last = words[-1] if words else ""
    if key == "min" or (len(words) == 2 and words[0] == "per"):
        return inherited if inherited in ("money", "total") else "other"
    if last in ("cent", "pence", "minor"):
        return "cents"
    if last in ("percent", "pct", "percentage") or words[-2:] in _RATES:
        return "other"
    if (
        last in ("minute", "min", "duration", "delay")
        and inherited not in ("money", "total")
        and MONEY_NOUNS.isdisjoint(set(words) - {"total"})
    ):
        return "minutes"
    is_plural = bool(words) and name_words(key)[-1] != last
    is_count = last in _COUNTS or (is_plural and last not in _PRICED_PLURALS and last not in _HOURS)
    if not _TOTALS.isdisjoint(words) and not is_count and last not in _LABELS:
        return "total"
    if last in MONEY_NOUNS or ("per" in words and words[0] != "per" and not MONEY_NOUNS.isdisjoint(words)):
        return "money"
    if is_count or last in _LABELS:
        is_priced = inherited == "money" or not MONEY_NOUNS.isdisjoint(set(words) - {"total"})
        if is_priced and last not in ("id", "code", "number"):
            return "money"
        return "label" if last in _LABELS else "count"
    if not MONEY_NOUNS.isdisjoint(words):
        return "money"
    return "hour" if last in _HOURS and inherited != "money" else inherited
