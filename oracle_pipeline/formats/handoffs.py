"""Which agent a tool call handed the conversation to, as far as the record says."""

import re

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.formats.values import MAX_ID_LENGTH, object_in

_NAMED = re.compile(r"(?:transfer|hand_?off)_(?:back_)?to_(\w+)", re.IGNORECASE)
_FAILED = re.compile(r"\s*(?:error|an error occurred|failed|multiple handoffs detected)", re.IGNORECASE)

# `transfer_to_<x>` where x is a person, a telephone or somewhere to put money.
_NOT_AN_AGENT = re.compile(
    r"(?:^|_)(?:humans?|live|person|operator|representative|rep|staff|number|phone|sip|voicemail|extension)"
    r"(?:_|$)|(?:^|_)(?:account|savings|checking|wallet|bank|card)$"
)
_GENERIC = re.compile(
    r"(?:(?:an?|another|other|ai|next)_)?(?:agents?|assistant|department|team|queue|specialist|manager)"
)


def receiver_of(name: str, given: str, result: str | None, catalog: Catalog | None) -> str | None:
    """A record often names the receiver in several ways: the one that the catalog lists is preferred."""
    named = _NAMED.fullmatch(name)
    is_declared = catalog and name in catalog.tools and catalog.tools[name].kind == "transfer_agent"
    if named is None and not is_declared and (result is None or '"to_agent"' not in result):
        return None
    answer = object_in(result)
    if _failed(result, answer):
        return None
    node, agent = answer.get("to_node"), answer.get("to_agent")
    stated = [node, agent] if agent == answer.get("from_agent") else [agent, node]
    if named is not None:
        stated += _named_by_call(name, named[1], given, answer, catalog)
    elif is_declared:  # the Agents SDK's, under a name of the team's own
        stated.append(answer.get("assistant"))
    usable = [n for n in stated if isinstance(n, str) and 0 < len(n) <= MAX_ID_LENGTH and n.isprintable()]
    listed = [n for n in (node, *usable) if catalog and n in usable and catalog.agent_with_id(n)]
    return next(iter(listed or usable), None)


def _failed(result: str | None, answer: dict[str, object]) -> bool:
    return (
        _FAILED.match(result or "") is not None
        or bool(answer.get("error"))
        or answer.get("success") is False
        or answer.get("status") in ("error", "failed", "failure")
    )


def _named_by_call(
    name: str, suffix: str, given: str, answer: dict[str, object], catalog: Catalog | None
) -> list[object]:
    tool = catalog.tools.get(name) if catalog else None
    if tool is not None and tool.kind != "transfer_agent":
        return []
    names = [suffix, answer.get("assistant"), suffix.removesuffix("_agent")]
    if tool is not None and catalog is not None and catalog.agent_with_id(suffix):
        return names
    if _GENERIC.fullmatch(suffix.lower()):
        arguments = object_in(given)
        return [arguments.get(key) for key in ("to_agent", "agent_id", "agent_name", "agent")]
    # The Agents SDK answers a hand-off with the assistant's name, whatever the tool is called.
    return [] if _NOT_AN_AGENT.search(suffix.lower()) and "assistant" not in answer else names
