"""The text posted for a low turn: a template over its bundle, which decides nothing."""

from dataclasses import dataclass

from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.checks.registry import deciding_row
from oracle_pipeline.checks.rubric import JUDGE_WARNING
from oracle_pipeline.diagnosis.turn_case import is_fair_housing
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.grade_row import BEST_GRADE
from oracle_pipeline.privacy.guard import check_explanation
from oracle_pipeline.privacy.safe_names import capitalised, joined, named
from oracle_pipeline.writing import explanation_facts as facts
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
_LEVELS = {"fail": "failed", "warn": "warned about"}


@dataclass(frozen=True, slots=True)
class Explanation:
    text: str
    guard_failures: tuple[str, ...] = ()  # where there are any, `text` is the shorter safe text


def explain(bundle: Bundle, fix: FixStatus, regraded_to: int | None = None) -> Explanation:
    terms = Terms(bundle)
    verdict = _verdict(bundle, regraded_to)
    body = _policy_lines(terms) if bundle["bucket"] == "policy" and not terms.check else _finding_lines(terms)
    text = "\n".join(
        filter(None, (verdict, _doubt(fix), *body, _fix_line(fix, fix.url), facts.receipts(terms)))
    )
    failures = check_explanation(text, bundle["quotes"], fix.url)
    return Explanation(_safe_text(verdict, fix) if failures else text, failures)


def _verdict(bundle: Bundle, regraded_to: int | None) -> str:
    number = bundle["turn"]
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
    """The judge and its level only: what it objected to is as sensitive as its remarks."""
    judges = sorted(
        terms.evidence["judges"].items(), key=lambda each: (not is_fair_housing(each[0]), each[1])
    )
    verdicts = [
        f"{joined(names)} {verb} this turn"
        for level, verb in _LEVELS.items()
        if (names := [_judge(name) for name, given in judges if given == level])
    ]
    warning_alone = terms.bundle["grade"] == BEST_GRADE - JUDGE_WARNING
    return [
        capitalised(f"{'; '.join(verdicts) or 'a judge objected to this turn'}."),
        "No check fired, so the scorecard shows no reason for this grade beyond that warning."
        if warning_alone
        else None,
        "A judge's remarks are never repeated here: read them in the judge's own records.",
        facts.briefing(terms),
        "Where the fix goes: a person who owns this policy decides.",
    ]


def _judge(name: str) -> str:
    shown = "fair-housing" if is_fair_housing(name) else named(name, "")
    return f"the {shown} judge" if shown else "a judge"


def _fix_line(fix: FixStatus, url: str | None) -> str:
    status = _FIX[fix.state]
    if fix.state == "proposed" and fix.url is None:
        status = "a fix for this cause is held on a local branch, with its PR text in the outbox"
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
