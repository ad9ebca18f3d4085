"""The facts about one finding on which the decision table's rows turn."""

from dataclasses import dataclass
from functools import cached_property

from oracle_pipeline.analysis.figures.known_figures import backed_by_briefing
from oracle_pipeline.analysis.handoff_delivery import receiver_of
from oracle_pipeline.analysis.prompts.rules import PromptCues, PromptRule, find_rule
from oracle_pipeline.analysis.tools.required_tools import tools_for
from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.analysis.turns import Turn
from oracle_pipeline.catalog.model import Agent, Catalog, History, Prompt
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.model.bundle import RuleKind
from oracle_pipeline.model.conversation import ToolCall
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.tool_outcomes import outcome_of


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
    cues: PromptCues | None

    @property
    def catalog(self) -> Catalog:
        return self.transcript.catalog

    @cached_property
    def speaker(self) -> Agent | None:
        return self.transcript.speaker_of(self.turn)

    @cached_property
    def prompt(self) -> Prompt | None:
        return self.transcript.prompt_of(self.speaker)

    @cached_property
    def rule(self) -> PromptRule:
        return self.rule_in(self.prompt)

    @property
    def rule_is_new(self) -> bool:
        """Whether the prompt is known to have said otherwise when the conversation began."""
        return self.speaker is not None and self.rule_at_call(self.speaker) not in (None, self.rule.kind)

    def rule_in(self, prompt: Prompt | None) -> PromptRule:
        return find_rule(prompt, self.finding, self.catalog, self.cues) if prompt else PromptRule("absent")

    def rule_at_call(self, agent: Agent) -> RuleKind | None:
        prompt = self.transcript.prompt_of(agent)
        if prompt is None or prompt.file is None:  # a system message is recorded with its call
            return self.rule_in(prompt).kind
        return self.rule_in(self.history.prompts.get(agent.slug)).kind if self.history.commit else None

    @cached_property
    def tools(self) -> tuple[str, ...]:
        """The catalog's tools that could have done or backed it."""
        return tools_for(self.finding, self.catalog)

    @property
    def speakers_tools(self) -> tuple[str, ...]:
        return tuple(name for name in self.tools if self.speaker and name in self.speaker.tools)

    @property
    def speakers_tools_known(self) -> bool:
        return self.speaker is None or self.speaker.tools_known

    @property
    def other_tools(self) -> tuple[str, ...]:
        return tuple(name for name in self.tools if name not in self.speakers_tools)

    @cached_property
    def backing(self) -> list[ToolCall]:
        """The latest call of each of those tools before the turn, oldest first."""
        named = [self.finding.tool] if self.finding.tool else []
        return self.transcript.latest_calls(dict.fromkeys([*self.tools, *named]), self.turn)

    @property
    def briefing_holds_figure(self) -> bool:
        is_figure = self.finding.about in ("money", "time")
        return is_figure and backed_by_briefing(self.finding.sentence, self.transcript.conversation)

    @property
    def has_answer(self) -> bool:
        return any(outcome_of(call) == "ok" for call in self.backing)

    @property
    def result_missing(self) -> bool:
        return any(outcome_of(call) == "no_result" for call in self.backing)

    @cached_property
    def handoff(self) -> Handoff | None:
        """Set where another agent took over straight after a promise or a claim."""
        turn, transcript = self.turn, self.transcript
        if self.finding.about not in ("lookup", "action", "transfer") or turn.handoff is None:
            return None
        following = transcript.turns[turn.number] if turn.number < len(transcript.turns) else None
        receiver = receiver_of(turn, transcript.turns, self.catalog)
        at_turn = transcript.deliveries.first_after(turn, self.finding)
        if at_turn is None and self._caller_changed_subject():
            return None
        if receiver is None or following is None:
            return Handoff(receiver, delivered=None)
        if at_turn is None and not self.finding.topics and self._used_a_tool_later(receiver):
            return Handoff(receiver, delivered=None)  # any of those calls may have been the promised one
        return Handoff(receiver, at_turn is not None, at_turn)

    def _caller_changed_subject(self) -> bool:
        """Then the hand-off answers the caller's next request, and has no part in this one."""
        said = self.transcript.said_before_handoff(self.turn)
        topics = topics_in(said, self.catalog)
        asks = bool(topics) or ("?" in said and len(said.split()) > 4)
        return asks and set(topics).isdisjoint(self.finding.topics)

    def _used_a_tool_later(self, agent: Agent) -> bool:
        used = self.transcript.calls_after(self.turn) & set(agent.tools) & set(self.catalog.tools)
        return any(not self.catalog.tools[name].kind.startswith("transfer") for name in used)
