"""Clock times as people write and say them."""

import re
from functools import lru_cache

from oracle_pipeline.text.units import (
    DAY,
    NOON,
    SMALL_WORD,
    UNIT,
    Figure,
    small_number,
    stands_alone,
)

_RANGE_AFTER = re.compile(
    rf" ?(?:-|to|and|or|until|till) ?(?:[0-9]{{1,2}}|{SMALL_WORD})\b(?:[: ][0-5][0-9]| thirty)?"
)
_PAST_OR_TO = re.compile(
    rf"\b(?:(?P<part>half|quarter|(?:twenty[ -])?five|ten|twenty|[12]?[05])(?: minutes)? "
    r"(?P<way>past|after|to|till|(?<=quarter )of)|half) "
    rf"(?P<hour>{SMALL_WORD}|noon|midnight|1[0-2]|[1-9])\b(?![:.,][0-9])"
)
# Each such phrase holds one of these, which are found many times faster.
_PARTS_IN_WORDS = ("half ", "quarter ", "five ", "ten ", "twenty ")
_PART_IN_DIGITS = re.compile(r"[05] (?:minutes )?(?:past|after|to|till) ")
_OPEN_LEAD = re.compile(r"\b(?:open|hours are|hours:)(?: \w+){0,4} $")
_TIME_LEAD = re.compile(r"\b(?:(?<!look )(?<!looking )at|until|till|til)(?: about| around)? $")
# A thing is also "at" a size, a limit or a score.
_LEVEL_LEAD = re.compile(
    r"\b(?:size|quantity|count|level|limit|score|rating|volume|speed|weight|setting)s?(?: \w+){0,2} at $"
    r"|\b(?:capped|rated|valued|priced|limited|maxed|maxes out|tops out) at $"
)
_TIME_LEAD_WITH_MINUTES = re.compile(
    r"\b(?:by|from|to|before|after|between|around|for|and|or|(?:depart|arriv|leav|open|clos|start)\w*) $"
)
_LENGTH_LEAD = re.compile(
    r"\b(?:duration|length|layover|lasts|takes|runtime|ratio|pace|verse"
    r"|(?:flight|travel|journey|running|total|wait) time)"
    r"(?: is| of| was|:)?[ *]+$"
)
_BEFORE_AN_OFFSET = re.compile(r"(?:[0-9]t[0-9:.]{5,15}|:[0-9]{2}:[0-9.]{2,9}|utc|gmt) ?[+-]$")
_PART_OF_HOUR = {"half": 30, "quarter": 15, None: 30}


def clock_minutes(groups: list[float], half: str | None = None) -> tuple[int, ...]:
    hour, minute = groups[0], groups[1] if len(groups) > 1 else 0
    if len(groups) > 2 or hour > 24 or minute > 59 or hour % 1 or minute % 1:
        return ()
    time = round(hour * 60 + minute) % DAY
    if hour > 12 or hour == 0:
        return (time,)
    morning = time % NOON
    return (morning,) if half == "am" else (morning + NOON,) if half == "pm" else (morning, morning + NOON)


def digital_time(text: str, start: int, end: int) -> Figure | None:
    if text[start - 1 : start] in ("+", "-") and _BEFORE_AN_OFFSET.search(text, max(0, start - 20), start):
        return None
    unit = UNIT.match(text, end)
    kind = unit.lastgroup if unit else None
    minutes = _digital_minutes(text[start:end], kind)
    if unit and kind in ("am", "pm"):
        end = unit.end()
    elif text.startswith(" long", end) or _LENGTH_LEAD.search(text, max(0, start - 20), start):
        return None
    return Figure("time", start, end, (), minutes) if minutes else None


