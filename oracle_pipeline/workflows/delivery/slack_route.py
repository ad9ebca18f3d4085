"""One message's way into Slack, which has no idempotency key.

pending -> unconfirmed      recorded just before the post, so that a crash leaves it there
unconfirmed -> posted       Slack confirmed it, or it was found by its metadata
unconfirmed -> pending      Slack surely did not take it, or two complete reads, some time apart, lack it
unconfirmed -> astray       it landed in the channel; it is withdrawn, and pending again for a new thread
"""

from datetime import datetime, timedelta

from oracle_pipeline.adapters.slack import POST, Page, Posted, Slack
from oracle_pipeline.adapters.slack_faults import UNEDITABLE, Refused, SlackFault, Throttled, Unclear
from oracle_pipeline.model.days import Clock
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.sends import Send, change_send, get_send, latest_ts, mark_posted
from oracle_pipeline.workflows.delivery.channel_ids import id_of_channel, note_id
from oracle_pipeline.workflows.delivery.pacing import AFTER_REFUSAL, Pacer, wait_after
from oracle_pipeline.workflows.delivery.route import Pause
from oracle_pipeline.workflows.delivery.threads import move_to_new_thread

# Slack does not say how soon a post can be read. A person at a terminal is kept waiting less long.
BETWEEN_READS = timedelta(seconds=30)
BETWEEN_READS_ATTENDED = timedelta(seconds=8)
ROOT_TRUSTED_FOR = timedelta(seconds=8)
LONGEST_WAIT_FOR_ROOT = 5  # seconds
ROOT_CHECKS = 2
MAX_MOVES = 3
FAULTS_IN_AN_OUTAGE = 3

WITHDRAWN = "This reply has moved to a new thread, because its own was deleted."
LEFT_IN_CHANNEL = "its thread was deleted, so it stands in the channel"


