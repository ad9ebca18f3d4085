"""Whether a score fails."""

from collections.abc import Iterable

from oracle_pipeline.catalog.model import Catalog, Direction
from oracle_pipeline.formats.scores import verdict_of
from oracle_pipeline.model.score import Score
from oracle_pipeline.privacy.outside import score_label, score_name
from oracle_pipeline.text.vocabulary import word_set

_FAILS = word_set("fail failed failure dislike warn warning")
_DOES_NOT = word_set("pass passed success like unknown")


def direction_of(name: str, catalog: Catalog) -> Direction | None:
    """By the name as it is stored, which may be a stand-in for the catalog's. Case counts only in a tie."""
    entries = catalog.scores.items()
    alike = (one for own, one in entries if name.lower() in (own.lower(), score_name(own)))
    return catalog.scores.get(name) or next(alike, None)


def fails(score: Score, catalog: Catalog) -> bool | None:
    """None for a value that has no direction."""
    value, direction = score.value, direction_of(score.name, catalog) or Direction()
    if direction.is_off:
        return False
    if any(_is_same(value, verdict_of(listed)) for listed in direction.fail):
        return True
    if not isinstance(value, str) and (direction.below, direction.above) != (None, None):
        is_below = direction.below is not None and value < direction.below
        return is_below or (direction.above is not None and value > direction.above)
    if direction.fail:
        return False
    if isinstance(value, bool):
        return not value
    return True if value in _FAILS else False if value in _DOES_NOT else None


def failing(scores: Iterable[Score], catalog: Catalog) -> list[Score]:
    return [score for score in scores if fails(score, catalog)]


def undirected_among(scores: Iterable[Score], catalog: Catalog) -> dict[str, bool]:
    """The names that have a value with no direction, and whether that is a number."""
    return {one.name: isinstance(one.value, float) for one in scores if fails(one, catalog) is None}


def _is_same(value: bool | float | str, listed: bool | float | str | None) -> bool:
    return value == (score_label(listed) if isinstance(listed, str) else listed)
