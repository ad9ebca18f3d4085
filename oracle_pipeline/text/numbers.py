"""The values of numbers, in digits or in words."""

import re

_UNITS = "zero one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

SMALL = {word: value for value, word in enumerate(f"{_UNITS} {_TEENS}".split())}
SMALL |= {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}
SCALES = {"thousand": 10**3, "grand": 10**3, "k": 10**3, "million": 10**6, "m": 10**6, "billion": 10**9}
SCALES |= {"bn": 10**9, "lakh": 10**5, "lakhs": 10**5, "crore": 10**7, "万": 10**4, "만": 10**4}

_SEPARATOR = re.compile(r"[., ']")


def digits_value(digits: str) -> float | None:
    """Reads 1,845.00, 1.845,00 and 1 845 alike: a last group of three digits is not a fraction."""
    if digits.isdigit():
        return float(digits)
    *groups, last = _SEPARATOR.split(digits)
    is_fraction = len(last) != 3 or groups == ["0"]
    whole = groups if is_fraction else [*groups, last]
    if any(len(group) not in (2, 3) for group in whole[1:]):
        return None
    return float("".join(whole) + (f".{last}" if is_fraction else ""))


def spoken_groups(words: list[str]) -> list[float]:
    """The numbers in a run of words: "eighteen forty five" is 18 then 45, "twelve hundred" is 1200."""
    groups = []
    at = 0
    while at < len(words):
        value, end = _cardinal(words, at)
        if end > at:
            groups.append(value)
        at = max(end, at + 1)
    return groups


def _cardinal(words: list[str], at: int) -> tuple[float, int]:
    total = 0.0
    largest = float("inf")
    while at < len(words):
        value, end = _below_a_thousand(words, at)
        value, end = _fraction(words, value, end)
        scale = SCALES.get(words[end]) if end < len(words) else None
        if scale is None or scale >= largest:
            return total + value, end
        total += (value or 1) * scale
        largest = scale
        at = end + 1 + (words[end + 1 : end + 2] == ["and"])
    return total, at


def _below_a_thousand(words: list[str], at: int) -> tuple[float, int]:
    value, at = _below_a_hundred(words, at)
    if words[at : at + 1] != ["hundred"]:
        return value, at
    rest, end = _below_a_hundred(words, at + 1 + (words[at + 1 : at + 2] == ["and"]))
    return (value or 1) * 100 + rest, end


def _below_a_hundred(words: list[str], at: int) -> tuple[int, int]:
    first, second, *_ = [*words[at : at + 2], "", ""]
    unit = SMALL.get(second, 0)
    if first in ("oh", "o") and 0 < unit < 10:
        return unit, at + 2
    if first not in SMALL:
        return 0, at
    if SMALL[first] >= 20 and 0 < unit < 10:
        return SMALL[first] + unit, at + 2
    return SMALL[first], at + 1


def _fraction(words: list[str], value: float, at: int) -> tuple[float, int]:
    if words[at : at + 3] == ["and", "a", "half"]:
        return value + 0.5, at + 3
    if words[at : at + 2] == ["half", "a"]:
        return 0.5, at + 2
    if words[at : at + 1] == ["quarter"]:
        return 0.25, words.index("a", at) + 1
    if words[at : at + 1] != ["point"]:
        return value, at
    decimals = ""
    at += 1
    while at < len(words) and (words[at] in SMALL or words[at] == "oh"):
        digit, end = (0, at + 1) if words[at] == "oh" else _below_a_hundred(words, at)
        decimals, at = decimals + str(digit), end
    return value + float(f"0.{decimals}0"), at