class SlackRoute:
    def __init__(self, ledger: Ledger, clock: Clock, token: str, url: str) -> None:
        self._ledger = ledger
        self._now = clock.now
        self._pacer = Pacer(ledger, clock)
        self._slack = Slack(token, url, self._pacer)
        self._roots_seen: dict[tuple[str, str], datetime] = {}
        self._refusals: dict[str, Refused] = {}  # by channel
        self._faults_in_a_row = 0

    def step(self, send: Send, patient: bool) -> Pause | None:
        if not patient and (until := self._pacer.outage_ends()):
            return Pause(until, "blocked")
        try:
            pause = self._step(send, send.channel or "", patient)
        except SlackFault as fault:
            return self._record(send.key, fault)
        if pause is None:
            self._faults_in_a_row = 0
        return pause

    def _step(self, send: Send, channel: str, patient: bool) -> Pause | None:
        if send.state == "unconfirmed":
            return self._look_for(send, channel, BETWEEN_READS_ATTENDED if patient else BETWEEN_READS)
        if send.state == "astray":
            self._withdraw(send, channel)
        elif send.state == "posted":
            self._edit(send, channel)
        else:
            return self._post(send, channel)
        return None

    def _post(self, send: Send, channel: str) -> Pause | None:
        if channel in self._refusals:
            raise self._refusals[channel]
        self._pacer.check(POST)
        root = send.thread_ts and self._root(send, channel, send.thread_ts)
        if send.thread_ts and not root:
            if not _can_move(send):
                raise Refused("thread_not_found")
            move_to_new_thread(self._ledger, send)
            return None
        if until := self._pacer.take_turn(channel):
            return Pause(until, "pace")
        if sending := self._record_attempt(send, channel, root):
            try:
                self._settle(sending, self._slack.post(send.key, send.text, channel, root))
            except SlackFault as fault:
                if not isinstance(fault, Unclear):
                    change_send(self._ledger, sending, state="pending")
                raise
        return None

    def _record_attempt(self, send: Send, channel: str, root: str | None) -> Send | None:
        return change_send(
            self._ledger,
            send,
            state="unconfirmed",
            channel=channel,
            thread_ts=root,
            sent_text=send.text,
            due_at=self._now(),
            detail="it was sent, and no answer was recorded",
            next_page=None,
            missed_at=None,
            after_ts=latest_ts(self._ledger, channel),
            thread_gone=False,
        )

    def _root(self, send: Send, channel: str, ts: str) -> str | None:
        """None if the thread is gone. A root that cannot be read is trusted: the post's answer will tell."""
        parent = get_send(self._ledger, send.parent_key) if send.parent_key else None
        # A parent that we have only just posted may not be readable yet.
        times = (self._roots_seen.get((channel, ts)), parent.posted_at if parent else None)
        if any(at and self._now() - at < ROOT_TRUSTED_FOR for at in times):
            return ts
        try:
            root = self._slack.root_of(channel, ts)
        except Refused:
            root = ts
        except Throttled as throttled:
            if throttled.retry_after <= LONGEST_WAIT_FOR_ROOT:
                raise
            root = ts
        except Unclear:
            if send.faults < ROOT_CHECKS:
                raise
            root = ts
        if root == ts:
            self._roots_seen[channel, ts] = self._now()
        return root

    def _settle(self, send: Send, posted: Posted) -> None:
        note_id(self._ledger, send.channel or "", posted.channel)
        place = {"channel": posted.channel, "ts": posted.ts}
        if posted.thread_ts or not send.thread_ts:
            mark_posted(self._ledger, send, self._now(), **place)
        else:
            self._roots_seen.pop((posted.channel, send.thread_ts), None)
            change_send(self._ledger, send, state="astray", detail=LEFT_IN_CHANNEL, **place)

    def _look_for(self, send: Send, channel: str, between_reads: timedelta) -> Pause | None:
        """Reads one page. The place is recorded, so that a long read outlasts a rate limit or a fault."""
        if send.missed_at and not send.next_page and self._now() < send.missed_at + between_reads:
            change_send(self._ledger, send, due_at=send.missed_at + BETWEEN_READS)
            return Pause(send.missed_at + between_reads, "wait")
        try:
            page = self._read_page(send, channel)
        except SlackFault as fault:
            if fault.code == "invalid_cursor":
                change_send(self._ledger, send, next_page=None)
            if fault.code != "thread_not_found" or send.thread_gone:
                raise
            change_send(self._ledger, send, thread_gone=True, next_page=None, missed_at=None)
            return None
        if page.found:
            self._settle(send, page.found)
        elif page.next_page:
            change_send(self._ledger, send, next_page=page.next_page)
        elif send.missed_at is None:
            change_send(self._ledger, send, next_page=None, missed_at=self._now())
        else:
            change_send(self._ledger, send, state="pending")
        return None

    def _read_page(self, send: Send, channel: str) -> Page:
        channel = id_of_channel(self._ledger, self._slack, channel)
        if send.thread_ts and not send.thread_gone:
            return self._slack.search_thread(send.key, channel, send.thread_ts, send.next_page)
        return self._slack.search_channel(send.key, channel, send.after_ts, send.next_page)

    def _withdraw(self, send: Send, channel: str) -> None:
        if _can_move(send) and self._withdrawn(channel, send.ts or ""):
            move_to_new_thread(self._ledger, send)
        else:
            mark_posted(self._ledger, send, self._now(), thread_ts=None, detail=LEFT_IN_CHANNEL)

    def _withdrawn(self, channel: str, ts: str) -> bool:
        try:
            self._slack.withdraw(channel, ts, WITHDRAWN)
        except Refused as refusal:
            if refusal.stops_the_channel:
                raise
            return refusal.code == "message_not_found"
        return True

    def _edit(self, send: Send, channel: str) -> None:
        detail = None
        if send.sent_text != send.text:
            # Until Slack answers, either text may be showing.
            change_send(self._ledger, send, sent_text=None)
            try:
                self._slack.edit(channel, send.ts or "", send.text)
            except Refused as refusal:
                if refusal.code not in UNEDITABLE:
                    raise
                detail = f"it can no longer be edited ({refusal.code})"
        mark_posted(self._ledger, send, self._now(), sent_text=send.text, detail=detail)

    def _record(self, key: str, fault: SlackFault) -> Pause | None:
        send = get_send(self._ledger, key)
        if send is None:
            return None
        now = self._now()
        pause = Pause(now + timedelta(seconds=fault.retry_after), "wait")
        state, faults, detail = send.state, send.faults, str(fault)
        if isinstance(fault, Refused):
            pause = Pause(now + AFTER_REFUSAL, "blocked")
            detail = f"for {send.channel}, {fault}, then run `oracle explain`"
            if state in ("pending", "failed"):
                state = "failed"
                if fault.stops_the_channel:
                    self._refusals[send.channel or ""] = fault
        elif not isinstance(fault, Throttled):
            pause = Pause(max(pause.until, now + wait_after(faults)), "fault")
            faults += 1
            self._faults_in_a_row += 1
            if self._faults_in_a_row >= FAULTS_IN_AN_OUTAGE:
                self._pacer.note_outage()
        change_send(self._ledger, send, state=state, faults=faults, detail=detail, due_at=pause.until)
        return pause


def _can_move(send: Send) -> bool:
    return bool(send.parent_key or send.fallback_key) and send.moves < MAX_MOVES
