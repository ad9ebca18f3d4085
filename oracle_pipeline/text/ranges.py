"""In a range or a list the unit is said once: "forty to sixty dollars", "nine, ten thirty or 2 pm"."""

from oracle_pipeline.text.units import Figure

_SPANS = ("-", " to ")
_CHOICES = (*_SPANS, " - ", " and ", " or ", ", or ", " until ", " till ")
_LONGEST_JOINT = max(map(len, _CHOICES))


def with_ranges(text: str, figures: list[Figure]) -> list[Figure]:
    pairs = [
        at for at in range(len(figures) - 1) if figures[at + 1].start - figures[at].end <= _LONGEST_JOINT
    ]
    for at in (*reversed(pairs), *pairs):  # a unit reaches both ways along a list
        figures[at : at + 2] = _joined(text, figures[at], figures[at + 1])
    return figures


def _joined(text: str, first: Figure, second: Figure) -> tuple[Figure, Figure]:
    joint = text[first.end : second.start]
    kinds = {first.kind, second.kind}
    if joint == " " and _are_hour_and_minute(first, second):
        minutes = tuple(hour + second.cents[0] // 100 for hour in first.minutes)
        return first._replace(minutes=minutes), second._replace(minutes=minutes)
    if kinds == {"time", "number"} and first.minutes and second.minutes:
        number = first if first.kind == "number" else second
        is_hour_and_minute = len(number.cents) == 2  # after a comma, a lone number may be anything
        if joint in _CHOICES or (joint == ", " and is_hour_and_minute):
            return first._replace(kind="time"), second._replace(kind="time")
    is_span = joint in _SPANS or (
        joint == " and " and text.endswith(("between ", "between $"), 0, first.start)
    )
    if is_span and kinds in ({"money"}, {"money", "number"}):
        return _amounts(first, second)
    return first, second


def _are_hour_and_minute(first: Figure, second: Figure) -> bool:
    """As a transcript may write "ten thirty": 10 30."""
    is_hour = first.end - first.start <= 2 and bool(first.minutes) and first.minutes[0] % 60 == 0
    return is_hour and second.kind == "number" and second.end - second.start == 2 and second.cents[0] < 6000


def _amounts(low: Figure, high: Figure) -> tuple[Figure, Figure]:
    """The low end may leave out the scale as well: "twelve to fifteen hundred", "$400-450k"."""
    least, most = low.cents[0], high.cents[0]
    scaled = tuple(least * scale for scale in (100, 10**3, 10**6) if most / 4 <= least * scale < most)
    if len(low.cents) == 1 and scaled:
        low = low._replace(cents=(*low.cents, *scaled) if low.kind == "money" else (*scaled, *low.cents))
    elif not most / 4 <= least < most:
        return low, high
    return low._replace(kind="money"), high._replace(kind="money")
