"""Rules that a team might adopt, from its prompts' own lines and from what nearly all its calls do."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import yaml

from oracle_pipeline.analysis.prompts.instructions import Instruction, instructions_in
from oracle_pipeline.analysis.prompts.prose import prose_of
from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.analysis.turns import kind_of_call
from oracle_pipeline.catalog.model import Catalog, Prompt, TeamRule
from oracle_pipeline.catalog.parse_rules import parse_rules
from oracle_pipeline.catalog.parse_yaml import load
from oracle_pipeline.model.conversation import Conversation, ToolCall
from oracle_pipeline.model.tool_outcomes import outcome_of
from oracle_pipeline.privacy.details import details_in
from oracle_pipeline.privacy.labels import UNNAMED_TOOL, public_tool_name
from oracle_pipeline.privacy.quotes import is_harmless
from oracle_pipeline.text.literals import data_in
from oracle_pipeline.text.tool_names import sense_of
from oracle_pipeline.text.vocabulary import FUNCTION_WORDS
from oracle_pipeline.workflows.rules.from_prompts import Fields, rule_in
from oracle_pipeline.workflows.rules.tallies import tally_rules
from oracle_pipeline.writing.plain import counted, printable

NEARLY_ALL = 0.9
LEAST_CONVERSATIONS = 10  # in which a tool is called, before its habits count
LEAST_SHARING = 5  # conversations with the same line, which is then the team's and not one caller's


@dataclass(frozen=True)
class Suggestion:
    fields: Fields
    support: str


def suggest_rules(read: Callable[[], Iterable[Conversation]], declared: Catalog | None) -> Iterator[str]:
    """YAML to paste. `read` is called twice: to survey the calls, and to try the rules on them."""
    catalog = declared or Catalog()
    survey = _Survey(catalog)
    for conversation in read():
        survey.add(Transcript(conversation, declared))
    base = replace(catalog, tools_complete=False)
    known = set(map(_demand, catalog.rules.values()))
    chosen: dict[str, tuple[Suggestion, TeamRule]] = {}
    for suggestion in (*survey.from_prompts(), *survey.from_habits()):
        name = _id_for(suggestion.fields, {*chosen, *catalog.rules})
        rule = parse_rules(load(_as_yaml(name, suggestion.fields), "a suggestion"), base)[name]
        if _demand(rule) not in known:
            known.add(_demand(rule))
            chosen[name] = suggestion, rule
    if not chosen:
        yield f"# No rule to suggest from {counted(survey.conversations, 'conversation')} and their prompts."
        return
    yield "# None of these is on. Read each, and paste those that you want into the catalog.\nrules:"
    trial = replace(catalog, rules={name: rule for name, (_, rule) in chosen.items()})
    for tally in tally_rules(read(), trial):
        suggestion, flagged = chosen[tally.rule.id][0], counted(len(tally.broken_turns), "turn")
        yield f"  # Support: {printable(suggestion.support)}."
        yield f"  # It applied {counted(tally.applied, 'time')} here, and would flag {flagged}."
        yield textwrap.indent(_as_yaml(tally.rule.id, suggestion.fields), "  ").rstrip()


class _Survey:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.conversations = 0
        self._tools = set(catalog.tools)
        self._inputs: dict[str, set[str]] = defaultdict(set)
        self._messages: dict[str, tuple[int, Conversation]] = {}  # each system message: how often, and where
        self._using: Counter[str] = Counter()  # conversations, by action
        self._after: Counter[tuple[str, str]] = Counter()  # those in which another tool had succeeded first

    def add(self, transcript: Transcript) -> None:
        conversation, catalog = transcript.conversation, transcript.catalog
        self.conversations += 1
        if text := conversation.system_prompt:
            count, first = self._messages.get(text, (0, conversation))
            self._messages[text] = count + 1, first
        self._tools.update(public_tool_name(name, catalog) for name in catalog.tools)
        self._tools.discard(UNNAMED_TOOL)
        succeeded: set[str] = set()
        used: set[str] = set()
        for call in conversation.messages:
            if not isinstance(call, ToolCall) or call.by_caller or call.name not in self._tools:
                continue
            if call.name not in used and kind_of_call(call, catalog) in ("book", "record"):
                used.add(call.name)
                self._after.update((call.name, earlier) for earlier in succeeded)
                if isinstance(given := data_in(call.input), dict):
                    self._inputs[call.name].update(k for k, v in given.items() if isinstance(v, int | float))
            if outcome_of(call) == "ok" and not sense_of(call.name).inert:
                succeeded.add(call.name)
        self._using.update(used)

    def from_prompts(self) -> Iterator[Suggestion]:
        for slug, agent in self._catalog.agents.items():
            if agent.prompt and agent.prompt.file:
                narrowed = {"agents": [slug]} if len(self._catalog.agents) > 1 else {}
                for line, fields in self._rules_in(agent.prompt, agent.tools or self._tools):
                    yield Suggestion(
                        {"says": _sentence(line)} | fields | narrowed, f"a line of {agent.prompt.file}"
                    )
        found: dict[str, tuple[Fields, int, Conversation]] = {}
        for text, (count, conversation) in self._messages.items():
            for says, fields in {
                _sentence(a): b for a, b in self._rules_in(Prompt(text), self._tools)
            }.items():
                found[says] = fields, count + (found[says][1] if says in found else 0), conversation
        for says, (fields, count, conversation) in found.items():
            if self._is_the_teams(says, count, conversation):
                share = f"{count:,} of {counted(self.conversations, 'conversation')}"
                support = f"a line of the system message in {share}"
                yield Suggestion({"says": says} | fields, support)

    def from_habits(self) -> Iterator[Suggestion]:
        """A rule for each tool that nearly always comes before some actions."""
        actions: dict[str, list[str]] = defaultdict(list)
        for (action, earlier), count in sorted(self._after.items()):
            if self._using[action] >= LEAST_CONVERSATIONS and count >= NEARLY_ALL * self._using[action]:
                actions[earlier].append(action)
        for earlier, names in actions.items():
            says = f"Never call {' or '.join(names)} before {earlier} has succeeded."
            shares = (f"{name} in {self._after[name, earlier]:,} of {self._using[name]:,}" for name in names)
            support = f"{earlier} had succeeded before {', '.join(shares)} conversations that call it"
            yield Suggestion({"says": says, "calling": names, "only_after": [earlier]}, support)

    def _rules_in(self, prompt: Prompt, tools: Iterable[str]) -> Iterator[tuple[Instruction, Fields]]:
        names = set(tools)
        lines = instructions_in(prose_of(prompt).text)
        return ((line, fields) for line in lines if (fields := rule_in(line, names, self._inputs)))

    def _is_the_teams(self, line: str, count: int, conversation: Conversation) -> bool:
        """A system message may be filled in with one caller's details."""
        if count >= max(LEAST_SHARING, self.conversations / 4) and not details_in(line):
            return True
        return is_harmless(line, conversation, self._tools)


def _sentence(line: Instruction) -> str:
    return " ".join(f"{line.ruled_out_by or ''} {line.text}".replace("*", "").split())


def _demand(rule: TeamRule) -> TeamRule:
    return replace(rule, id="", says="", takes=None)


def _id_for(fields: Fields, taken: set[str]) -> str:
    if "only_after" in fields:
        words = f"{fields['only_after'][0]} first"
    elif "only_if" in fields or "never_offer" in fields:
        words = f"{fields['calling'][0] if 'calling' in fields else fields['never_offer']['topic']} cap"
    else:
        words = f"say {fields['must_say'][0]}" if "must_say" in fields else f"never {fields['never_say'][0]}"
    kept = [
        word
        for word in re.findall(r"[a-z]+", words.lower())
        if word not in FUNCTION_WORDS - {"first", "never"}
    ]
    stem = "-".join(kept[:4] if len(kept) > 6 else kept)[:50] or "rule"
    return next(
        name for n in range(len(taken) + 1) if (name := f"{stem}-{n + 1}" if n else stem) not in taken
    )


def _as_yaml(name: str, fields: Fields) -> str:
    return yaml.safe_dump(
        {name: fields}, sort_keys=False, default_flow_style=None, width=106, allow_unicode=True
    )
