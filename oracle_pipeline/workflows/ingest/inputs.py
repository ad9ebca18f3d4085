"""Finds new input, in named files, the watched folder and the polled services, and hands it to the intake."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from oracle_pipeline.adapters.files.reading import Defaults, Refusal, find_files, read_file
from oracle_pipeline.adapters.files.watched import Input, list_inputs, read_input
from oracle_pipeline.model.conversation import ToolSpec
from oracle_pipeline.model.errors import OracleError, describe
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.conversations import UNGRADED, find_entries, find_unfolded
from oracle_pipeline.storage.ledger.inputs import fingerprints_read, mark_read, read_cursor, write_cursor
from oracle_pipeline.workflows.ingest.intake import Ingested, Intake, Record

Poll = Callable[[Settings, str | None, datetime, Defaults], tuple[Sequence[Record], str]]

FILES_PER_RUN = 2_000
# A file is left alone while it is being written, and only called broken once it has stayed that way.
QUIET = timedelta(seconds=1)
FINISHING = timedelta(minutes=10)


@dataclass
class IngestRequest:
    """With no paths: whatever is new in the watched folder and the polled services.

    It is a resource, not run config, which Dagster keeps: a file's name can hold a caller's number.
    """

    paths: Sequence[Path] = ()
    tools: tuple[ToolSpec, ...] | None = None
    property_id: str | None = None
    date_by_start: bool = False
    result: Ingested = field(default_factory=Ingested)  # filled in by the run


def ingest(runtime: Runtime, request: IngestRequest) -> None:
    intake = Intake(runtime, request.result, request.date_by_start)
    defaults = Defaults(tools=request.tools, property_id=request.property_id, catalog=runtime.pinned.catalog)
    if request.paths:
        for found in find_files(request.paths):
            intake.take(
                [found] if isinstance(found, Refusal) else _guarded(str(found), read_file(found, defaults))
            )
        intake.flush()
    else:
        _ingest_watched(runtime, intake, defaults)
        for source, poll in polled_sources(runtime.settings).items():
            _ingest_polled(runtime, intake, defaults, source, poll)


def anything_to_ingest(runtime: Runtime) -> bool:
    """New files, or work that an earlier run left half done."""
    ledger = runtime.ledger
    return bool(find_entries(ledger, UNGRADED, limit=1) or find_unfolded(ledger, 1) or new_inputs(runtime))


def new_inputs(runtime: Runtime) -> list[Input]:
    now = runtime.clock.now()
    listed = [one for one in list_inputs(runtime.settings.watched) if abs(now - one.modified) >= QUIET]
    read = fingerprints_read(runtime.ledger, [one.uri for one in listed], now)
    return [one for one in listed if read.get(one.uri) != one.fingerprint][:FILES_PER_RUN]


def polled_sources(settings: Settings) -> dict[str, Poll]:
    sources: dict[str, Poll] = {}
    if settings.elevenlabs_key:
        from oracle_pipeline.adapters.elevenlabs import poller as elevenlabs

        sources["ElevenLabs"] = elevenlabs.poll
    if settings.dynamodb_table:
        from oracle_pipeline.adapters.dynamodb import poller as dynamodb

        sources["DynamoDB"] = dynamodb.poll
    return sources


def _ingest_watched(runtime: Runtime, intake: Intake, defaults: Defaults) -> None:
    recheck: dict[Input, datetime | None] = {}
    intake.take(_watched_records(runtime, defaults, recheck))
    intake.flush()
    for one, recheck_at in recheck.items():
        mark_read(runtime.ledger, one.uri, one.fingerprint, recheck_at)


def _watched_records(
    runtime: Runtime, defaults: Defaults, recheck: dict[Input, datetime | None]
) -> Iterator[Record]:
    """Notes each file that it has read to the end. An outage leaves the rest for a later run."""
    try:
        for one in new_inputs(runtime):
            finished_by, recheck_at = one.modified + FINISHING, None
            for record in _guarded(one.uri, read_input(one.uri, defaults)):
                if isinstance(record, Refusal) and record.incomplete and runtime.clock.now() < finished_by:
                    recheck_at = finished_by
                else:
                    yield record
            recheck[one] = recheck_at
    except OracleError as error:
        yield Refusal(runtime.settings.watched, "poll", str(error), False)


def _ingest_polled(runtime: Runtime, intake: Intake, defaults: Defaults, source: str, poll: Poll) -> None:
    """A service that is down is noted and tried again from the same place; the other sources go on."""
    cursor = read_cursor(runtime.ledger, source)
    try:
        records, cursor = poll(runtime.settings, cursor, runtime.clock.now(), defaults)
    except OracleError as error:
        records = [Refusal(source, "poll", str(error), False)]
    intake.take(records)
    intake.flush()
    if cursor is not None:
        write_cursor(runtime.ledger, source, cursor)


def _guarded(name: str, records: Iterable[Record]) -> Iterator[Record]:
    """One file that breaks a reader must not stop the files beside it."""
    try:
        yield from records
    except OracleError:
        raise
    except Exception as error:
        yield Refusal(name, "file", f"could not be read: {describe(error)}", False)
