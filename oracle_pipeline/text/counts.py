"""How many of something a text is about, which a price may be multiplied or divided by."""

from oracle_pipeline.text.units import Figure

_MEAN_TWO = (
    "both",
    "twice",
    "double",
    "a pair",
    "couple",
    "round trip",
    "round-trip",
    "each way",
    "first and last",
)
_IMPLIED = ((2, _MEAN_TWO), (12, ("year", "annual", "dozen")), (7, ("week",)), (0.5, ("half",)))
_MOST = {"count": 5000, "number": 60, "duration": 60}


def counts_said(text: str, figures: list[Figure]) -> list[float]:
    stated = [
        figure.cents[0] / 100
        for figure in figures
        if figure.kind in _MOST
        and 100 < figure.cents[0] <= _MOST[figure.kind] * 100
        and figure.cents[0] % 50 == 0
    ]
    if "prorat" in text:
        stated = [days / month for days in stated[:1] for month in (30, 31)] + stated
    words = text.replace("behalf", "")
    return stated + [count for count, phrases in _IMPLIED if any(map(words.__contains__, phrases))]
