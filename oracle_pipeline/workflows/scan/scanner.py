"""Turns records into output. A scanner and what it returns can cross between processes."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import orjson

from oracle_pipeline.adapters.files.joining import Waiting
from oracle_pipeline.adapters.files.reading import Defaults, Part, Record, Refusal
from oracle_pipeline.model.conversation import Conversation, Origin, Speech
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.privacy.pseudonyms import Pseudonyms
from oracle_pipeline.workflows.input_notes import InputNotes
from oracle_pipeline.workflows.scan.lines import ScannedTurns, scan_rows_alone, scan_turns
from oracle_pipeline.workflows.scan.summary import Summary
from oracle_pipeline.writing.plain import printable

if TYPE_CHECKING:
    from oracle_pipeline.workflows.reports.scan_report import ScannedCall


@dataclass(slots=True)
class Output:
    printed: bytearray = field(default_factory=bytearray)
    refusals: list[Refusal] = field(default_factory=list)
    notes: InputNotes = field(default_factory=InputNotes)
    summary: Summary = field(default_factory=Summary)
    had_rows: set[str] = field(default_factory=set)  # ids of conversations
    calls: list["ScannedCall"] = field(default_factory=list)  # for a report
    versions: set[tuple[str, int]] = field(default_factory=set)  # each id, with a checksum of its call
    waiting: Waiting = field(default_factory=Waiting)  # what is scanned only once all the input is read

    def merge(self, other: "Output") -> None:
        """All but what is printed, which is never held for long."""
        self.refusals += other.refusals
        self.notes.merge(other.notes)
        self.summary.merge(other.summary)
        self.had_rows |= other.had_rows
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

    def scan_parts(self, parts: Iterable[Part]) -> Output:
        waiting = Waiting()
        return replace(self.scan(waiting.sift(parts)), waiting=waiting)

    def scan(self, records: Iterable[Record]) -> Output:
        output = Output()
        for record in records:
            if isinstance(record, Refusal):
                output.refusals.append(record)
            elif isinstance(record, Conversation):
                record = self.ids.conversation(record, self.defaults.catalog)
                output.notes.count(record)
                output.versions.add((record.id, _checksum(record)))
                rows = self.rows.get(record.id, ())
                self._add(output, record, scan_turns(record, self.defaults.catalog, rows))
                if rows:
                    output.had_rows.add(record.id)
        return output

    def scan_rows_of(self, conversation_id: str) -> Output:
        output = Output()
        self._add(
            output, None, scan_rows_alone(conversation_id, self.defaults.catalog, self.rows[conversation_id])
        )
        return output

    def _add(self, output: Output, conversation: Conversation | None, scanned: ScannedTurns) -> None:
        output.summary.count(scanned)
        origin = conversation.origin if conversation else Origin()
        is_wanted = origin.file and origin.is_id_derived  # such an id is in no file, to be searched for
        source = {"source": {"file": origin.file, "place": origin.place}} if is_wanted else {}
        heading = f"{scanned.conversation_id} ({origin.location})" if source else scanned.conversation_id
        for line in scanned.lines:
            if self.as_json:
                output.printed += orjson.dumps(line | source, option=orjson.OPT_APPEND_NEWLINE)
            elif "text" in line:
                output.printed += f"{printable(heading)}\n{line['text']}\n\n".encode()
        if self.for_report:
            from oracle_pipeline.workflows.reports.scan_report import scanned_call

            output.calls.append(
                scanned_call(conversation, self.defaults.catalog, scanned.lines, scanned.bundles)
            )


def _checksum(call: Conversation) -> int:
    said = [message.text for message in call.messages if isinstance(message, Speech)]
    return zlib.crc32(
        "\n".join([str(call.started_at), str(call.property_id), *said]).encode(errors="replace")
    )
