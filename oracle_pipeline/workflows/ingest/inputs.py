"""Finds new input, in named files, the watched folder and the polled services, and hands it to the intake."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from oracle_pipeline.adapters.files.reading import Defaults, Refusal, find_files, read_file
from oracle_pipeline.adapters.files.watched import Input, list_inputs, read_input
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.conversation import ToolSpec
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.errors import OracleError, describe
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.conversations import find_stale_grades, ungraded_entries
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.inputs import fingerprints_read, mark_read, read_cursor, write_cursor
from oracle_pipeline.storage.store import Store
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
    format: str | None = None
    speech_only: bool = False
    result: Ingested = field(default_factory=Ingested)  # filled in by the run


def ingest(
    store: Store,
    clock: Clock,
    settings: Settings,
    declared: Catalog | None,
    progress: Callable[[str], None],
    request: IngestRequest,
) -> None:
    intake = Intake(store, clock, declared, progress, request.result, request.date_by_start)
    defaults = Defaults(request.tools, request.property_id, declared, request.format, request.speech_only)
    if request.paths:
        intake.take(_named_records(request.paths, defaults))
        return
    recheck: dict[Input, datetime | None] = {}
    intake.take(_watched_records(store.ledger, clock, settings.watched, defaults, recheck))
    for one, recheck_at in recheck.items():
        mark_read(store.ledger, one.uri, one.fingerprint, recheck_at)
    for source, poll in polled_sources(settings).items():
        cursor = read_cursor(store.ledger, source)
        try:
            records, cursor = poll(settings, cursor, clock.now(), defaults)
        except OracleError as error:
            # A service that is down is noted and tried again from the same place; the other sources go on.
            records = [Refusal(source, "poll", str(error), False)]
        intake.take(records)
        if cursor is not None:
            write_cursor(store.ledger, source, cursor)


def anything_to_ingest(ledger: Ledger, watched: str, now: datetime) -> bool:
    """New files, or work that an earlier run left half done."""
    return bool(
        ungraded_entries(ledger, 1) or find_stale_grades(ledger, 1) or _new_inputs(ledger, watched, now)
    )


def polled_sources(settings: Settings) -> dict[str, Poll]:
    sources: dict[str, Poll] = {}
    if settings.elevenlabs_key:
        from oracle_pipeline.adapters.elevenlabs import poller as elevenlabs

        sources["ElevenLabs"] = elevenlabs.poll
    if settings.dynamodb_table:
        from oracle_pipeline.adapters.dynamodb import poller as dynamodb

        sources["DynamoDB"] = dynamodb.poll
    return sources


def _named_records(paths: Sequence[Path], defaults: Defaults) -> Iterator[Record]:
    for found in find_files(paths):
        yield from [found] if isinstance(found, Refusal) else _guarded(str(found), read_file(found, defaults))


def _new_inputs(ledger: Ledger, watched: str, now: datetime) -> list[Input]:
    listed = [one for one in list_inputs(watched) if abs(now - one.modified) >= QUIET]
    read = fingerprints_read(ledger, [one.uri for one in listed], now)
    return [one for one in listed if read.get(one.uri) != one.fingerprint][:FILES_PER_RUN]


def _watched_records(
    ledger: Ledger, clock: Clock, watched: str, defaults: Defaults, recheck: dict[Input, datetime | None]
) -> Iterator[Record]:
    """Notes each file that it has read to the end. An outage leaves the rest for a later run."""
    try:
        for one in _new_inputs(ledger, watched, clock.now()):
            finished_by, recheck_at = one.modified + FINISHING, None
            for record in _guarded(one.uri, read_input(one.uri, defaults)):
                if isinstance(record, Refusal) and record.incomplete and clock.now() < finished_by:
                    recheck_at = finished_by
                else:
                    yield record
            recheck[one] = recheck_at
    except OracleError as error:
        yield Refusal(watched, "poll", str(error), False)


def _guarded(name: str, records: Iterable[Record]) -> Iterator[Record]:
    """One file that breaks a reader must not stop the files beside it."""
    try:
        yield from records
    except OracleError:
        raise
    except Exception as error:
        yield Refusal(name, "file", f"could not be read: {describe(error)}", False)
