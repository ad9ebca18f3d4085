"""Time zones by name. With no date to go by, a zone has both its winter and its summer offset."""

import re
from functools import lru_cache

# Hours from UTC in winter, whether the clocks change, and the names.
_ZONES = (
    (-10, False, "hawaii hst honolulu"),
    (-9, True, "alaska akst akdt anchorage"),
    (-8, True, "pacific pst pdt pt los_angeles vancouver"),
    (-7, True, "mountain mst mdt mt denver phoenix edmonton"),
    (-6, True, "central cst cdt ct chicago winnipeg mexico_city"),
    (-5, True, "eastern est edt et new_york toronto detroit bogota"),
    (-3, False, "brt sao_paulo buenos_aires"),
    (0, False, "utc gmt"),
    (0, True, "bst uk london dublin lisbon"),
    (1, True, "cet cest paris berlin madrid rome amsterdam zurich stockholm warsaw brussels vienna"),
    (2, True, "eet eest athens helsinki kyiv johannesburg"),
    (4, False, "gst dubai"),
    (5.5, False, "ist india kolkata"),
    (8, False, "sgt singapore shanghai hong_kong perth manila"),
    (9, False, "jst kst tokyo seoul"),
    (10, True, "aest aedt sydney melbourne brisbane"),
    (12, True, "nzst nzdt auckland"),
)
_OFFSETS = {
    name: (round(hours * 60), round(hours * 60) + 60 * changes)
    for hours, changes, names in _ZONES
    for name in names.split()
}
# "Central" or "London" names a zone only after a time, before the word "time", or as in Europe/London.
_NAMED = re.compile(
    r"(?:[0-9]|[ap]\.?m\.?|clock|noon|zone\W{0,3}) \(?(?=([a-z]+))"
    r"|\b([a-z]++) (?:standard |daylight )?time|/([a-z_]+)"
)


@lru_cache(maxsize=4)  # the same texts are searched for each time that a message gives
def zones_in(folded: str) -> frozenset[tuple[int, int]]:
    """The winter and summer offset, in minutes, of each zone that the text names."""
    names = (name for found in _NAMED.findall(folded) for name in found)
    return frozenset(_OFFSETS[name] for name in names if name in _OFFSETS)
