"""The facts about one finding on which the decision table's rows turn."""

import re
from dataclasses import dataclass
from functools import cached_property

from oracle_pipeline.analysis.prompts.rules import PromptRule, rule_for
from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.analysis.turns import Turn
from oracle_pipeline.catalog.model import Agent, Catalog, History, Prompt
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.checks.facts import backed_by_briefing, delivered_at, tools_for
from oracle_pipeline.diagnosis.provenance import rule_at_call
from oracle_pipeline.model.conversation import ToolCall
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.tool_outcomes import outcome_of
from oracle_pipeline.privacy.details import details_in
from oracle_pipeline.privacy.labels import UNNAMED_TOOL


@dataclass(frozen=True, slots=True)
class Handoff:
    receiver: Agent | None
    delivered: bool | None  # None: the receiver is unknown, no turn follows, or what was promised is unknown
    at_turn: int | None = None


@dataclass(frozen=True)
class FindingCase:
    finding: Finding
    turn: Turn
    transcript: Transcript
    history: History
    outside: bool  # from a rubric that cannot be run here

    @property
    def catalog(self) -> Catalog:
        return self.transcript.catalog

    @property
    def is_promise(self) -> bool:
        return self.finding.key == "intent_unfulfilled"

    @cached_property
    def speaker(self) -> Agent | None:
        return self.transcript.speaker_of(self.turn)

    @cached_property
    def prompt(self) -> Prompt | None:
        return self.transcript.prompt_of(self.speaker)

    @cached_property
    def rule(self) -> PromptRule:
        return rule_for(self.prompt, self.finding, self.catalog) if self.prompt else PromptRule("absent")

    @property
    def rule_is_new(self) -> bool:
        """Whether the prompt is known to have said otherwise when the conversation began."""
        if self.speaker is None or self.prompt is None:
            return False
        then = rule_at_call(self.speaker, self.prompt, self.finding, self.catalog, self.history)
        return then not in (None, self.rule.kind)

    @cached_property
    def tools(self) -> tuple[str, ...]:
        """The catalog's tools that could have done or backed it."""
        if self.finding.key in ("tool_failed", "loop"):
            called = self.finding.tool
            return (called,) if called is not None and called in self.catalog.tools else ()
        return tools_for(self.finding, self.catalog)

    @property
    def speakers_tools(self) -> tuple[str, ...]:
        return tuple(name for name in self.tools if self.speaker and name in self.speaker.tools)

    @property
    def other_tools(self) -> tuple[str, ...]:
        return tuple(name for name in self.tools if name not in self.speakers_tools)

    @cached_property
    def backing(self) -> list[ToolCall]:
        """The latest call of each of those tools before the turn, oldest first."""
        named = [self.finding.tool] if self.finding.tool else []
        return self.transcript.latest_calls(dict.fromkeys([*self.tools, *named]), self.turn)

    @cached_property
    def fault(self) -> ToolCall | None:
        """The call behind a `tool_failed` finding."""
        if self.finding.key != "tool_failed":
            return None
        return next((c for c in self.turn.own if c.name == self.finding.tool and is_fault(c)), None)

    @property
    def briefing_holds_figure(self) -> bool:
        is_figure = self.finding.key == "figure_unbacked"
        return is_figure and backed_by_briefing(self.finding, self.transcript.conversation)

    @property
    def is_contradicted(self) -> bool:
        """Whether the record does or backs what an outside grader says that nothing did."""
        if not self.outside or self.finding in self.transcript.graded[self.turn.number - 1].findings:
            return False
        if self.finding.key == "tool_failed":
            return self.fault is None
        if self.is_promise:
            return any(call.name in self.tools for call in (*self.turn.own, *self.turn.follow_up))
        is_backed = any(outcome_of(call) == "ok" for call in self.backing)
        return self.briefing_holds_figure or (is_backed and self.finding.key != "loop")

    @property
    def missing_topic(self) -> str | None:
        """What a new tool would be for."""
        if self.fault is not None:
            name = shown_tool(self.fault.name, self.catalog)
            if name == UNNAMED_TOOL:
                return None
            return next(iter(topics_in(name.replace("_", " "), self.catalog) or self.finding.topics), name)
        return next(iter(self.finding.topics), self._missing_kind)

    @property
    def _missing_kind(self) -> str | None:
        """With no topic, a tool is still known to be missing where the catalog has none of its kind."""
        about = self.finding.about
        kinds = {"lookup": {"lookup"}, "action": {"book", "record"}}.get(about or "")
        has_none = kinds is not None and kinds.isdisjoint(tool.kind for tool in self.catalog.tools.values())
        return about if has_none or about == "transfer" else None

    @cached_property
    def handoff(self) -> Handoff | None:
        """Set where another agent took over straight after a promise or a claim."""
        turn, transcript = self.turn, self.transcript
        if self.finding.key not in ("intent_unfulfilled", "claim_unbacked") or turn.handoff is None:
            return None
        following = transcript.turns[turn.number] if turn.number < len(transcript.turns) else None
        receiver = self.catalog.agent_with_id(turn.handoff.handoff_to)
        if receiver is None and following is not None and transcript.speaker_of(following) != self.speaker:
            receiver = transcript.speaker_of(following)
        if receiver is None or following is None:
            return Handoff(receiver, delivered=None)
        at_turn = delivered_at(self.finding, turn, transcript.turns, transcript.conversation, self.catalog)
        if at_turn is None and not self.finding.topics and self._used_a_tool_later(receiver):
            return Handoff(receiver, delivered=None)  # any of those calls may have been the promised one
        return Handoff(receiver, at_turn is not None, at_turn)

    def _used_a_tool_later(self, agent: Agent) -> bool:
        used = self.transcript.calls_after(self.turn) & set(agent.tools) & set(self.catalog.tools)
        return any(not self.catalog.tools[name].kind.startswith("transfer") for name in used)


def is_fault(call: ToolCall) -> bool:
    return outcome_of(call) in ("faulted", "unknown_tool")


def shown_tool(name: str, catalog: Catalog) -> str:
    """Only what is shaped like the name of a tool is shown as one."""
    if name in catalog.tools and not catalog.inferred:
        return name
    return name if re.fullmatch(r"[\w.:/-]{1,80}", name) and not details_in(name) else UNNAMED_TOOL