def marked_time(
    said: str, before: str, start: int, groups: list[float], unit: re.Match[str]
) -> Figure | None:
    """A number whose unit makes it a time: "two pm", "14h30", "at 1430 hours"."""
    if unit["minutes"] or (unit["hours"] and not _is_a_24_hour_time(said, before, groups, unit["hours"])):
        return None
    if not said[0].isdigit() and len(groups) == 1 and groups[0] > 12 and (unit["am"] or unit["pm"]):
        return None  # "you paid a hundred this morning"
    if unit["minute"]:
        groups = [groups[0], 30 if unit["minute"] == "半" else int(unit["minute"])]
    elif len(groups) == 1 and (groups[0] >= 100 or (said[0].isdigit() and len(said) > 2)):
        groups = list(divmod(round(groups[0] * (100 if "." in said else 1)), 100))
    half = "am" if unit["am"] else "pm" if unit["pm"] else None
    # A flight number may run into the time, as in "four ten six twenty five pm".
    minutes = clock_minutes(groups[-2:], half) or clock_minutes(groups[-1:], half)
    return Figure("time", start, unit.end(), minutes=minutes) if minutes else None


def _is_a_24_hour_time(said: str, before: str, groups: list[float], unit: str) -> bool:
    if unit == "h":
        return before.endswith(("à ", "às ", "las ", "um ", " at "))
    return before.endswith((" at ", " by ", " until ")) and (
        len(groups) == 2 or groups[0] >= 100 or said[0] == "0"
    )


def is_told_as_time(before: str, groups: list[float]) -> bool:
    """Whether the words before a bare number make it a time: "at three", "by five thirty"."""
    if len(groups) == 2:
        return bool(_TIME_LEAD.search(before[-24:]) or _TIME_LEAD_WITH_MINUTES.search(before))
    if before.endswith("a las ") or (groups[0] <= 12 and _TIME_LEAD.search(before[-24:])):
        return not _LEVEL_LEAD.search(before)
    return "open" in before and re.search(r"\bopen\b.{0,24}\b(?:to|until|till) $", before) is not None


@lru_cache(maxsize=2048)
def _digital_minutes(said: str, unit: str | None) -> tuple[int, ...]:
    hour, minute, *seconds = said.split(":")
    if len(seconds) > 1 or len(hour) > 2 or len(minute) != 2 or not (hour + minute).isdigit():
        return ()
    if unit == "minutes" or (unit == "hours" and len(hour) == 1):
        return ()  # a length of time
    half = unit if unit in ("am", "pm") else "am" if hour[0] == "0" else None
    return clock_minutes([int(hour), int(minute)], half)


def opens_time_range(text: str, before: str, end: int) -> bool:
    """Whether the number opens a range of times, as in "2-4 pm" and "open nine to five"."""
    other = _RANGE_AFTER.match(text, end)
    unit = UNIT.match(text, other.end()) if other else None
    if other is None or unit is None:
        return False
    if unit.lastgroup in ("am", "pm", "clock"):
        return True
    return _OPEN_LEAD.search(before) is not None and stands_alone(text, other.end())


def relative_times(text: str) -> dict[int, Figure]:
    """ "Half past two" and "ten to six", by where each of their numbers starts."""
    if not any(map(text.__contains__, _PARTS_IN_WORDS)) and not _PART_IN_DIGITS.search(text):
        return {}
    found = {}
    for phrase in _PAST_OR_TO.finditer(text):
        part, hour = phrase["part"], phrase["hour"]
        before = text[max(0, phrase.start() - 16) : phrase.start()]
        unit = UNIT.match(text, phrase.end())
        half = unit.lastgroup if unit and unit.lastgroup in ("am", "pm") else None
        is_before = phrase["way"] in ("to", "till", "of")
        could_be_range = is_before and part != "quarter" and not before.endswith(("at ", "it's "))
        if could_be_range or not (half or stands_alone(text, phrase.end())):
            continue
        offset = _PART_OF_HOUR.get(part) or small_number(part)
        hours = {"noon": (NOON,), "midnight": (0,)}.get(hour) or clock_minutes([small_number(hour)], half)
        if half and is_before and hour in ("twelve", "12"):  # "ten to twelve this morning" is before noon
            hours = (0, NOON)
        minutes = tuple((time + (-offset if is_before else offset)) % DAY for time in hours)
        figure = Figure("time", phrase.start(), phrase.end(), minutes=minutes)
        if minutes:
            found[phrase.start()] = found[phrase.start("hour")] = figure
    return found
