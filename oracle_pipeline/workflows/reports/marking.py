"""Records a person's marks, a verdict on a turn or a wish about a cause, and writes the `marks` table."""

from dataclasses import asdict
from datetime import datetime
from typing import Literal, get_args

from pydantic.alias_generators import to_camel

from oracle_pipeline.model.bundle import Bucket
from oracle_pipeline.model.conversation import call_key
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.decisions import Decision, decisions_of_conversation
from oracle_pipeline.storage.ledger.marks import Mark, find_marks, record_mark
from oracle_pipeline.storage.ledger.turns import mark_replies_stale
from oracle_pipeline.storage.report_schemas import MARKS
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.fixes.claims.lineage import rounds_of_cause
from oracle_pipeline.workflows.fixes.claims.requests import Claims
from oracle_pipeline.workflows.fixes.followup.causes import list_causes, publish_causes
from oracle_pipeline.workflows.fixes.followup.deploying import mark_deployed, not_known_live
from oracle_pipeline.workflows.fixes.followup.follow import Follower
from oracle_pipeline.workflows.reports.missed import record_missed
from oracle_pipeline.workflows.reports.ranking import cause_named
from oracle_pipeline.writing.plain import one_line


def mark_turn(
    store: Store,
    now: datetime,
    conversation: str,
    turn: str | None,
    right: bool,
    should_be: str | None = None,
) -> Decision:
    """Returns the decision that was judged. With no turn, that is the one for the whole call."""
    bucket = None if should_be is None else _bucket_named(should_be)
    decision = _decision_of(store.ledger, store.ids.of(conversation), turn and store.ids.of_turn(turn))
    mark = Mark(
        "right" if right else "wrong",
        now,
        decision.cause_sig,
        decision.conversation_id,
        decision.turn_id,
        decision.digest,
        decision.row,
        decision.bucket,
        bucket,
    )
    record_mark(store.ledger, mark)
    _tell_of_cause(store, decision.cause_sig)
    return decision


def mark_missed(
    store: Store, now: datetime, conversation: str, turn: str | None, should_be: str | None, note: str | None
) -> str:
    bucket = None if should_be is None else _bucket_named(should_be)
    marked = record_missed(store, now, conversation, turn, bucket, note)
    publish_marks(store)
    return marked


def mark_cause(
    store: Store, claims: Claims, now: datetime, name: str, kind: Literal["mute", "unmute", "ask_again"]
) -> str:
    """Returns the cause's whole signature."""
    cause_sig = cause_named(list_causes(store.ledger), name).sig
    if kind == "ask_again":
        claims.ask_again(cause_sig)
    record_mark(store.ledger, Mark(kind, now, cause_sig))
    _tell_of_cause(store, cause_sig)
    return cause_sig


def mark_deployment(follower: Follower, name: str | None, at: datetime | None) -> list[str]:
    """For the cause named, or for every fix not yet known to be live. Returns their signatures."""
    store, now = follower.store, follower.clock.now()
    follower.track()  # a deployment can follow its merge within seconds
    if name is None:
        fixes = not_known_live(store.ledger, at or now)
    else:
        cause_sig = cause_named(list_causes(store.ledger), name).sig
        fixes = [fix for fix in rounds_of_cause(store.ledger, cause_sig) if fix.merged_at][-1:]
        if not fixes:
            raise OracleError(f"cause {cause_sig}: no fix of it is merged, so none can be deployed")
    for fix in fixes:
        mark_deployed(store.ledger, fix, at or now, now)
    publish_marks(store)
    follower.follow()
    return [fix.cause_sig for fix in fixes]


def publish_marks(store: Store) -> None:
    with store.ledger.lock("marks"):
        rows = [
            {"position": position}
            | {to_camel(name): value for name, value in asdict(mark).items()}
            | {"causeSig": mark.cause_sig or None}
            for position, mark in enumerate(find_marks(store.ledger), start=1)
        ]
        store.tables.replace(MARKS, None, rows)


def _tell_of_cause(store: Store, cause_sig: str) -> None:
    mark_replies_stale(store.ledger, cause_sig)
    publish_marks(store)
    publish_causes(store)


def _bucket_named(name: str) -> str:
    """A closed set and not free text, so that a mark can be totalled and can hold no caller's details."""
    bucket = " ".join(name.lower().replace("-", " ").replace("_", " ").split())
    if bucket not in get_args(Bucket):
        raise OracleError(f"--should-be: expected one of: {', '.join(get_args(Bucket))}")
    return bucket


def _decision_of(ledger: Ledger, conversation_id: str, turn: str | None) -> Decision:
    explained = decisions_of_conversation(ledger, conversation_id)
    for decision in explained:
        number = decision.bundle["turn"]
        if (turn or call_key(conversation_id)) in (
            decision.turn_key,
            str(number),
            f"{conversation_id}#t{number}",
        ):
            return decision
    if not turn:
        raise OracleError("the call as a whole has no reply to judge: give --conversation ID and --turn N")
    others = ", ".join(str(decision.bundle["turn"] or decision.turn_key) for decision in explained) or "none"
    place = one_line(f"conversation {conversation_id}, turn {turn}", 200)
    raise OracleError(
        f"{place}: not explained, so it has no cause to judge (its explained turns: {others}). "
        "For a fault that the Oracle did not see, use `oracle mark missed`"
    )
