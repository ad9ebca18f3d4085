"""Recognises a cause's turns after its fix is merged.

A turn is diagnosed against the prompt as it is now. Once a fix has changed that prompt, the same
behaviour matches another row and so has another signature. What stays the same is the symptom.
"""

from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.storage.ledger.decisions import Decision
from oracle_pipeline.storage.ledger.fixes import Fix
from oracle_pipeline.workflows.fixes.claims.naming import speaker_of

ALREADY_FORBIDDEN = "8"
FIXED_BY_A_RULE = ("6b", "7", "10", "15", "19")
# The rows that a change of prompt or binding can move a turn into.
MOVABLE = ("7", ALREADY_FORBIDDEN, "9", "10", "15")


def symptom_of(bundle: Bundle) -> str:
    deciding = bundle["evidence"]["deciding"]
    return f"{deciding['check']}|{deciding['followedBy']}|{speaker_of(bundle) or '-'}" if deciding else "-"


def topics_of(bundle: Bundle) -> list[str]:
    deciding = bundle["evidence"]["deciding"]
    return list(deciding["topics"]) if deciding else []


def predates(decision: Decision, fix: Fix) -> bool:
    """Whether this is a turn from before the merge, which the merge itself has renamed."""
    if fix.merged_at is None or not decision.started_at <= fix.merged_at <= decision.decided_at:
        return False
    return decision.row in MOVABLE and fix.row in (*FIXED_BY_A_RULE, "9") and _same_symptom(decision, fix)


def recurs(decision: Decision, fix: Fix) -> bool:
    """Whether the behaviour that the fix was to end showed in a conversation begun after its merge."""
    if fix.merged_at is None or decision.started_at <= fix.merged_at:
        return False
    if decision.cause_sig == fix.cause_sig:
        return True
    return decision.row == ALREADY_FORBIDDEN and fix.row in FIXED_BY_A_RULE and _same_symptom(decision, fix)


def _same_symptom(decision: Decision, fix: Fix) -> bool:
    topics = set(topics_of(decision.bundle))
    same_topic = not topics or not fix.topics or not topics.isdisjoint(fix.topics)
    return symptom_of(decision.bundle) == fix.symptom and same_topic
