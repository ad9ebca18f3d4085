"""Writes a draft as oracle.yaml, with a comment on each guess."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from oracle_pipeline.catalog.infer import INFERRED_AGENT
from oracle_pipeline.catalog.model import Tool
from oracle_pipeline.catalog.parse import VERSION
from oracle_pipeline.workflows.init.draft import FROM_CODE, Draft, DraftAgent, slug_of, unused

_PLAIN = re.compile(
    r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z_](?:(?:[\w./ -]|::\w)*\w)?", re.IGNORECASE
)
_HEADER = f"""\
# Drafted by `oracle init`. Check each guess, then commit this file beside the prompts.
# Paths are relative to this file. Every key is optional.
version: {VERSION}"""
_SERVICES = """\
# github: acme/agents           # where fixes are opened; without it they are local branches
# nightly_channel: C0NIGHTLY    # Slack channel ids
# fix_channel: C0FIXES
# default_channel: C0GENERAL    # for conversations of no known property"""
_BRIEFING = """\
# briefing:
#   topics: [pricing]           # what the facts injected before a conversation are meant to carry
#   file: path/to/briefing.py"""


def catalog_text(draft: Draft) -> str:
    sections = (
        [_HEADER, *_basics(draft), _SERVICES],
        _properties(draft),
        _agents(draft),
        _tools(draft),
        _topics(draft),
        [_BRIEFING],
    )
    return "\n\n".join(filter(None, map("\n".join, sections))) + "\n"


def named_agents(draft: Draft) -> dict[str, DraftAgent]:
    """By slug, the likeliest entry agent first. Calls that name no agent are taken to be that one's."""
    agents = sorted((a for key, a in draft.agents.items() if key), key=lambda agent: -agent.calls_opened)
    if draft.entry:
        agents.sort(key=lambda agent: agent is not draft.agents[draft.entry or ""])
    if unnamed := draft.agents.get(""):
        if agents and agents[0].calls_opened:
            agents[0] = replace(agents[0], tools=list(dict.fromkeys([*agents[0].tools, *unnamed.tools])))
        else:
            agents.insert(0, unnamed)
    if len(agents) == 1 and agents[0].prompt is None and not agents[0].is_in_code:
        return {INFERRED_AGENT: agents[0]}  # causes keep the signatures that they had with no catalog
    named: dict[str, DraftAgent] = {}
    for agent in agents:
        others = [agent_id for other in agents if other is not agent for agent_id in other.ids]
        named[unused(slug_of(agent.name), [*named, *others])] = agent
    return named


def _basics(draft: Draft) -> Iterator[str]:
    if draft.agent_name:
        yield f"agent_name: {_scalar(draft.agent_name)}  # guess: the name that its prompt gives it"
    else:
        yield "# agent_name: Clara             # the name that callers hear"
    if draft.checks_rows and not draft.conversations:
        yield "grader: external  # guess: the files held only grade rows"
    else:
        yield "grader: builtin                 # or external, if your own grader supplies the grade rows"


def _properties(draft: Draft) -> Iterator[str]:
    if not draft.properties:
        yield "# properties:                   # sites, tenants or brands; the files named none"
        yield '#   - {id: "1001", ticker: CAM, name: Camellia, channel: C0CAMELLIA}'
        yield "# property_variable: property_id  # the dynamic variable that holds a property's id"
        return
    yield "properties:  # add a `name` to each, and `test: true` to any that is not live"
    tickers: set[str] = set()
    for number, (property_id, channels) in enumerate(sorted(draft.properties.items()), start=1):
        word = re.match("(?:prop(?:erty)?[_-])?([A-Za-z]{3})", property_id)
        tickers.add(ticker := unused(word[1].upper() if word else f"P{number}", tickers))
        channel = "".join(f", channel: {_scalar(name)}" for name, _ in channels.most_common(1))
        why = "the ticker is made up" + ("; the channel is that of its threads" if channel else "")
        yield f"  - {{id: {_scalar(property_id)}, ticker: {_scalar(ticker)}{channel}}}  # guess: {why}"


def _agents(draft: Draft) -> Iterator[str]:
    agents = named_agents(draft)
    begins = "the code seems to begin" if draft.entry else "calls seem to begin"
    slugs = {key: slug for slug, agent in agents.items() for key, a in draft.agents.items() if a is agent}
    yield (
        "agents:"
        if agents
        else "# With no `agents`, one agent and its tools are inferred from each conversation."
    )
    for number, (slug, agent) in enumerate(agents.items()):
        yield f"  {_scalar(slug)}:"
        if number == 0:
            why = "the only agent" if len(agents) == 1 else f"guess: {begins} with it"
            yield f"    entry: true  # {why}"
        if agent.ids:
            yield f"    ids: {_list(agent.ids)}"
        yield _prompt_line(agent)
        if agent.binding:
            yield f"    binding: {_scalar(agent.binding)}"
        guess = "" if agent.tools_from == FROM_CODE else "guess: "
        yield f"    tools: {_list(agent.tools)}  # {guess}from {agent.tools_from}"
        if receivers := [slugs[key] for key in agent.hands_off_to if key in slugs]:
            yield f"    # hands off to {', '.join(receivers)}"


def _prompt_line(agent: DraftAgent) -> str:
    if agent.prompt is None:
        return "    # prompt: path/to/prompt.md  # needed for fixes; until then the system message is read"
    copied = "  # a copy, since the config is kept elsewhere; name the config to have it fixed in place"
    return f"    prompt: {_scalar(agent.prompt)}{copied if agent.prompt_is_copy else ''}"


def _tools(draft: Draft) -> Iterator[str]:
    if not draft.tools_complete:
        yield "tools_complete: false  # guess: there may be more tools; delete this line once all are listed"
    if draft.tools:
        yield "tools:  # class: lookup, book, record, transfer_agent or transfer_number"
    for _, tool in sorted(draft.tools.items()):
        yield from _tool_lines(tool)


def _tool_lines(tool: Tool) -> Iterator[str]:
    source = "its name and description" if tool.description else "its name"
    yield f"  {_scalar(tool.name)}:"
    yield f"    class: {tool.kind}  # guess: from {source}"
    if tool.handler:
        yield f"    handler: {_scalar(tool.handler)}"
    yield f"    topics: {_list(tool.topics)}  # guess: what it looks up or acts on"
    if tool.id:
        yield f"    id: {_scalar(tool.id)}"
    if tool.description:
        yield f"    description: {_scalar(tool.description)}"


def _topics(draft: Draft) -> Iterator[str]:
    used = {topic for tool in draft.tools.values() for topic in tool.topics}
    if draft.topics:
        yield "topics_guessed: true  # tools are matched by their names too; delete once the topics are right"
        yield "topics:  # the words that tie what is said to a tool; add those that your callers use"
    for topic in sorted(draft.topics, key=lambda topic: (topic not in used, topic)):
        why = "a tool above has it" if topic in used else "an everyday topic that no tool has"
        yield f"  {_scalar(topic)}: {_list(draft.topics[topic])}  # guess: {why}"


def _list(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(_scalar, texts))}]"


def _scalar(text: str) -> str:
    """Quoted wherever any YAML reader could take it for something else."""
    if _PLAIN.fullmatch(text):
        return text
    return json.dumps("".join(char if char.isprintable() else " " for char in text), ensure_ascii=False)
