"""Words that the team wrote itself, and that therefore explain a capital or an unusual word."""

from functools import lru_cache

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.privacy.vocabulary import could_be_name
from oracle_pipeline.privacy.words import identifier_parts, keys_in
from oracle_pipeline.text.words import WORD


@lru_cache(maxsize=64)
def catalog_terms(catalog: Catalog) -> frozenset[str]:
    """The names of topics, tools and agents."""
    names = [*catalog.tools, *catalog.agents]
    topics = [word for topic, words in catalog.topics.items() for word in (topic, *words)]
    parts = [part for name in names for part in identifier_parts(name)]
    return frozenset([*parts, *keys_in(" ".join(names + topics))])


@lru_cache(maxsize=64)
def catalog_words(catalog: Catalog) -> frozenset[str]:
    """A system message is left out, since it may have been filled in with the caller's details."""
    texts = [catalog.agent_name or ""]
    texts += [f"{site.name or ''} {site.ticker}" for site in catalog.properties.values()]
    texts += [agent.prompt.text for agent in catalog.agents.values() if agent.prompt and agent.prompt.file]
    described = keys_in(" ".join(tool.description for tool in catalog.tools.values()))
    # A description's example, such as 'John', may well be this caller's name too.
    plain = [word for word in described if not could_be_name(word)]
    return catalog_terms(catalog) | {*plain, *keys_in(" ".join(texts))}


@lru_cache(maxsize=64)
def everyday_words(system_message: str) -> frozenset[str]:
    """Plain words that a system message writes in lower case: "Basic Economy" is then nobody's name."""
    words = {word for word in WORD.findall(system_message) if word.isalpha() and word.islower()}
    return frozenset(word for word in words if not could_be_name(word))
