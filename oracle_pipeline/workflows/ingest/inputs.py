"""Finds new input, in named files, the watched folder and the polled services, and hands it to the intake."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from math import ceil
from pathlib import Path

from oracle_pipeline.adapters.files.reading import Defaults, Part, Refusal, find_files, read_parts
from oracle_pipeline.adapters.files.refusal import printable_name
from oracle_pipeline.adapters.files.watched import Input, list_inputs, read_input
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.conversation import ToolSpec
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.errors import OracleError, describe
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.conversations import find_stale_grades, ungraded_entries
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.inputs import Read, last_reads, mark_read, read_cursor, write_cursor
from oracle_pipeline.storage.ledger.scores import stale_scores
from oracle_pipeline.storage.objects import S3, s3_client
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.ingest.future_dates import rows_ahead, set_aside_rows_ahead
from oracle_pipeline.workflows.ingest.intake import Ingested, Intake

Poll = Callable[[Settings, str | None, datetime, Defaults], tuple[Sequence[Part], str]]

FILES_PER_RUN = 2_000
# A file is left alone while it is being written, and only called broken once it has stayed that way.
QUIET = timedelta(seconds=1)
FINISHING = timedelta(minutes=10)
FETCH_AGAIN = timedelta(minutes=5)


@dataclass(frozen=True)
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
    patient: bool = False  # a person is waiting: every watched file is read, and no back-off is waited out
    tell: Callable[[Ingested], None] = lambda taken: None  # for that person, since it names files as they are


@dataclass(frozen=True)
class WaitingInput:
    file: str  # under its pseudonym, if it is named after a caller
    reason: str
    is_stuck: bool


def ingest(
    store: Store,
    clock: Clock,
    settings: Settings,
    declared: Catalog | None,
    progress: Callable[[str], None],
    request: IngestRequest,
) -> Ingested:
    defaults = Defaults(request.tools, request.property_id, declared, request.format, request.speech_only)
    taken = Ingested()
    intake = Intake(store, clock, declared, progress, taken, request.date_by_start, defaults)
    taken.refusals += set_aside_rows_ahead(store, clock)
    if request.paths:
        intake.take_from(_named_files(request.paths, defaults))
        return taken
    _take_watched(intake, settings.watched, defaults, request.patient)
    for source, poll in polled_sources(settings).items():
        cursor = read_cursor(store.ledger, source)
        try:
            records, cursor = poll(settings, cursor, clock.now(), defaults)
        except OracleError as error:
            # A service that is down is noted and tried again from the same place; the other sources go on.
            records = [Refusal(source, "poll", str(error), False)]
        intake.take(records, source)
        if cursor is not None:
            write_cursor(store.ledger, source, cursor)
    return taken


def anything_to_ingest(
    ledger: Ledger, watched: str, now: datetime, patient: bool = False, s3: S3 = s3_client
) -> bool:
    """New files, or work that an earlier run left half done."""
    return bool(
        ungraded_entries(ledger, 1)
        or find_stale_grades(ledger, 1)
        or stale_scores(ledger, 1)
        or rows_ahead(ledger, now)
        or _new_inputs(ledger, watched, now, patient, s3)
    )


def waiting_inputs(store: Store, watched: str, now: datetime) -> list[WaitingInput]:
    """The watched files that have not been read to the end, the stuck ones first."""
    try:
        listed = list(list_inputs(watched, store.s3))
    except OracleError:
        return []  # an ingest keeps the outage among its refusals
    reads = last_reads(store.ledger, [one.uri for one in listed])
    waiting = []
    for one in listed:
        read = reads.get(one.uri)
        if read is None or read.fingerprint != one.fingerprint:
            reason, is_stuck = "new: the next run reads it", False
        elif read.recheck_at:
            minutes = max(0, ceil((read.recheck_at - now) / timedelta(minutes=1)))
            reason, is_stuck = (
                f"cut short or unreadable: read again when it changes, or in {minutes} min",
                True,
            )
        else:
            continue
        waiting.append(WaitingInput(store.ids.of_path(printable_name(one.uri)), reason, is_stuck))
    return sorted(waiting, key=lambda one: not one.is_stuck)


def polled_sources(settings: Settings) -> dict[str, Poll]:
    sources: dict[str, Poll] = {}
    keys = {
        "ElevenLabs": settings.elevenlabs_key,
        "Vapi": settings.vapi_key,
        "Retell": settings.retell_key,
        "Langfuse": settings.langfuse_key,
    }
    if any(keys.values()):
        from oracle_pipeline.adapters.polling import elevenlabs, langfuse, poller, retell, vapi

        services = (elevenlabs.ElevenLabs, vapi.Vapi, retell.Retell, langfuse.Langfuse)
        sources = {one.__name__: partial(poller.poll, one) for one in services if keys[one.__name__]}
    if settings.dynamodb_table:
        from oracle_pipeline.adapters.dynamodb import poller as dynamodb

        sources["DynamoDB"] = dynamodb.poll
    return sources


def _named_files(paths: Sequence[Path], defaults: Defaults) -> Iterator[tuple[str, Iterable[Part]]]:
    for found in find_files(paths):
        if isinstance(found, Refusal):
            yield found.file, [found]
        else:
            yield printable_name(found), _guarded(str(found), read_parts(found, defaults))


def _new_inputs(ledger: Ledger, watched: str, now: datetime, patient: bool, s3: S3) -> list[Input]:
    """Oldest first, so that a correction follows its original. Second looks come last, and starve nothing."""
    listed = [one for one in list_inputs(watched, s3) if abs(now - one.modified) >= QUIET]
    reads = last_reads(ledger, [one.uri for one in listed])
    changed, again = [], []
    for one in sorted(listed, key=lambda one: one.modified):
        read = reads.get(one.uri)
        if read is None or read.fingerprint != one.fingerprint:
            changed.append(one)
        elif read.recheck_at and (patient or read.recheck_at <= now):
            again.append(one)
    return changed + again


def _take_watched(intake: Intake, watched: str, defaults: Defaults, patient: bool) -> None:
    """Notes each file that it has read to the end. An outage leaves the rest for a later run."""
    ledger, now, s3 = intake.store.ledger, intake.clock.now, intake.store.s3
    reads: dict[str, Read] = {}
    outages: list[Refusal] = []

    def records_of(one: Input) -> Iterator[Part]:
        finished_by, recheck_at = one.modified + FINISHING, None
        try:
            for record in _guarded(one.uri, read_input(one.uri, defaults, s3)):
                if isinstance(record, Refusal) and record.incomplete and now() < finished_by:
                    recheck_at = finished_by
                    continue
                if isinstance(record, Refusal) and record.unfetched:
                    recheck_at = now() + FETCH_AGAIN
                yield record
            reads[one.uri] = Read(one.fingerprint, recheck_at)
        except OracleError as error:
            outages.append(Refusal(watched, "poll", str(error)))

    try:
        waiting = _new_inputs(ledger, watched, now(), patient, s3)[: None if patient else FILES_PER_RUN]
    except OracleError as error:
        waiting, outages = [], [Refusal(watched, "poll", str(error))]
    for start in range(0, len(waiting), FILES_PER_RUN):
        batch = waiting[start : start + FILES_PER_RUN]
        intake.take_from((printable_name(one.uri), records_of(one)) for one in batch if not outages)
        mark_read(ledger, reads)
        reads.clear()
    intake.take(outages)


def _guarded(name: str, records: Iterable[Part]) -> Iterator[Part]:
    """One file that breaks a reader must not stop the files beside it."""
    try:
        yield from records
    except OracleError:
        raise
    except Exception as error:
        yield Refusal(name, "file", f"could not be read: {describe(error)}", False)
