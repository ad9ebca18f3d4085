"""A conversation's index entry and grade rows, with the rows sorted into turns."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import filterfalse

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.rubric import OUR_RUBRICS, TurnRows, grade_of, is_flagged, latest_rows
from oracle_pipeline.diagnosis.call_verdicts import CallVerdicts
from oracle_pipeline.diagnosis.outside_rows import as_catalogued
from oracle_pipeline.model.conversation import Anchor, call_key, turn_key
from oracle_pipeline.model.grade_row import WORST_GRADE, GradeRow
from oracle_pipeline.model.score import Score, latest_scores
from oracle_pipeline.storage.ledger.conversations import IndexEntry, Outline, entries_by_id
from oracle_pipeline.storage.ledger.scores import scores_of
from oracle_pipeline.storage.store import Store


@dataclass(frozen=True)
class GradedTurn:
    key: str
    number: int | None
    rows: Sequence[GradeRow] = ()  # oldest first

    @cached_property
    def counted(self) -> TurnRows:
        return latest_rows(self.rows)

    @cached_property
    def grade(self) -> int | None:
        return grade_of(self.counted)

    @cached_property
    def first_checked_at(self) -> datetime | None:
        return next((row.graded_at for row in self.rows if row.kind == "checks"), None)


@dataclass(frozen=True)
class GradedConversation:
    conversation_id: str
    entry: IndexEntry | None  # None: only its rows have arrived
    rows: Sequence[GradeRow]  # oldest first
    failed_scores: Sequence[Score] = ()

    @cached_property
    def turns(self) -> list[GradedTurn]:
        """The turns that have rows, in order. Rows may name one turn by its number and by its own id."""
        grouped: dict[tuple[int | None, str], list[GradeRow]] = defaultdict(list)
        for row in filterfalse(self._is_of_removed_turn, self.rows):
            number = self._numbers.get(row.turn_key, row.turn)
            grouped[number, "" if number else row.turn_key].append(row)
        turns = [GradedTurn(_lasting_key(rows), number, rows) for (number, _), rows in grouped.items()]
        return sorted(turns, key=lambda turn: (turn.number is None, turn.number, turn.key))

    @cached_property
    def flagged(self) -> list[GradedTurn]:
        """The turns that get a reply, worst first."""
        turns = (turn for turn in self.turns if is_flagged(turn.counted))
        return sorted(turns, key=lambda turn: turn.grade or WORST_GRADE)

    @property
    def call(self) -> GradedTurn:
        """Stands for the whole conversation in the queue of turns."""
        return GradedTurn(call_key(self.conversation_id), None)

    @property
    def verdicts(self) -> CallVerdicts:
        return CallVerdicts(self.failed_scores, [turn.number or turn.key for turn in self.flagged])

    def turn(self, name: str) -> GradedTurn | None:
        """By number or key. A stored turn that has no rows is found too."""
        if name == self.call.key:
            return self.call
        if name.isdecimal() and name not in self._by_key and name not in self._numbers:
            name = turn_key(self.conversation_id, int(name))
        number = self._numbers.get(name)
        if found := self._by_key.get(turn_key(self.conversation_id, number) if number else name):
            return found
        return GradedTurn(turn_key(self.conversation_id, number), number) if number else None

    @cached_property
    def removed_turns(self) -> set[int | None]:
        """The numbers of the turns that an earlier copy had, and that a correction took out."""
        graded = {turn.number for turn in self.turns if turn.grade is not None}
        return {row.turn for row in self.rows if self._is_of_removed_turn(row)} - graded

    def _is_of_removed_turn(self, row: GradeRow) -> bool:
        """Only our own rows show that: an outside grader's may be ahead of a conversation that is growing."""
        is_ours = row.kind == "checks" and row.rubric_version in OUR_RUBRICS
        return is_ours and self.entry is not None and (row.turn or 0) > len(self.outline)

    @property
    def outline(self) -> Outline:
        return self.entry.outline if self.entry else []

    def speaker(self, turn: GradedTurn) -> str | None:
        return self.outline[turn.number - 1][1] if turn.number and turn.number <= len(self.outline) else None

    @cached_property
    def property_id(self) -> str | None:
        named = (row.property_id for row in reversed(self.rows) if row.property_id)
        return (self.entry and self.entry.property_id) or next(named, None)

    @cached_property
    def started_at(self) -> datetime | None:
        """With no conversation at hand, it began no later than its first row."""
        if self.entry:
            return self.entry.started_at
        return min((row.started_at or row.graded_at for row in self.rows), default=None)

    @cached_property
    def anchor(self) -> Anchor:
        anchors = [Anchor(self.entry.channel, self.entry.root_ts)] if self.entry else []
        anchors += [row.anchor for row in self.rows]
        return max(anchors, key=lambda anchor: (bool(anchor.root_ts), bool(anchor.channel)), default=Anchor())

    @property
    def unmeasured(self) -> int:
        if self.entry is None:
            return sum(turn.grade is None for turn in self.turns)
        measured = {turn.number for turn in self.turns if turn.grade is not None}
        return sum(number not in measured for number in range(1, len(self.outline) + 1))

    def is_test(self, catalog: Catalog) -> bool:
        return bool(self.entry and self.entry.test) or is_test_property(self.property_id, catalog)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {
            name: number
            for number, (own_id, _) in enumerate(self.outline, start=1)
            for name in (own_id, turn_key(self.conversation_id, number))
            if name
        }

    @cached_property
    def _by_key(self) -> dict[str, GradedTurn]:
        numbered = {turn_key(self.conversation_id, turn.number): turn for turn in self.turns if turn.number}
        return numbered | {row.turn_key: turn for turn in self.turns for row in turn.rows}


def is_test_property(property_id: str | None, catalog: Catalog) -> bool:
    return property_id in catalog.properties and catalog.properties[str(property_id)].test


def load_graded(
    store: Store, ids: Collection[str], catalog: Catalog | None = None
) -> dict[str, GradedConversation]:
    """Without the catalog, a turn's latest checks row counts whoever wrote it, and no name is mapped."""
    entries, scores = entries_by_id(store.ledger, ids), scores_of(store.ledger, ids)
    rows, catalog = store.grade_rows.of_conversations(ids), catalog or Catalog()
    return {
        one: GradedConversation(
            one,
            entries.get(one),
            as_catalogued(rows.get(one, ()), catalog),
            latest_scores(kept.score for kept in scores.get(one, ()) if kept.current and kept.failed),
        )
        for one in ids
    }


def _lasting_key(rows: Sequence[GradeRow]) -> str:
    return next((row for row in rows if row.kind == "checks"), rows[0]).turn_key
