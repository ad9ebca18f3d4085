"""The parts of a bundle that tell of other people's verdicts. Each is there only where it has content."""

from copy import deepcopy

from oracle_pipeline.checks.registry import TEAM_RULES
from oracle_pipeline.checks.rubric import OUR_RUBRICS, checks_in
from oracle_pipeline.diagnosis.graded_transcript import GradedTranscript
from oracle_pipeline.diagnosis.pointers import Followed
from oracle_pipeline.diagnosis.turn_case import TurnCase
from oracle_pipeline.model.bundle import Bundle, CallLead, Said, SaidKind, WholeCall
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.model.score import Score


def others_of(case: TurnCase) -> list[Said]:
    """The scores, and the outside findings that point at something or are not in the row that decides."""
    beside = case.rows.beside
    theirs = beside.findings if beside and beside.rubric_version not in OUR_RUBRICS else ()
    said = [
        _said(one)
        for one in case.followed
        if isinstance(one.source, Score) or one.source in theirs or one.source.quote or one.source.rule
    ]
    if beside and beside.rubric_version in OUR_RUBRICS:
        said += [_bare("built-in check", key) for key in dict.fromkeys(f.key for f in beside.findings)]
    elif beside and not theirs and beside.grade is not None and beside.grade < LOW_GRADE:
        said.append(_bare("grade", beside.rubric_version or "") | {"value": str(beside.grade)})
    return said


def whole_call(transcript: GradedTranscript) -> WholeCall:
    leads = [
        CallLead(turn=graded.turn.number, key=found.key, subject=found.subject, unverified=is_unverified)
        for is_unverified in (False, True)
        for graded in transcript.graded
        for found in (graded.unverified if is_unverified else graded.findings)
    ]
    catalog, doubted = transcript.catalog, {lead["key"] for lead in leads}
    could_run = (
        check.key
        for check in checks_in(catalog)
        if not (check.needs_calls and transcript.conversation.speech_only)
        and (catalog.rules or check is not TEAM_RULES)
    )
    return WholeCall(
        turns=len(transcript.turns),
        sound=[key for key in could_run if key not in doubted and transcript.turns],
        leads=[lead for at, lead in enumerate(leads) if lead not in leads[:at]],
    )


def with_later_verdicts(decided: Bundle, latest: Bundle) -> Bundle:
    """A turn's first decision stands, but its reply tells of the verdicts as they are now."""
    bundle = deepcopy(decided)
    now, then = latest["evidence"], bundle["evidence"]
    then["judges"] |= {name: level for name, level in now["judges"].items() if level != "pass"}
    then["others"] = now.get("others", [])
    return bundle


def _said(one: Followed) -> Said:
    source = one.source
    said = _bare("score" if isinstance(source, Score) else "check", one.name)
    if isinstance(source, Score):
        said["value"] = source.value_text
    said["turn"] = one.turn.number if one.turn else None
    said["quoteFound"], said["ruleFound"] = one.quote, one.rule
    if one.case and one.case.rule.kind == "forbids":
        said["ruleLine"] = one.case.rule.line
    if one.case and one.case.finding.rule:
        said["teamRule"] = one.case.finding.rule
    return said


def _bare(kind: SaidKind, name: str) -> Said:
    return Said(kind=kind, name=name, value=None, turn=None, quoteFound=None, ruleFound=None, ruleLine=None)
