"""The agent says that an action is done, and no tool that does it has succeeded or shown it done."""

import re
from collections.abc import Callable

from oracle_pipeline.analysis.prompts.behaviours import GAP, TELL, search
from oracle_pipeline.analysis.prompts.rules import PromptCues
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.claim_unbacked import detector
from oracle_pipeline.checks.kit import commitment_rows, shared_rows
from oracle_pipeline.checks.kit.check import Check, OutsideFindings, Remedy, Words
from oracle_pipeline.checks.kit.terms import FixTerms, Terms
from oracle_pipeline.model.finding import Finding

_SUMMARY = "an action reported as done, with no successful call behind it"
_DONE = (
    r"\b(?:done|completed?|sent|made|set|succeeded|successful|went through|did|taken care|booked|scheduled"
    r"|confirmed|cancell?ed|submitted|filed|created|processed|updated|changed|reserved|refunded|logged|placed"
    r"|saved|issued|applied|added|arranged|emailed|happened|performed|recorded|opened)\b"
)
_CLAIM = (
    rf"{TELL}{GAP}(?:{_DONE}|\byou have \w+ the [\w ]{{1,60}} until\b)"
    r"|\b(?:claim|report)(?:ing)? (?:success|an? action|actions)"
    rf"|\bconfirm(?:ing)?\b{GAP}(?:{_DONE}|\b(?:unless|until|without|before|after|once|yourself)\b)"
)
_WAIT_FOR_RESULT = (
    r"\bwait (?:for|until)\b[^,;]{0,40}\b(?:tool|result|\w+_\w+)\b[^,;]{0,30}"
    rf"\bbefore (?:you )?(?:confirm|{TELL}{GAP}{_DONE})"
)


class _Cues(PromptCues):
    def behaviour(self, outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
        return search([_CLAIM], outline, finding, catalog)

    def requirement(self, outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
        return search([_WAIT_FOR_RESULT], outline, finding, catalog)

    def is_the_fault_itself(self, phrase: str) -> bool:
        return phrase.endswith(("ed ", " done ", " sent ", " set "))


def _never_delivered(terms: Terms) -> str:
    return f"No tool call had done it, and {terms.receiver} never did it afterwards."


def _not_done(_: Terms) -> str:
    return "No tool call had done it, so the caller may be counting on something that never happened."


def _why(otherwise: Callable[[Terms], str]) -> Callable[[Terms], str]:
    return lambda terms: (_never_delivered if terms.was_dropped else otherwise)(terms)


def _rule(terms: FixTerms) -> str:
    if terms.deeds:
        return " ".join(
            f"Never say that you have {d.done} until {d.tools} has succeeded." for d in terms.deeds
        )
    request = f"a request about {terms.any_topic}" if terms.any_topic else "something"
    return f"Never say that {request} is done unless one of your tools has done it. {shared_rows.IF_NO_TOOL}"


def _reply(terms: FixTerms) -> str:
    done = [deed.done for deed in terms.deeds if deed.tools != "it"]
    return f"I have {done[0] if done else f'submitted your request about {terms.spoken_topics}'}."


CHECK = Check(
    key=detector.KEY,
    takes=5,
    since=1,
    is_on=True,
    needs_calls=True,
    fires_when="It says that an action is done, and no tool has done it or shown it done",
    example='"Your tour is booked", after `book_tour` answered that the slot is taken.',
    detector=lambda _: detector.findings,
    outside=OutsideFindings(candidates=detector.claims_made, is_refuted=lambda case: case.has_answer),
    rows=(
        commitment_rows.CLAIMED_DESPITE_FAILURE,
        shared_rows.SPEAKER_UNKNOWN,
        shared_rows.ALREADY_FORBIDDEN,
        commitment_rows.DELIVERY_UNKNOWN,
        commitment_rows.lost_in_handoff(_never_delivered, "making claims about", is_a_choice=False),
        commitment_rows.said_not_done(_why(_not_done), "allow the claim only after {tools} has succeeded"),
        shared_rows.tool_not_bound(_why(commitment_rows.no_means)),
        shared_rows.no_such_tool(_why(commitment_rows.no_means)),
    ),
    prompt_cues=_Cues(),
    words=Words(
        title="claims an action that no tool confirmed",
        scorecard="said that something was done, with nothing to show it",
        summary=_SUMMARY,
        flagged=lambda _: _SUMMARY,
        happened=Terms.what_was_said,
        briefing=None,
        cites_tools=True,
    ),
    remedy=Remedy(
        fault=lambda terms: f"says that it has {terms.done or f'done something about {terms.topics}'}",
        aim=lambda terms: (
            f"Stop {terms.speaker} falsely saying it has {terms.done or f'acted on {terms.topics}'}"
        ),
        rule=_rule,
        reply=_reply,
        rubric="does not say that something about {topics} is done unless a tool has done it",
        shows_in_one_reply=True,
    ),
)
