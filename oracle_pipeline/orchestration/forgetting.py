"""`forget --everywhere`: each place that holds a quote, in turn. Running it again finishes what was left."""

from collections.abc import Collection

from oracle_pipeline.adapters.outbox import Outbox
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.orchestration.erasure import erase_runs
from oracle_pipeline.orchestration.instance import open_instance
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.erasure import compact
from oracle_pipeline.storage.ledger.sends import UNSENT, Send, get_send
from oracle_pipeline.workflows.ingest.forget import erase_quotes
from oracle_pipeline.writing.plain import counted


def forget_everywhere(runtime: Runtime, conversation_ids: Collection[str]) -> int:
    """Returns how many turns had been started. Raises, having done all that it can, if something is left."""
    ledger, home = runtime.ledger, runtime.settings.home
    turns = erase_quotes(runtime.store, runtime.clock.now(), conversation_ids)
    if not turns:
        return 0
    runtime.courier.flush(patient=True)
    replies = list(filter(None, (get_send(ledger, turn.turn_id) for turn in turns)))
    # A reply that has since moved to Slack, or was written by another worker, has left a file behind.
    Outbox(home / "outbox").reword({reply.key: reply.text for reply in replies})
    (home / "report.html").unlink(missing_ok=True)
    with open_instance(runtime.settings) as instance:
        is_compact = erase_runs(instance, [turn.partition_key for turn in turns])
    if not (compact(ledger) and is_compact):
        raise OracleError("another process is reading a database, so its log may hold quotes: run this again")
    if unedited := list(filter(_may_still_quote, replies)):
        raise OracleError(
            f"all is removed but for {counted(len(unedited), 'message')} in Slack, such as {unedited[0].key}:"
            f" {unedited[0].detail or 'time ran out'}. Run this again, or delete them by hand"
        )
    return len(turns)


def _may_still_quote(reply: Send) -> bool:
    detail = reply.detail or ""
    is_locked = "can no longer be edited" in detail and "message_not_found" not in detail
    return reply.state not in UNSENT and (is_locked or reply.sent_text != reply.text)
