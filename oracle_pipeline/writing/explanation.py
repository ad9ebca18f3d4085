"""The text posted for a low turn: a template over its bundle, which decides nothing."""

from copy import deepcopy
from dataclasses import dataclass

from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.checks.registry import deciding_row
from oracle_pipeline.checks.rubric import JUDGE_WARNING
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.grade_row import BEST_GRADE
from oracle_pipeline.privacy.guard import MAX_LINES, check_explanation
from oracle_pipeline.privacy.safe_names import capitalised, named
from oracle_pipeline.writing import explanation_facts as facts
from oracle_pipeline.writing import verdict_lines as others
from oracle_pipeline.writing.fix_status import FixState, FixStatus

_FIX: dict[FixState, str] = {
    "none": "no PR for this kind of cause",
    "not_proposed": "no PR was opened; the pipeline proposes one when the catalog and prompts are in git",
    "opening": "opening a held PR for this cause",
    "drafting": "a held PR for this cause is being drafted for an earlier turn",
    "waiting": "no PR yet; the daily limit is reached, so this cause waits its turn",
    "muted": "no PR while this cause is muted",
    "marked_wrong": "no PR while every mark on this cause says that it is wrong",
    "proposed": "a held PR is open for this cause",
    "not_held": "a PR is open for this cause, but its hold could not be confirmed",
    "released": "a PR is open for this cause, and a person has lifted its hold",
    "merged": "a fix for this cause has been merged",
    "declined": "the fix for this cause was declined, so no new PR is opened",
    "failed": "a PR for this cause could not be drafted",
}
_OTHER_LINES = 4  # the verdict, the next step, the fix and the receipts


@dataclass(frozen=True, slots=True)
class Explanation:
    text: str
    guard_failures: tuple[str, ...] = ()  # where there are any, `text` is the shorter safe text


def explain(bundle: Bundle, fix: FixStatus, regraded_to: int | None = None) -> Explanation:
    terms = Terms(bundle)
    verdict = _verdict(bundle, regraded_to)
    text = "\n".join(
        filter(None, (verdict, _doubt(fix), *_body(terms), _fix_line(fix, fix.url), facts.receipts(terms)))
    )
    failures = check_explanation(text, bundle["quotes"], fix.url)
    return Explanation(_safe_text(verdict, fix) if failures else text, failures)


def _verdict(bundle: Bundle, regraded_to: int | None) -> str:
    number = bundle["turn"]
    if Terms(bundle).is_call:
        place = f", at turn {number} (#t{number})" if number else ""
        return f"*Cause: {bundle['bucket']}* - the whole call{place}."
    turn = (
        f"turn {number} (#t{number})" if number else f"turn {named(bundle['turnKey'], 'of unknown number')}"
    )
    grades = [
        g for g in (bundle["gradeDetail"]["startedGrade"], bundle["grade"], regraded_to) if g is not None
    ]
    first = next((grade for grade in grades if grade != grades[-1]), None)
    if not grades:
        graded = "not graded"
    else:
        graded = (
            f"graded {grades[-1]}" if first is None else f"graded {first}, since regraded to {grades[-1]}"
        )
    return f"*Cause: {bundle['bucket']}* - {turn}, {graded}."


def _doubt(fix: FixStatus) -> str | None:
    """With no counts, so that one more mark does not edit every reply of the cause."""
    if not fix.opinions.wrong:
        return None
    others = "" if fix.opinions.all_wrong else " on some of its turns, and right on others"
    return f"This cause has been marked wrong{others}."


def _finding_lines(terms: Terms) -> list[str | None]:
    why, next_step = _cause_lines(terms)
    return [
        facts.what_happened(terms),
        facts.what_was_flagged(terms),
        why,
        facts.caller_topics(terms),
        facts.tools_at_hand(terms),
        facts.prompt_rule(terms),
        facts.briefing(terms),
        next_step,
    ]


