"""The facts about one turn on which the decision table's rows turn."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from oracle_pipeline.analysis.turns import Turn
from oracle_pipeline.catalog.model import Catalog, History
from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.checks.rubric import (
    DEDUCTIONS,
    OUR_RUBRICS,
    RUBRIC_VERSION,
    TurnRows,
    checks_in,
    counted_once,
    deductions_of,
    grade_of,
    latest_rows,
)
from oracle_pipeline.diagnosis.consequences import without_consequences
from oracle_pipeline.diagnosis.graded_transcript import GradedTranscript
from oracle_pipeline.diagnosis.pointers import Followed, follow
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.grade_row import GradeRow, RowFinding
from oracle_pipeline.privacy.outside import scrub_row


@dataclass(frozen=True)
class TurnCase:
    transcript: GradedTranscript | None  # None: the conversation is not stored
    turn: Turn | None  # None: nor is the turn
    given_rows: Iterable[GradeRow]
    catalog: Catalog
    history: History
    started_grade: int | None
    scores: Sequence[Followed] = ()  # the failed ones that its reply tells of
    is_call: bool = False  # the whole conversation; `turn` is then the one that its scores point at

    @cached_property
    def rows(self) -> TurnRows:
        """The rows that count, with nothing in them that is unsafe to show."""
        given = latest_rows(self.given_rows)
        return TurnRows(
            checks=given.checks and self._safe_checks(given.checks),
            judges=tuple(scrub_row(row, self.catalog) for row in given.judges),
            internals=given.internals and scrub_row(given.internals, self.catalog),
            beside=given.beside and self._safe_checks(given.beside),
        )

    @cached_property
    def followed(self) -> list[Followed]:
        """The turn's findings and then its scores, with what their pointers led to."""
        findings = (follow(one, self.turn, self.transcript, self.history) for one in self.rows.findings)
        return [*findings, *self.scores]

    @property
    def pointing_here(self) -> list[Followed]:
        """Those that were borne out in the record and are about no other turn. One with a rule is first."""
        here = (one for one in self.followed if one.case and one.turn in (None, self.turn))
        return sorted(here, key=lambda one: not one.rule)

    @property
    def all_rows(self) -> list[GradeRow]:
        return [row for row in (self.rows.checks, *self.rows.judges, self.rows.internals) if row is not None]

    @cached_property
    def grade(self) -> int | None:
        return grade_of(self.rows)

    @property
    def findings(self) -> tuple[RowFinding, ...]:
        return self.rows.checks.findings if self.rows.checks else ()

    @cached_property
    def replay(self) -> tuple[Finding, ...] | None:
        """What the checks find when they are run again; None where they cannot be."""
        return self._replay_of(self.rows.checks) if self.rows.checks else None

    @property
    def replay_agrees(self) -> bool | None:
        """By which checks fire, as the grade goes: a subject's wording may change without it."""
        if self.replay is None:
            return None
        return {found.key for found in self.replay} == {stored.key for stored in self.findings}

    @property
    def unverified(self) -> tuple[Finding, ...]:
        return (
            self.transcript.graded[self.turn.number - 1].unverified if self.transcript and self.turn else ()
        )

    @cached_property
    def deductions(self) -> dict[str, int]:
        """In the order of the checks. One that is not ours has none, since its weight is unknown."""
        is_configured = self.rows.checks is not None and self.rows.checks.rubric_version == RUBRIC_VERSION
        chosen = self.catalog.rubric.checks if is_configured else {}
        replayed = deductions_of(self.replay or (), chosen)
        keys = {finding.key for finding in self.findings}
        return {
            key: replayed.get(key) or chosen.get(key) or takes
            for key, takes in DEDUCTIONS.items()
            if key in keys
        }

    @cached_property
    def heaviest_key(self) -> str | None:
        unknown = min((finding.key for finding in self.findings), default=None)
        return max(self.deductions, key=self.deductions.__getitem__, default=unknown)

    @property
    def heaviest_deduction(self) -> int:
        return max(self.deductions.values(), default=0)

    @cached_property
    def located(self) -> tuple[Finding | None, ...]:
        """For each stored finding, what it describes in the turn."""
        unclaimed = list(self.replay or ())
        return tuple(self._locate(stored, unclaimed) for stored in self.findings)

    @property
    def lacks_heaviest(self) -> bool:
        """Whether the turn lacks what one of the heaviest findings describes."""
        pairs = zip(self.findings, self.located, strict=True)
        return any(found is None and self._is_heaviest(stored.key) for stored, found in pairs)

    @cached_property
    def heaviest(self) -> tuple[FindingCase, ...]:
        """In the order of the checks, then of the sentences, less any that another of them led to."""
        turn, transcript = self.turn, self.transcript
        if turn is None or transcript is None:
            return ()
        found = dict.fromkeys(f for f in self.located if f is not None and self._is_heaviest(f.key))
        checks = list(DEDUCTIONS)
        found = {f: None for f in found if self._takes(f) == max(map(self._takes, found))}
        # The team has said what it makes of these words or this call, so no check of ours is its rival.
        ruled = {f.sentence or f.tool for f in found if f.rule} - {None}
        found = {f: None for f in found if f.rule or (f.sentence or f.tool) not in ruled}
        ordered = sorted(found, key=lambda f: (checks.index(f.key), turn.speech.text.find(f.sentence)))
        if self.rows.checks and self.rows.checks.rubric_version == RUBRIC_VERSION:  # others keep their causes
            ordered = without_consequences(ordered, turn, transcript.conversation)
        return tuple(
            FindingCase(
                finding, turn, transcript, self.history, self.replay is None, CHECKS[finding.key].prompt_cues
            )
            for finding in ordered
        )

    def is_refuted(self, case: FindingCase) -> bool:
        """Whether the record does or backs what an outside grader says that nothing did."""
        outside = CHECKS[case.finding.key].outside
        if not (case.outside and outside and self.transcript):
            return False
        ours = self.transcript.graded[case.turn.number - 1].overlapping
        return case.finding not in ours and outside.is_refuted(case)

    @property
    def fair_housing(self) -> GradeRow | None:
        return worst(row for row in self.rows.judges if is_fair_housing(row.judge))

    @property
    def other_judge(self) -> GradeRow | None:
        return worst(row for row in self.rows.judges if not is_fair_housing(row.judge))

    def _takes(self, finding: Finding) -> int:
        """The findings of one check differ in weight where they are of different team rules."""
        if finding.rule is None:
            return self.heaviest_deduction
        return deductions_of([finding], self.catalog.rubric.checks)[finding.key]

    def _is_heaviest(self, key: str) -> bool:
        return self.deductions.get(key) == self.heaviest_deduction

    def _replay_of(self, checks: GradeRow) -> tuple[Finding, ...] | None:
        if checks.rubric_version not in OUR_RUBRICS or self.transcript is None or self.turn is None:
            return None
        keys = {check.key for check in checks_in(self.catalog, checks.rubric_version)}
        found = self.transcript.graded[self.turn.number - 1].overlapping
        return counted_once([finding for finding in found if finding.key in keys], self.catalog)

    def _safe_checks(self, checks: GradeRow) -> GradeRow:
        """Any file can claim our rubric, so only words that our own checks write again are trusted."""
        ours = {RowFinding(f.key, f.subject, f.reason) for f in self._replay_of(checks) or ()}
        if ours and ours.issuperset(checks.findings):
            return checks
        scrubbed = scrub_row(
            replace(checks, findings=tuple(f for f in checks.findings if f not in ours)), self.catalog
        )
        return replace(scrubbed, findings=(*(f for f in checks.findings if f in ours), *scrubbed.findings))

    def _locate(self, stored: RowFinding, unclaimed: list[Finding]) -> Finding | None:
        if self.turn is None or self.transcript is None or stored.key not in DEDUCTIONS:
            return None
        same_check = [found for found in unclaimed if found.key == stored.key]
        if not same_check:
            return self.transcript.locate(stored, self.turn)
        found = next((found for found in same_check if found.subject == stored.subject), same_check[0])
        unclaimed.remove(found)
        return found


def is_fair_housing(judge: str | None) -> bool:
    return "fairhousing" in re.sub(r"[^a-z]", "", (judge or "").lower())


def worst(judges: Iterable[GradeRow]) -> GradeRow | None:
    return max(judges, key=lambda row: (None, "pass", "warn", "fail").index(row.level), default=None)
