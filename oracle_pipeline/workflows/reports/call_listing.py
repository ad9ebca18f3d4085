"""What `oracle show` prints: a stored call, in the caller's own words. For the terminal, and nowhere else."""

import json
from collections import defaultdict
from collections.abc import Iterator

from oracle_pipeline.analysis.turns import Turn
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.diagnosis.graded_transcript import GradedTranscript
from oracle_pipeline.model.conversation import Conversation, ToolCall
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.tool_outcomes import outcome_of
from oracle_pipeline.storage.ledger.decisions import decisions_of_conversation
from oracle_pipeline.storage.ledger.marks import verdicts
from oracle_pipeline.storage.ledger.scores import KeptScore, scores_of
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.ingest.graded_conversations import GradedConversation, GradedTurn, load_graded
from oracle_pipeline.workflows.reports.missed import missed_in
from oracle_pipeline.writing.cause_title import cause_title
from oracle_pipeline.writing.plain import one_line, printable


def show_call(store: Store, catalog: Catalog, conversation_id: str) -> Iterator[str]:
    [graded] = load_graded(store, [store.ids.of(conversation_id)], catalog).values()
    conversation = graded.entry and store.conversations.load(graded.entry)
    if not conversation:
        why = "has been forgotten" if graded.entry and graded.entry.forgotten else "is not stored"
        raise OracleError(f"conversation {one_line(graded.conversation_id, 200)} {why}")
    transcript = GradedTranscript(conversation, catalog)
    turns = {turn.position: turn for turn in transcript.turns}
    remarks = _remarks(store, graded, transcript)
    yield from _heading(conversation)
    for position, message in enumerate(conversation.messages):
        yield ""
        if isinstance(message, ToolCall):
            yield from _call(message)
        elif turn := turns.get(position):
            yield from _block(_turn_label(graded, turn), message.text)
            yield from _marked(remarks[turn.number])
        else:
            yield from _block("caller", message.text)
    if remarks[None]:
        yield from ("", "The whole call", *_marked(remarks[None]))


def _heading(conversation: Conversation) -> Iterator[str]:
    began = f"{conversation.started_at:%Y-%m-%d %H:%M} UTC" if conversation.started_at else None
    source = conversation.origin.location and f"read from {conversation.origin.location}"
    ending = conversation.ended_by and f"ended by the {conversation.ended_by}"
    facts = (conversation.id, conversation.property_id, conversation.channel, began, ending, source)
    yield printable(" · ".join(filter(None, facts)))
    if conversation.system_prompt:
        yield from ("", *_block("system message", conversation.system_prompt))
    if conversation.briefing:
        yield from ("", *_block("briefing", json.dumps(conversation.briefing, ensure_ascii=False)))


def _turn_label(graded: GradedConversation, turn: Turn) -> str:
    stored = graded.turn(turn.key)
    grade = f"graded {stored.grade}" if stored and stored.grade is not None else "not graded"
    cut = ", interrupted" if turn.speech.interrupted else ""
    return f"turn {turn.number}, {turn.speaker.slug if turn.speaker else 'agent'}{cut}, {grade}"


def _call(call: ToolCall) -> Iterator[str]:
    whose = "the caller's tool" if call.by_caller else "tool"
    parts = {"input": call.input, "result": call.result, "error": call.error, "to": call.handoff_to}
    text = "\n".join(f"{name}: {part}" for name, part in parts.items() if part)
    return _block(f"{whose} {call.name}, {outcome_of(call).replace('_', ' ')}", text)


def _remarks(
    store: Store, graded: GradedConversation, transcript: GradedTranscript
) -> dict[int | None, list[str]]:
    """By the turn's number; under None, what belongs to no turn of the record."""
    remarks: dict[int | None, list[str]] = defaultdict(list)

    def of(number: int | None) -> list[str]:
        return remarks[number if number and number <= len(transcript.turns) else None]

    for turn in graded.turns:
        of(turn.number).extend(_graders_words(turn))
    for checked in transcript.graded:
        of(checked.turn.number).extend(f"unverified {one.key}: {one.subject}" for one in checked.unverified)
    for kept in scores_of(store.ledger, [graded.conversation_id])[graded.conversation_id]:
        if kept.current:
            named = transcript.turn_named(kept.turn_key or "")
            of(named.number if named else None).append(_score(kept))
    marks = verdicts(store.ledger)
    for decision in decisions_of_conversation(store.ledger, graded.conversation_id):
        mark = marks.get((decision.turn_id, decision.digest))
        cause = f"cause {decision.cause_sig}, {decision.bucket}: {cause_title(decision.bundle)}"
        of(decision.bundle["turn"]).append(f"{cause}; marked {mark.kind}" if mark else cause)
    for number, note in missed_in(store, graded):
        of(number).append(f"marked missed: {note}" if note else "marked missed")
    return remarks


def _score(kept: KeptScore) -> str:
    verdict = {True: ", failed", False: "", None: ", with no direction in the catalog"}[kept.failed]
    return f"score {kept.name}: {kept.score.value_text}{verdict}"


def _graders_words(turn: GradedTurn) -> Iterator[str]:
    for finding in turn.counted.findings:
        yield f"finding {': '.join(filter(None, (finding.key, finding.subject, finding.reason)))}"
    yield from (f"judge {row.judge}: {row.level}" for row in turn.counted.judges)


def _block(label: str, text: str) -> Iterator[str]:
    """The record's own lines are indented, so that none can pass for a line of ours."""
    yield printable(label)
    yield from (f"    {printable(line.expandtabs(4))}".rstrip() for line in text.splitlines())


def _marked(remarks: list[str]) -> Iterator[str]:
    return (f"  ! {printable(' '.join(remark.split()))}" for remark in remarks)
