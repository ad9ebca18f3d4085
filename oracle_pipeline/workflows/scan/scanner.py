"""Turns records into output. A scanner and what it returns can cross between processes."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import orjson

from oracle_pipeline.adapters.files.joining import Waiting
from oracle_pipeline.adapters.files.reading import Defaults, Part, Record, Refusal
from oracle_pipeline.analysis.scores import undirected_among
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.diagnosis.graded_transcript import GradedTranscript
from oracle_pipeline.model.conversation import Conversation, Origin, Speech
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.model.score import Score, latest_scores
from oracle_pipeline.privacy.pseudonyms import Pseudonyms
from oracle_pipeline.workflows.input_notes import InputNotes
from oracle_pipeline.workflows.scan.lines import ScannedTurns, scan_rows_alone, scan_transcript
from oracle_pipeline.workflows.scan.summary import Summary
from oracle_pipeline.writing.plain import printable

if TYPE_CHECKING:
    from oracle_pipeline.workflows.reports.scan_report import ScannedCall

_MESSAGES_AT_ONCE = 2000


@dataclass(slots=True)
class Output:
    printed: bytearray = field(default_factory=bytearray)
    refusals: list[Refusal] = field(default_factory=list)
    notes: InputNotes = field(default_factory=InputNotes)
    summary: Summary = field(default_factory=Summary)
    had_rows: set[str] = field(default_factory=set)  # ids of conversations
    had_scores: set[str] = field(default_factory=set)  # ids of conversations and traces
    calls: list["ScannedCall"] = field(default_factory=list)  # for a report
    versions: set[tuple[str, int]] = field(default_factory=set)  # each id, with a checksum of its call
    waiting: Waiting = field(default_factory=Waiting)  # what is scanned only once all the input is read

    def merge(self, other: "Output") -> None:
        """All but what is printed, which is never held for long."""
        self.refusals += other.refusals
        self.notes.merge(other.notes)
        self.summary.merge(other.summary)
        self.had_rows |= other.had_rows
        self.had_scores |= other.had_scores
        self.calls += other.calls
        self.versions |= other.versions

    def shared_ids(self) -> list[str]:
        """Those that stand for records that differ."""
        return sorted(one for one, count in Counter(one for one, _ in self.versions).items() if count > 1)


@dataclass(frozen=True)
class Scanner:
    defaults: Defaults
    rows: Mapping[str, Sequence[GradeRow]]  # by conversation
    as_json: bool
    for_report: bool
    ids: Pseudonyms = field(default_factory=Pseudonyms)
    scores: Mapping[str, Sequence[Score]] = field(default_factory=dict)  # by conversation, or else by trace

    def scan_parts(self, parts: Iterable[Part]) -> Output:
        waiting = Waiting()
        return replace(self.scan(waiting.sift(parts)), waiting=waiting)

    def scan(self, records: Iterable[Record]) -> Output:
        output = Output()
        for calls in _in_groups(records, output.refusals):
            self._scan_group(output, calls)
        return output

    def _scan_group(self, output: Output, calls: list[Conversation]) -> None:
        """Each step is taken for all of them in turn, while its code is in the processor's cache."""
        calls = [self.ids.conversation(call, self.defaults.catalog) for call in calls]
        transcripts = [GradedTranscript(call, self.defaults.catalog) for call in calls]
        for transcript in transcripts:
            _ = transcript.graded
        for call, transcript in zip(calls, transcripts, strict=True):
            output.notes.count(call)
            output.versions.add((call.id, _checksum(call)))
            rows = self.rows.get(call.id, ())
            scores = self._scores(output, _names_of(call) if self.scores else (), call.scores)
            self._add(output, call, scan_transcript(transcript, rows, scores))
            if rows:
                output.had_rows.add(call.id)

    def scan_rows_of(self, conversation_id: str) -> Output:
        output, rows = Output(), self.rows.get(conversation_id, ())
        scores = self._scores(output, [conversation_id], ())
        scanned = scan_rows_alone(conversation_id, self.defaults.catalog, rows, scores)
        output.notes.scores_without_call += len(scores)
        if rows:
            self._add(output, None, scanned)
        else:
            output.summary.count_scores(scanned.scores)
            self._add_to_report(output, None, scanned)
        return output

    def _scores(self, output: Output, names: Iterable[str], own: Sequence[Score]) -> list[Score]:
        """The latest of each, among a call's own and those that name it or one of its turns."""
        found = [name for name in names if name in self.scores]
        if not (found or own):
            return []
        output.had_scores.update(found)
        scores = latest_scores([*own, *(score for name in found for score in self.scores[name])])
        output.notes.undirected |= undirected_among(scores, self.defaults.catalog or Catalog())
        return scores

    def _add(self, output: Output, conversation: Conversation | None, scanned: ScannedTurns) -> None:
        output.summary.count(scanned)
        origin = conversation.origin if conversation else Origin()
        is_wanted = origin.file and origin.is_id_derived  # such an id is in no file, to be searched for
        source = {"source": {"file": origin.file, "place": origin.place}} if is_wanted else {}
        heading = f"{scanned.conversation_id} ({origin.location})" if source else scanned.conversation_id
        for line in scanned.all_lines:
            if self.as_json:
                output.printed += orjson.dumps(line | source, option=orjson.OPT_APPEND_NEWLINE)
            elif "text" in line:
                output.printed += f"{printable(heading)}\n{line['text']}\n\n".encode()
        self._add_to_report(output, conversation, scanned)

    def _add_to_report(
        self, output: Output, conversation: Conversation | None, scanned: ScannedTurns
    ) -> None:
        if self.for_report:
            from oracle_pipeline.workflows.reports.scan_report import scanned_call

            output.calls.append(scanned_call(conversation, self.defaults.catalog, scanned))


def _in_groups(records: Iterable[Record], refusals: list[Refusal]) -> Iterator[list[Conversation]]:
    """The conversations, a few at a time. Refusals are set aside."""
    group: list[Conversation] = []
    size = 0
    for record in records:
        if isinstance(record, Refusal):
            refusals.append(record)
        elif isinstance(record, Conversation):
            group.append(record)
            size += len(record.messages) + 1
            if size >= _MESSAGES_AT_ONCE:
                yield group
                group, size = [], 0
    yield group


def _names_of(call: Conversation) -> list[str]:
    turns = (one.id for one in call.messages if isinstance(one, Speech) and one.id)
    return list(dict.fromkeys([call.id, *turns]))


def _checksum(call: Conversation) -> int:
    said = [message.text for message in call.messages if isinstance(message, Speech)]
    return zlib.crc32(
        "\n".join([str(call.started_at), str(call.property_id), *said]).encode(errors="replace")
    )
