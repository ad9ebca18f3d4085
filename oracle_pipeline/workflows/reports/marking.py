"""What a person says of a decision or a cause."""

from typing import Literal, get_args

from oracle_pipeline.model.bundle import Bucket
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.privacy.ids import public_id, public_turn_key
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.decisions import Decision, current_decisions, decisions
from oracle_pipeline.storage.ledger.marks import Mark, find_marks, record_mark
from oracle_pipeline.storage.ledger.turns import mark_replies_stale
from oracle_pipeline.storage.report_schemas import MARKS
from oracle_pipeline.workflows.fixes.followup.causes import list_causes, publish_causes
from oracle_pipeline.workflows.reports.ranking import cause_named
from oracle_pipeline.writing.plain import one_line


def mark_turn(
    runtime: Runtime,
    conversation: str,
    turn: str,
    right: bool,
    should_be: str | None = None,
) -> Decision:
    """Returns the decision that was judged."""
    bucket = None if should_be is None else _bucket_named(should_be)
    decision = _decision_of(runtime, public_id(conversation), public_turn_key(turn))
    mark = Mark(
        "right" if right else "wrong",
        runtime.clock.now(),
        decision.cause_sig,
        decision.conversation_id,
        decision.turn_id,
        decision.digest,
        decision.row,
        decision.bucket,
        bucket,
    )
    record_mark(runtime.ledger, mark)
    publish_marks(runtime)
    return decision


def mark_cause(runtime: Runtime, name: str, kind: Literal["mute", "unmute", "ask_again"]) -> str:
    """Returns the cause's whole signature."""
    cause_sig = cause_named(list_causes(runtime.ledger), name).sig
    if kind == "ask_again":
        runtime.claims.ask_again(cause_sig)
    record_mark(runtime.ledger, Mark(kind, runtime.clock.now(), cause_sig))
    mark_replies_stale(runtime.ledger, cause_sig)
    publish_marks(runtime)
    publish_causes(runtime.store)
    return cause_sig


def publish_marks(runtime: Runtime) -> None:
    with runtime.ledger.lock("marks"):
        rows = [
            {
                "position": position,
                "markedAt": mark.marked_at,
                "kind": mark.kind,
                "causeSig": mark.cause_sig,
                "conversationId": mark.conversation_id,
                "turnId": mark.turn_id,
                "digest": mark.digest,
                "row": mark.row,
                "bucket": mark.bucket,
                "shouldBe": mark.should_be,
            }
            for position, mark in enumerate(find_marks(runtime.ledger), start=1)
        ]
        runtime.store.tables.replace(MARKS, None, rows)


def _bucket_named(name: str) -> str:
    """A closed set and not free text, so that a mark can be totalled and can hold no caller's details."""
    bucket = " ".join(name.lower().replace("-", " ").replace("_", " ").split())
    if bucket not in get_args(Bucket):
        raise OracleError(f"--should-be: expected one of: {', '.join(get_args(Bucket))}")
    return bucket


def _decision_of(runtime: Runtime, conversation_id: str, turn: str) -> Decision:
    explained = current_decisions(runtime.ledger, decisions.c.conversation_id == conversation_id)
    for decision in explained:
        number = decision.bundle["turn"]
        if turn in (decision.turn_key, str(number), f"{conversation_id}#t{number}"):
            return decision
    others = ", ".join(str(decision.bundle["turn"] or decision.turn_key) for decision in explained) or "none"
    place = one_line(f"conversation {conversation_id}, turn {turn}", 200)
    raise OracleError(f"{place}: not explained, so there is nothing to mark (its explained turns: {others})")
