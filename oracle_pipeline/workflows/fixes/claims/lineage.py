"""Which fixes answer a turn, though a renamed file or the merge itself gave it another signature."""

from oracle_pipeline.checks.kit.row import FixKind
from oracle_pipeline.diagnosis.table import ROWS
from oracle_pipeline.model.bundle import NOTHING_DECIDED, Bundle
from oracle_pipeline.storage.ledger.causes import latest_turns
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.decisions import Decision, current_decision
from oracle_pipeline.storage.ledger.fixes import Fix, fixes_alike, rounds_of
from oracle_pipeline.workflows.fixes.followup.behaviour import symptom_of, topics_of

CHANGE_THE_AGENT: tuple[FixKind, ...] = ("prompt", "new tool", "binding")

_KINDS = {row.id: row.fix.kind for row in ROWS if row.fix}


def kind_of(fix: Fix) -> FixKind | None:
    return _KINDS.get(fix.row)


def rounds_for(ledger: Ledger, decision: Decision) -> list[Fix]:
    """The fixes of the turn's cause, under any name that its target's file has had. Oldest first."""
    bundle = decision.bundle
    alike = fixes_alike(ledger, symptom_of(bundle)) if decision.pr else []
    renamed = [
        fix
        for fix in alike
        if fix.cause_sig != decision.cause_sig
        and (first := current_decision(ledger, fix.turn_id))
        and _is_same_place(first.bundle, bundle)
    ]
    return sorted(
        [*rounds_of(ledger, decision.cause_sig), *renamed], key=lambda fix: (fix.round, fix.claimed_at)
    )


def rounds_of_cause(ledger: Ledger, cause_sig: str) -> list[Fix]:
    latest = latest_turns(ledger, cause_sig, 1)
    return rounds_for(ledger, latest[0]) if latest else rounds_of(ledger, cause_sig)


def predates(decision: Decision, fix: Fix) -> bool:
    """Whether the turn has the fix's fault, was spoken before the change was live, and was renamed by it."""
    if fix.merged_at is None or decision.decided_at < fix.merged_at:
        return False
    bundle, topics = decision.bundle, set(topics_of(decision.bundle))
    return (
        not fix.was_live_for(decision.conversation_id, decision.started_at)
        and kind_of(fix) in CHANGE_THE_AGENT
        and bundle["fixLayer"] in ("prompt", "tool binding", "none")
        and bundle["bucket"] != "tool result ignored"
        and symptom_of(bundle) == fix.symptom
        and (not topics or not fix.topics or not topics.isdisjoint(fix.topics))
    )


def _is_same_place(one: Bundle, other: Bundle) -> bool:
    """An agent has one prompt, a tool one handler, and a catalog one briefing and one detector."""
    layer = one["fixLayer"]
    if layer != other["fixLayer"] or layer == "tool binding" or not (one["fixTarget"] and other["fixTarget"]):
        return False
    tools = {(bundle["evidence"]["deciding"] or NOTHING_DECIDED)["tool"] for bundle in (one, other)}
    return layer != "tool handler" or len(tools) == 1
