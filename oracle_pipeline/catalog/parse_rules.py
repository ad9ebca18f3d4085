"""The catalog's `rules`: what the team demands of its agents."""

import re
from collections.abc import Collection, Mapping

from oracle_pipeline.catalog.model import Catalog, Offer, TeamRule
from oracle_pipeline.catalog.parse_yaml import Value, closest, suggest
from oracle_pipeline.text.vocabulary import EVERYDAY_TOPICS, concept
from oracle_pipeline.text.words import fold, words_of

MOST_TAKEN = 9

_KINDS = {
    "calling": ("only_after", "only_if"),
    "must_say": ("by_turn",),
    "never_say": (),
    "never_offer": (),
}
_KEYS = ("says", "agents", "properties", "takes", *_KINDS, *(key for keys in _KINDS.values() for key in keys))
_ID = re.compile(r"[A-Za-z][\w.-]{0,59}", re.ASCII)
_STRING = re.compile(r"'[^']*'|\"[^\"]*\"")
_NOT_CEL = {
    r"\band\b": "write && for `and`",
    r"\bor\b": "write || for `or`",
    r"\bnot\b": "write ! for `not`",
    r"(?<![=!<>])=(?!=)": "write == to compare",
    r"\b(?:True|False|None)\b": "write true, false and null",
    r"[$€£]": "write amounts without a currency",
}


def parse_rules(section: Value, catalog: Catalog) -> dict[str, TeamRule]:
    return {name: _rule(name, value, catalog) for name, value in section.entries().items()}


def _rule(name: str, value: Value, catalog: Catalog) -> TeamRule:
    if not _ID.fullmatch(name):
        raise value.mistake("a rule's id is up to 60 letters, digits and hyphens, such as verify-first")
    fields = value.fields(*_KEYS)
    _check_kind(value, fields)
    if not fields["says"]:
        raise value.mistake("add `says`: the rule in one sentence, as a prompt would state it")
    if fields["takes"].count(1, least=1) > MOST_TAKEN:
        raise fields["takes"].mistake(f"expected a whole number from 1 to {MOST_TAKEN}")
    tools = catalog.tools if catalog.tools_complete else ()
    sites = {name: site.id for site in catalog.properties.values() for name in (site.ticker, site.id)}
    return TeamRule(
        id=name,
        says=" ".join(fields["says"].required_text().split()),
        takes=fields["takes"].count(1, least=1) if fields["takes"] else None,
        agents=_names(fields["agents"], catalog.agents, "agents"),
        properties=tuple(sites.get(each, each) for each in _names(fields["properties"], sites, "properties")),
        calling=_names(fields["calling"], tools, "tools"),
        only_after=_names(fields["only_after"], tools, "tools"),
        only_if=_condition(fields["only_if"], tools),
        must_say=_phrases(fields["must_say"]),
        by_turn=fields["by_turn"].count(1, least=1) if fields["by_turn"] else None,
        never_say=_phrases(fields["never_say"]),
        never_offer=_offer(fields["never_offer"], catalog) if fields["never_offer"] else None,
    )


def _check_kind(rule: Value, fields: Mapping[str, Value]) -> None:
    for kind, companions in _KINDS.items():
        for key in companions:
            if fields[key] and not fields[kind]:
                raise fields[key].mistake(f"this goes with `{kind}`; add that")
    kinds = [kind for kind in _KINDS if fields[kind]]
    if not kinds:
        raise rule.mistake(f"nothing says how to check it; add one of: {', '.join(_KINDS)}")
    if kinds[1:]:
        raise fields[kinds[1]].mistake(f"this rule already has `{kinds[0]}`; make it a rule of its own")
    if fields["calling"] and not (fields["only_after"] or fields["only_if"]):
        raise fields["calling"].mistake("add `only_after` or `only_if`; `only_if: false` forbids the tool")


def _names(value: Value, known: Collection[str], section: str) -> tuple[str, ...]:
    """Where the catalog lists none, any name may turn up in a conversation."""
    for item in value.items():
        if known and (name := item.required_text()) not in known:
            raise item.mistake(f"{name!r} is not under `{section}`; {suggest(name, known)}")
    return value.texts()


def _phrases(value: Value) -> tuple[str, ...]:
    for item in value.items():
        if not words_of(fold(item.required_text())):
            raise item.mistake("a phrase needs a word, since punctuation is ignored")
    return value.texts()


def _condition(value: Value, tools: Collection[str]) -> str | None:
    if (text := value.text()) is None:
        return None
    from oracle_pipeline.catalog import conditions  # few catalogs need its library

    code = _STRING.sub("''", text)
    if problem := conditions.mistake_in(text):
        advice = next((advice for pattern, advice in _NOT_CEL.items() if re.search(pattern, code)), None)
        if not advice and (unknown := re.match(r"undeclared reference to '(\w+)", problem)):
            near = closest(unknown[1], conditions.VARIABLES)
            advice = near and f"did you mean {near!r}?"
        example = "it is CEL over input, last.TOOL and briefing, such as input.amount <= 200"
        raise value.mistake(f"{problem}; {advice or example}")
    for name in re.findall(r"(?<![\w.])last\.(\w+)", code):
        if tools and name not in tools:
            raise value.mistake(f"last.{name}: {name!r} is not under `tools`; {suggest(name, tools)}")
    return text


def _offer(value: Value, catalog: Catalog) -> Offer:
    fields = value.fields("topic", "above")
    topic = fields["topic"].required_text()
    if topic not in catalog.topics and (near := closest(topic, catalog.topics, 0.85)):
        if concept(near) != concept(topic):
            raise fields["topic"].mistake(f"{topic!r} is not under `topics`; did you mean {near!r}?")
        topic = near
    words = catalog.topics.get(topic) or EVERYDAY_TOPICS.get(concept(topic.lower())) or ()
    above = fields["above"].text()
    if above is not None and not re.fullmatch(r"[0-9]{1,12}(?:\.[0-9]{1,2})?", above):
        raise fields["above"].mistake(f"expected an amount in digits alone, such as 200, not {above!r}")
    return Offer(
        topic, (topic.replace("_", " "), *words), None if above is None else round(float(above) * 100)
    )
