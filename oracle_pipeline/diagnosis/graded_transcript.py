"""A transcript with what the checks find in it, worked out once for all its low turns."""

from functools import cached_property

from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.analysis.turn_context import RecordSoFar
from oracle_pipeline.analysis.turns import Turn
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.checks.grader import GradedTurn, grade_turns
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.grade_row import RowFinding
from oracle_pipeline.text.fingerprints import find


class GradedTranscript(Transcript):
    @cached_property
    def graded(self) -> list[GradedTurn]:
        return grade_turns(self.conversation, self.catalog, self.turns)

    def locate(self, stored: RowFinding, turn: Turn) -> Finding | None:
        """What an outside grader's finding describes, even where our own check would stay quiet."""
        found = (*self.graded[turn.number - 1].overlapping, *self._candidates[turn.number - 1])
        described = f"{stored.subject} {stored.reason}"
        topics = set(topics_in(stored.subject, self.catalog))

        def likeness(finding: Finding) -> tuple[bool, bool]:
            names_tool = finding.tool is not None and finding.tool in described
            is_quoted = find(stored.quote, finding.sentence) is not None
            return is_quoted, names_tool or not topics.isdisjoint(finding.topics)

        return max((finding for finding in found if finding.key == stored.key), key=likeness, default=None)

    @cached_property
    def _candidates(self) -> list[list[Finding]]:
        finders = [check.outside.candidates for check in CHECKS.values() if check.outside]
        contexts = RecordSoFar(self.conversation, self.catalog, self.turns).turn_contexts()
        return [[finding for finder in finders for finding in finder(context)] for context in contexts]
