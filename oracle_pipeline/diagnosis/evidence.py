"""Builds the bundle: the facts of a turn, the table's verdict on them, and where they came from."""

from collections.abc import Sequence
from datetime import datetime

from oracle_pipeline.catalog.model import Catalog, History
from oracle_pipeline.checks.kit.row import LAYERS
from oracle_pipeline.diagnosis.evidence_parts import evidence_of, grade_detail
from oracle_pipeline.diagnosis.graded_transcript import GradedTranscript
from oracle_pipeline.diagnosis.provenance import provenance_note
from oracle_pipeline.diagnosis.signature import cause_signature
from oracle_pipeline.diagnosis.table import Verdict, decide
from oracle_pipeline.diagnosis.turn_case import TurnCase
from oracle_pipeline.model.bundle import SCHEMA, UNDETERMINED, Bundle, FixLayer
from oracle_pipeline.model.conversation import Conversation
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
) -> Bundle:
    """For any turn, low or not, stored or not. `catalog` is the declared one."""
    if conversation is None:
        case = TurnCase(None, None, rows, catalog or Catalog(), history, started_grade)
        return _bundle(case, conversation_id, turn_key)
    return bundle_from(GradedTranscript(conversation, catalog), rows, turn_key, history, started_grade)


def bundle_from(
    transcript: GradedTranscript,
    rows: Sequence[GradeRow],
    turn_key: str,
    history: History = NO_HISTORY,
    started_grade: int | None = None,
) -> Bundle:
    """The same, for several turns of one conversation: they share the transcript, which is graded once."""
    case = TurnCase(
        transcript, transcript.turn_named(turn_key), rows, transcript.catalog, history, started_grade
    )
    return _bundle(case, transcript.conversation.id, turn_key)


def _bundle(case: TurnCase, conversation_id: str, turn_key: str) -> Bundle:
    verdict = decide(case)
    fix, answer = verdict.row.fix, verdict.answer
    layer: FixLayer = LAYERS[fix.kind] if fix else "none"
    target = fix.target(verdict.case) if fix and verdict.case else None
    evidence = evidence_of(case, verdict)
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
        pr=fix is not None,
        undetermined=(
            f"{answer.fact} What would settle it: {answer.settled_by}."
            if verdict.row.bucket == UNDETERMINED
            else None
        ),
        causeSig=cause_signature(*_what_fired(case, verdict), evidence["speaker"]["slug"], layer, target),
        quotes=list(dict.fromkeys(filter(None, (evidence["responseQuote"], prompt["excerpt"])))),
        evidence=evidence,
        catalogAsOf=case.catalog.commit,
        promptAsOf=case.catalog.commit if prompt["file"] else None,
        nearestCommitAtCall=case.history.commit,
        provenanceNote=provenance_note(prompt, case.catalog),
    )


def _what_fired(case: TurnCase, verdict: Verdict) -> tuple[str | None, str | None]:
    """The signature's check, and what followed it. Each judge and each team rule is a cause of its own."""
    if verdict.answer.judge is not None:
        return f"judge:{verdict.answer.judge}", None
    if case.heaviest:
        finding = case.heaviest[0].finding
        return f"rule:{finding.rule}" if finding.rule else finding.key, finding.followed_by
    return case.heaviest_key, None


def _timestamp(moment: datetime | None) -> str | None:
    return moment.isoformat().replace("+00:00", "Z") if moment else None
