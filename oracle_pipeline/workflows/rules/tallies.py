"""How often each rule applied, was broken and could not be judged."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from oracle_pipeline.analysis.team_rules import RuleJudge
from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.analysis.turn_context import RecordSoFar
from oracle_pipeline.catalog.model import Catalog, TeamRule
from oracle_pipeline.catalog.parse_yaml import closest
from oracle_pipeline.model.conversation import Conversation, ToolCall
from oracle_pipeline.privacy.labels import public_tool_name
from oracle_pipeline.workflows.reports.text_table import aligned
from oracle_pipeline.writing.plain import counted, printable

MOST_EXAMPLES = 3
_COUNTS = ("applied", "broken", "could not be judged")


@dataclass
class Tally:
    rule: TeamRule
    applied: int = 0
    broken: int = 0
    unknown: Counter[str] = field(default_factory=Counter)  # by reason
    broken_turns: list[str] = field(default_factory=list)
    note: str | None = None  # why it may never have applied

    def as_json(self) -> dict[str, object]:
        counts = {"applied": self.applied, "broken": self.broken, "unjudged": self.unknown.total()}
        return {"rule": self.rule.id, **counts, "brokenTurns": self.broken_turns}


def tally_rules(conversations: Iterable[Conversation], declared: Catalog) -> list[Tally]:
    tallies = {name: Tally(rule) for name, rule in declared.rules.items()}
    called: set[str] = set()
    for conversation in conversations:
        transcript = Transcript(conversation, declared)
        called.update(m.name for m in conversation.messages if isinstance(m, ToolCall))
        so_far = RecordSoFar(conversation, transcript.catalog, transcript.turns)
        judge = RuleJudge(so_far)
        for context in so_far.turn_contexts():
            for judgement in judge.judgements(context):
                tally = tallies[judgement.rule.id]
                tally.applied += 1
                if judgement.verdict == "unknown":
                    tally.unknown[judgement.why] += 1
                elif judgement.verdict == "broken":
                    tally.broken += 1
                    if context.turn.key not in tally.broken_turns[-1:]:
                        tally.broken_turns.append(context.turn.key)
    shown = {public_tool_name(name, declared) for name in called}
    for tally in tallies.values():
        if unseen := [name for name in (*tally.rule.calling, *tally.rule.only_after) if name not in called]:
            near = closest(unseen[0], shown, 0.8)
            tally.note = f"{unseen[0]} was never called" + (f"; did you mean {near}?" if near else "")
    return list(tallies.values())


def tally_lines(tallies: list[Tally]) -> Iterator[str]:
    rows = [[t.rule.id, *(f"{n:,}" for n in (t.applied, t.broken, t.unknown.total()))] for t in tallies]
    yield from aligned(("rule", *_COUNTS), rows, right=_COUNTS)
    for tally in tallies:
        notes = [] if tally.applied else ["never applied to these conversations"]
        notes += filter(None, [tally.note])
        notes += [f"{counted(count, 'time')}, {why}" for why, count in tally.unknown.most_common()]
        if turns := tally.broken_turns:
            more = f" and {len(turns) - MOST_EXAMPLES:,} more" if turns[MOST_EXAMPLES:] else ""
            notes.append(f"broken at {', '.join(turns[:MOST_EXAMPLES])}{more}")
        if notes:
            yield from ("", f"{tally.rule.id}:", *(f"  {printable(note)}" for note in notes))
