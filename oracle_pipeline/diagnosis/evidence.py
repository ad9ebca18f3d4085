"""Builds the bundle: the facts of a turn, the table's verdict on them, and where they came from."""

from collections.abc import Sequence
from datetime import datetime

from oracle_pipeline.catalog.model import Catalog, History
from oracle_pipeline.checks.kit.row import LAYERS
from oracle_pipeline.diagnosis.call_verdicts import NO_VERDICTS, CallVerdicts
from oracle_pipeline.diagnosis.evidence_parts import deciding_of, evidence_of, grade_detail
from oracle_pipeline.diagnosis.graded_transcript import GradedTranscript
from oracle_pipeline.diagnosis.provenance import provenance_note
from oracle_pipeline.diagnosis.signature import cause_signature
from oracle_pipeline.diagnosis.table import Verdict, decide, decide_by_findings
from oracle_pipeline.diagnosis.turn_case import TurnCase
from oracle_pipeline.diagnosis.verdict_parts import others_of, whole_call
from oracle_pipeline.model.bundle import SCHEMA, UNDETERMINED, Beneath, Bundle
from oracle_pipeline.model.conversation import Conversation, call_key
from oracle_pipeline.model.grade_row import GradeRow

NO_HISTORY = History()


def build_bundle(
    conversation: Conversation | None,
    rows: Sequence[GradeRow],
    conversation_id: str,
    turn_key: str,
    catalog: Catalog | None,
    history: History = NO_HISTORY,
    started_grade: int | None = None,
    verdicts: CallVerdicts = NO_VERDICTS,
) -> Bundle:
    """For any turn, low or not, stored or not. `catalog` is the declared one."""
    if conversation is None:
        is_call = turn_key == call_key(conversation_id)
        scores = verdicts.told_under(None if is_call else _named(rows, turn_key), None, history)
        case = TurnCase(None, None, rows, catalog or Catalog(), history, started_grade, scores, is_call)
        return _bundle(case, conversation_id, turn_key)
    return bundle_from(
        GradedTranscript(conversation, catalog), rows, turn_key, history, started_grade, verdicts
    )


def bundle_from(
    transcript: GradedTranscript,
    rows: Sequence[GradeRow],
    turn_key: str,
    history: History = NO_HISTORY,
    started_grade: int | None = None,
    verdicts: CallVerdicts = NO_VERDICTS,
) -> Bundle:
    """The same, for several turns of one conversation: they share the transcript, which is graded once."""
    is_call, turn = turn_key == call_key(transcript.conversation.id), transcript.turn_named(turn_key)
    name = None if is_call else turn.number if turn else _named(rows, turn_key)
    scores = verdicts.told_under(name, transcript, history)
    if is_call:
        surest = sorted(scores, key=lambda one: (not one.rule, not one.quote))
        turn = next((one.turn for one in surest if one.turn), None)
    case = TurnCase(transcript, turn, rows, transcript.catalog, history, started_grade, scores, is_call)
    return _bundle(case, transcript.conversation.id, turn_key)


def _named(rows: Sequence[GradeRow], turn_key: str) -> int | str:
    return next((row.turn for row in rows if row.turn), None) or turn_key


def _bundle(case: TurnCase, conversation_id: str, turn_key: str) -> Bundle:
    verdict = decide(case)
    cause = _cause(verdict)
    layer, target = cause["fixLayer"], cause["fixTarget"]
    beneath = decide_by_findings(case) if verdict.answer.judge and case.findings else None
    evidence = evidence_of(case, verdict, beneath)
    if others := others_of(case):
        evidence["others"] = others
    if beneath:
        evidence["beneath"] = _cause(beneath)
    if case.is_call and case.transcript:
        evidence["call"] = whole_call(case.transcript)
    prompt = evidence["prompt"]
    conversation = case.transcript.conversation if case.transcript else None
    sources: list[Conversation | GradeRow] = [*filter(None, [conversation]), *case.all_rows]
    return Bundle(
        schema=SCHEMA,
        conversationId=conversation_id,
        propertyId=next((source.property_id for source in sources if source.property_id), None),
        channel=conversation.channel if conversation else None,
        turn=case.turn.number if case.turn else next((row.turn for row in case.all_rows if row.turn), None),
        turnKey=turn_key,
        startedAt=_timestamp(next((source.started_at for source in sources if source.started_at), None)),
        grade=case.grade,
        gradeDetail=grade_detail(case),
        row=verdict.row.id,
        bucket=verdict.row.bucket,
        fixLayer=layer,
        fixTarget=target,
        pr=verdict.row.fix is not None,
        undetermined=cause["undetermined"],
        causeSig=cause_signature(*_what_fired(case, verdict), evidence["speaker"]["slug"], layer, target),
        quotes=list(dict.fromkeys(filter(None, (evidence["responseQuote"], prompt["excerpt"])))),
        evidence=evidence,
        catalogAsOf=case.catalog.commit,
        promptAsOf=case.catalog.commit if prompt["file"] else None,
        nearestCommitAtCall=case.history.commit,
        provenanceNote=provenance_note(prompt, case.catalog),
    )


def _cause(verdict: Verdict) -> Beneath:
    row, answer = verdict.row, verdict.answer
    unknown = f"{answer.fact} What would settle it: {answer.settled_by}."
    return Beneath(
        row=row.id,
        bucket=row.bucket,
        fixLayer=LAYERS[row.fix.kind] if row.fix else "none",
        fixTarget=row.fix.target(verdict.case) if row.fix and verdict.case else None,
        undetermined=unknown if row.bucket == UNDETERMINED else None,
        deciding=deciding_of(verdict),
    )


def _what_fired(case: TurnCase, verdict: Verdict) -> tuple[str | None, str | None]:
    """The signature's check, and what followed it. Each judge and each team rule is a cause of its own."""
    if verdict.answer.judge is not None:
        return f"judge:{verdict.answer.judge}", None
    if verdict.cited_by and verdict.case:
        rule = verdict.case.finding.rule
        return f"rule:{rule}" if rule else f"cited:{verdict.cited_by.name}", "none"
    if case.is_call:
        return f"score:{','.join(sorted({one.name for one in case.scores}))}", None
    if case.heaviest:
        finding = case.heaviest[0].finding
        return f"rule:{finding.rule}" if finding.rule else finding.key, finding.followed_by
    return case.heaviest_key, None


def _timestamp(moment: datetime | None) -> str | None:
    return moment.isoformat().replace("+00:00", "Z") if moment else None
