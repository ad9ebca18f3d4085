"""What `scan` and `ingest` say about their input: each thing once, with a count."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from oracle_pipeline.adapters.files.refusal import Refusal
from oracle_pipeline.model.conversation import Conversation, ToolCall
from oracle_pipeline.writing.plain import counted
from oracle_pipeline.writing.scores import direction_advice

MAX_ALIKE = 5  # refusals shown for one cause
MAX_SKIPPED = 20  # kinds of part named


@dataclass(slots=True)
class InputNotes:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)  # by format and what is counted
    skipped: Counter[tuple[str, str]] = field(default_factory=Counter)  # by format and part
    speech_only: int = 0
    history_cut: int = 0
    with_tools: int = 0  # conversations that show that calls were recorded
    undirected: dict[str, bool] = field(default_factory=dict)  # by a score's name, whether it is a number
    scores_without_call: int = 0
    rows_against_ours: int = 0  # a team's checks rows, under `grader: builtin`

    def count(self, conversation: Conversation) -> None:
        origin = conversation.origin
        calls = sum(isinstance(m, ToolCall) for m in conversation.messages)
        turns = sum(not isinstance(m, ToolCall) and m.role == "agent" for m in conversation.messages)
        for noun, number in (("conversation", 1), ("turn", turns), ("tool call", calls)):
            self.counts[origin.format, noun] += number
        for part, number in origin.skipped:
            self.skipped[origin.format, part] += number
        self.speech_only += conversation.speech_only
        self.history_cut += conversation.history_cut
        self.with_tools += bool(calls) or origin.says_calls_are_recorded

    def merge(self, other: "InputNotes") -> None:
        self.counts.update(other.counts)
        self.skipped.update(other.skipped)
        self.undirected |= other.undirected
        self.scores_without_call += other.scores_without_call
        self.rows_against_ours += other.rows_against_ours
        self.speech_only += other.speech_only
        self.history_cut += other.history_cut
        self.with_tools += other.with_tools

    def what_was_read(self) -> Iterator[str]:
        for title in sorted({title for title, _ in self.counts}):
            amounts = (
                counted(self.counts[title, noun], noun) for noun in ("conversation", "turn", "tool call")
            )
            yield f"Read as {title}: {', '.join(amounts)}."

    def warnings(self) -> Iterator[str]:
        ranked = sorted(self.skipped.items(), key=lambda item: (-item[1], item[0]))
        for (title, part), number in ranked[:MAX_SKIPPED]:
            yield f"warning: not understood as {title}, and left out: {part} ({counted(number, 'time')})"
        if rest := ranked[MAX_SKIPPED:]:
            yield f"warning: not understood, and left out: {counted(len(rest), 'other kind')} of part"
        for name, is_number in sorted(self.undirected.items()):
            yield f"note: {direction_advice(name, is_number)}"
        if self.scores_without_call:
            yield f"note: with no call in these files: {counted(self.scores_without_call, 'score')}"
        if self.rows_against_ours:
            yield (
                "note: of a turn's checks rows only the latest counts, yours or the built-in one. Set "
                "`grader: both` in the catalog to count both, or `grader: external` for yours alone"
            )
        conversations = sum(number for (_, noun), number in self.counts.items() if noun == "conversation")
        if self.speech_only:
            yield (
                f"note: tool calls were not recorded in {counted(self.speech_only, 'conversation')}, so what "
                "only a call could back is left unverified and takes no points"
            )
        if self.history_cut:
            yield (
                f"note: earlier turns are missing from {counted(self.history_cut, 'conversation')}, so what "
                "they could back is left unverified and takes no points"
            )
        if conversations > self.speech_only and not self.with_tools:
            yield (
                "warning: the input has no tool call and no tool list, and is graded as if the agent called "
                "nothing; if calls were not recorded, pass --speech-only"
            )


@dataclass(slots=True)
class RefusalLines:
    _causes: Counter[str] = field(default_factory=Counter)

    def first_few(self, refusals: Iterable[Refusal]) -> Iterator[str]:
        for refusal in refusals:
            self._causes[refusal.reason] += 1
            if self._causes[refusal.reason] <= MAX_ALIKE:
                yield str(refusal)

    def the_rest(self) -> Iterator[str]:
        for reason, number in self._causes.items():
            if number > MAX_ALIKE:
                yield f"and {number - MAX_ALIKE:,} more: {reason}"
