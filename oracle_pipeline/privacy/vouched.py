"""What the team wrote itself, and may therefore be shown."""

from functools import lru_cache

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.privacy.words import identifier_parts, keys_in


@lru_cache(maxsize=64)
def catalog_terms(catalog: Catalog) -> frozenset[str]:
    """The names of topics, tools and agents."""
    names = [*catalog.tools, *catalog.agents]
    topics = [word for topic, words in catalog.topics.items() for word in (topic, *words)]
    parts = [part for name in names for part in identifier_parts(name)]
    return frozenset([*parts, *keys_in(" ".join(names + topics))])


@lru_cache(maxsize=64)
def vouched_words(catalog: Catalog) -> frozenset[str]:
    """Not every word of a prompt or a tool: a clinic's say "pregnancy", which said to a caller is a fact."""
    sites = (f"{site.name or ''} {site.ticker}" for site in catalog.properties.values())
    return frozenset(keys_in(" ".join([catalog.agent_name or "", *sites, *catalog.quote_words])))


def is_scripted(clause: str, catalog: Catalog) -> bool:
    """Whether a prompt file has it word for word. A system message is no file."""
    keys = keys_in(clause)
    return len(keys) > 3 and f" {' '.join(keys)} " in _prompt_words(catalog)


@lru_cache(maxsize=64)
def _prompt_words(catalog: Catalog) -> str:
    prompts = (agent.prompt.text for agent in catalog.agents.values() if agent.prompt and agent.prompt.file)
    return f" {' '.join(keys_in(' '.join(prompts)))} "