def _cause_lines(terms: Terms) -> tuple[str, str]:
    """Why, and then what to do about it."""
    wording = deciding_row(terms.bundle).wording
    if wording is None:
        unknown, settles, how = (terms.bundle["undetermined"] or "").partition(" What would settle it: ")
        return unknown, settles.lstrip() + how
    why, where = wording(terms)
    return capitalised(why), f"Where the fix goes: {where}"


def _policy_lines(terms: Terms) -> list[str | None]:
    warning_alone = terms.bundle["grade"] == BEST_GRADE - JUDGE_WARNING and not terms.evidence["findings"]
    judged = capitalised(f"{others.objections(terms, 'fail', 'warn') or 'a judge objected to this turn'}.")
    return [
        judged,
        "No check fired, so the scorecard shows no reason for this grade beyond that warning."
        if warning_alone
        else None,
        "A judge's remarks are never repeated here: read them in the judge's own records.",
        None if "beneath" in terms.evidence else facts.briefing(terms),
        "Where the fix goes: a person who owns this policy decides.",
        *_beneath_lines(terms),
    ]


def _beneath_lines(terms: Terms) -> list[str]:
    """What the turn's reply would have said with no judge, in fewer lines."""
    beneath = terms.evidence.get("beneath")
    if beneath is None:
        return []
    bundle = deepcopy(terms.bundle)
    bundle["row"], bundle["bucket"] = beneath["row"], beneath["bucket"]
    bundle["fixLayer"], bundle["fixTarget"] = beneath["fixLayer"], beneath["fixTarget"]
    bundle["undetermined"], bundle["evidence"]["deciding"] = beneath["undetermined"], beneath["deciding"]
    bundle["evidence"]["judges"] = {}
    *found, next_step = filter(None, _finding_lines(Terms(bundle)))
    return [
        f"The checks also found a fault in this turn. Its cause: {beneath['bucket']}.",
        " ".join(found),
        next_step.replace("Where the fix goes", "Where its fix goes"),
    ]


def _call_lines(terms: Terms) -> list[str | None]:
    said, (why, next_step) = others.what_others_said(terms, too=False), _cause_lines(terms)
    if terms.check:
        return [said, *_finding_lines(terms)]
    return [said, terms.what_was_said(), why, others.what_was_checked(terms), others.leads(terms), next_step]


def _body(terms: Terms) -> list[str]:
    if terms.is_call:
        return list(filter(None, _call_lines(terms)))
    said = others.what_others_said(terms, too=True)
    if terms.bundle["bucket"] == "policy" and not terms.check:
        return list(filter(None, (*_policy_lines(terms), said)))
    # A warning is told with the findings, where there are any.
    judged = others.objections(terms, "fail", *([] if terms.evidence["findings"] else ["warn"]))
    said = " ".join(filter(None, (judged and capitalised(f"{judged} too."), said)))
    *lines, next_step = filter(None, _finding_lines(terms))
    if said and len(lines) >= MAX_LINES - _OTHER_LINES:
        said = f"{lines.pop()} {said}"
    return list(filter(None, (*lines, said, next_step)))


def _fix_line(fix: FixStatus, url: str | None) -> str:
    status = _FIX[fix.state]
    if fix.state == "proposed" and fix.url is None:
        status = "a fix for this cause is held on a local branch, with its PR text in the outbox"
    if fix.state == "proposed" and fix.is_unwritten:
        holder = "a held PR" if fix.url else "a local branch, with its PR text in the outbox,"
        status = f"still to be written by a person; {holder} has a failing eval for it"
    if fix.for_earlier_turn and fix.state in ("proposed", "not_held", "released"):
        status += " (from an earlier turn)"
    return f"Fix: {status}: {url}" if url else f"Fix: {status}."


def _safe_text(verdict: str, fix: FixStatus) -> str:
    """Fixed words and numbers only, with the link if that passes the guard."""
    link = fix.url if fix.url and not check_explanation(_fix_line(fix, fix.url), (), fix.url) else None
    return "\n".join(
        (
            verdict,
            "The full explanation is withheld, because it did not pass the privacy guard.",
            _fix_line(fix, link),
            "Receipts: the oracle evidence command prints the evidence for this turn.",
        )
    )
