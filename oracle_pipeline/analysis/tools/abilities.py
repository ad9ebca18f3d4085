"""What each of a catalog's tools can do."""

from functools import lru_cache
from typing import NamedTuple

from oracle_pipeline.analysis.statements.verbs import Lexicon, lexicon
from oracle_pipeline.catalog.model import Catalog, Tool
from oracle_pipeline.text.tool_names import sense_of
from oracle_pipeline.text.vocabulary import (
    PRICING,
    TIMES,
    name_words,
    word_set,
)

_OFFERS = word_set("search available availability slots slot options openings list")


class ToolAbility(NamedTuple):
    """A tool as the checks see it."""

    name: str
    kind: str
    verb: str | None
    acts: frozenset[str]
    subjects: frozenset[str]  # its topics and the nouns of its name
    nouns: frozenset[str]
    described: frozenset[str]
    offers: bool  # it finds what could be had, not what the caller has


@lru_cache(maxsize=512)
def abilities_of(catalog: Catalog) -> dict[str, ToolAbility]:
    abilities = (_skill(tool, catalog.loose) for tool in catalog.tools.values())
    return {ability.name: ability for ability in abilities if ability}


@lru_cache(maxsize=4096)
def _skill(tool: Tool, inferred: bool) -> ToolAbility | None:
    sense = sense_of(tool.name, tool.description)
    if sense.inert and not tool.topics:
        return None
    acts = sense.acts - {"lookup"} | ({"book"} if tool.kind == "book" and not sense.acts else set())
    topics = set(tool.topics) - ({PRICING, TIMES} if inferred and tool.kind != "lookup" else set())
    offers = bool(_OFFERS.intersection(name_words(tool.name)))
    return ToolAbility(
        tool.name, tool.kind, sense.verb, acts, sense.nouns | topics, sense.nouns, sense.described, offers
    )


@lru_cache(maxsize=512)
def verbs_of(catalog: Catalog) -> Lexicon:
    actions = [ability for ability in abilities_of(catalog).values() if ability.kind in ("book", "record")]
    return lexicon(frozenset(ability.verb for ability in actions if ability.verb))
