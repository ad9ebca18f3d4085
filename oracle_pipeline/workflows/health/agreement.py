"""Where the catalog, the code that it names and the recorded calls disagree about the agents."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from oracle_pipeline.adapters.catalog_source import Pinned
from oracle_pipeline.analysis.prompts.instructions import instructions_in
from oracle_pipeline.analysis.prompts.prose import prose_of
from oracle_pipeline.analysis.turns import split_turns
from oracle_pipeline.catalog.agent_config import BUILT_IN_TOOLS
from oracle_pipeline.catalog.code.agents import Agents, core_of
from oracle_pipeline.catalog.code.named import Named, choices_in
from oracle_pipeline.catalog.code.project import Project
from oracle_pipeline.catalog.model import PARSED_ENDINGS, Agent, Catalog
from oracle_pipeline.formats.speakers import HANDOFF
from oracle_pipeline.model.conversation import Conversation, ToolCall
from oracle_pipeline.model.tool_outcomes import outcome_of
from oracle_pipeline.privacy.ids import public_id
from oracle_pipeline.privacy.labels import public_tool_name
from oracle_pipeline.privacy.safe_names import joined
from oracle_pipeline.storage.ledger.conversations import latest_entries
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.health.checkup import Reading
from oracle_pipeline.writing.plain import counted

CALLS_READ = 200

_NAMED_AGENT = re.compile(
    r"\b(?:to|with) (?:the |our )?[`*\"']*(?!(?:the|our|an?|to) )"
    r"((?:[A-Z][\w&-]*(?: and| &)? ){1,4}(?=[Aa]gent\b)|[a-z]+ (?=agent\b)|\w+(?=_agent\b))"
)
_SENDS_ON = re.compile(r"(?i)\b(?:send|pass|delegate|forward|refer|(?:re)?direct|escalate|return)\b")
_NO_ONE_IN_PARTICULAR = re.compile(
    "human|live|real|another|other|right|relevant|appropriate|correct|best|next|previous|same|specialist|that"
    "|this|which|any|each|one|proper|parent|root|main|sub|support|different|new|transfer.*|handoff.*"
)


def agents_agree(pinned: Pinned, store: Store) -> Reading:
    catalog = pinned.catalog
    if catalog is None or not catalog.agents:
        return Reading("ok", "the catalog lists none, so there is nothing to compare")
    loaded = (store.conversations.load(entry) for entry in latest_entries(store.ledger, CALLS_READ))
    calls = [call for call in loaded if call]
    project = Project(pinned.read)
    files = dict.fromkeys(agent.binding.file for agent in catalog.agents.values() if agent.binding)
    code = Agents(project, filter(None, map(project.module, files)))
    found = [
        *(line for agent in catalog.agents.values() for line in _with_code(agent, catalog, code)),
        *(line for agent in catalog.agents.values() for line in _with_prompt(agent, catalog)),
        *_with_calls(calls, catalog),
    ]
    compared = f"the catalog, the code that it names and {counted(len(calls), 'recent call')}"
    if not found:
        return Reading("ok", f"{compared} agree")
    return Reading("warn", f"{counted(len(found), 'disagreement')} among {compared}", tuple(found))


def _with_code(agent: Agent, catalog: Catalog, code: Agents) -> Iterator[str]:
    prompt, binding = agent.prompt, agent.binding
    if prompt and prompt.file and prompt.is_whole_file and prompt.file.endswith(PARSED_ENDINGS):
        module = code.project.module(prompt.file)
        if module and len(choices := choices_in(code, module)) > 1:
            yield (
                f"{agent.slug}: nothing tells which text in {prompt.file} is its prompt; "
                f"write `prompt: {prompt.file}::NAME`, where NAME is {joined(choices, 'or')}"
            )
    if binding is None:
        return
    place = f"{binding.file}::{binding.name}"
    for name in binding.listed or ():
        if name not in binding.tools and binding.is_complete and catalog.tools[name].kind != "transfer_agent":
            yield f"{agent.slug}: the catalog lists {name}, but {place} does not give it that tool"
    for tool in Named.find(code, binding.file, binding.name).equipment().tools:
        if binding.listed is not None and tool.name not in binding.listed and not tool.is_hand_off:
            yield f"{agent.slug}: {place} gives it {tool.name}, which the catalog does not list for it"
        for receiver in tool.receivers:
            is_known = any(
                {core_of(receiver.key), core_of(receiver.name or receiver.key)} & _names_of(other)
                for other in catalog.agents.values()
            )
            if receiver.instructions and not is_known:
                yield f"{agent.slug}: hands off to {receiver.file}::{receiver.key}, which the catalog lacks"


def _with_prompt(agent: Agent, catalog: Catalog) -> Iterator[str]:
    if agent.prompt is None:
        return
    prose, said = prose_of(agent.prompt), set()
    known = {name for other in catalog.agents.values() for name in _names_of(other)} - {""}
    for instruction in instructions_in(prose.text):
        for offset, fault in _faults_in(
            instruction.text, instruction.mentions_handoff, agent, catalog, known
        ):
            if fault not in said and instruction.stance_at(offset, offset + 1) == "asks":
                said.add(fault)
                file, line = agent.prompt.place_of(prose.source_of(instruction.start + offset))
                yield f"{agent.slug}: {file} line {line} {fault}"


def _faults_in(
    text: str, is_hand_off: bool, agent: Agent, catalog: Catalog, known: set[str]
) -> Iterator[tuple[int, str]]:
    for found in _NAMED_AGENT.finditer(text) if is_hand_off or _SENDS_ON.search(text) else ():
        name = core_of(found[1].replace("&", "and"))
        is_a_tool = any(name in core_of(tool) for tool in agent.tools)
        is_known = any(name in other or other in name for other in known)
        if not (is_known or is_a_tool or _NO_ONE_IN_PARTICULAR.fullmatch(name)):
            yield found.start(1), f"hands off to the {found[1].strip()} agent, which does not exist"
    for found in re.finditer(r"\b\w*(?:_|[a-z][A-Z])\w+", text):
        if found[0] in catalog.tools and found[0] not in agent.tools and _lists_all(agent):
            yield found.start(), f"names {found[0]}, which is not among its tools"


def _with_calls(calls: Iterable[Conversation], catalog: Catalog) -> Iterator[str]:
    counts = Counter(fault for call in calls for fault in set(_faults_of(call, catalog)))
    return (f"{fault} ({counted(count, 'call')})" for fault, count in sorted(counts.items()))


def _faults_of(call: Conversation, catalog: Catalog) -> Iterator[str]:
    made = [message for message in call.messages if isinstance(message, ToolCall) and not message.by_caller]
    ids = [call.agent_id, *(message.agent for message in call.messages), *(each.handoff_to for each in made)]
    for name in filter(None, ids):
        if catalog.agent_with_id(name) is None and len(catalog.agents) > 1:
            yield f"the calls name an agent {public_id(name)}, which is in no agent's `ids`"
    turns = split_turns(call, catalog)
    for each in made:
        if each.name in (*BUILT_IN_TOOLS, HANDOFF) or outcome_of(each) == "unknown_tool":
            continue
        if each.name not in catalog.tools and catalog.tools_complete:
            yield f"the calls use {public_tool_name(each.name, catalog)}, which is not under `tools`"
    for turn in turns:
        agent = catalog.agents.get(turn.speaker.slug) if turn.speaker else None
        for each in turn.own if agent and _lists_all(agent) else ():
            maker = catalog.agent_with_id(each.node) or catalog.agent_with_id(each.agent) or agent
            is_foreign = maker and each.name in catalog.tools and each.name not in maker.tools
            if maker and is_foreign and not each.handoff_to and outcome_of(each) != "unknown_tool":
                yield f"{maker.slug}: it used {each.name}, which is not among its tools"


def _lists_all(agent: Agent) -> bool:
    return agent.binding.is_complete if agent.binding else bool(agent.tools)


def _names_of(agent: Agent) -> set[str]:
    in_code = [agent.binding and agent.binding.name, agent.prompt and agent.prompt.name]
    return {core_of(name) for name in (agent.slug, *agent.ids, *in_code) if name}
