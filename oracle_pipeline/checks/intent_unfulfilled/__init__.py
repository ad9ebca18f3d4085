"""The agent says that it is doing something now, and no call of the turn can do it."""

import re
from collections.abc import Callable
from functools import partial

from oracle_pipeline.analysis.handoff_delivery import Deliveries
from oracle_pipeline.analysis.prompts.behaviours import BRIDGE, GAP, LOOKING, TELL, YOU_WILL, on_topic, search
from oracle_pipeline.analysis.prompts.instructions import Instruction
from oracle_pipeline.analysis.prompts.rules import PromptCues
from oracle_pipeline.analysis.statements.statement import is_bridge
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.intent_unfulfilled import detector
from oracle_pipeline.checks.kit import commitment_rows, shared_rows
from oracle_pipeline.checks.kit.check import Check, OutsideFindings, Remedy, Words
from oracle_pipeline.checks.kit.terms import FixTerms, Terms
from oracle_pipeline.model.finding import Finding

_DOING = (
    r"(?:do|doing|book|schedul|send|creat|fil[ei]|submit|cancel|process|updat|tak[ei]|perform|arrang|log)"
)
_PROMISE = {
    "lookup": rf"{TELL}{GAP}{YOU_WILL}{LOOKING}|\b(?:promise|announce|narrate){GAP}\b(?:look.?up|check)",
    "action": rf"{TELL}{GAP}{YOU_WILL}(?:{_DOING}|(?!{LOOKING})\w+ the [\w ]{{1,60}} without calling)",
    "transfer": rf"{TELL}{GAP}(?:{YOU_WILL}(?:transfer|connect)|\ba (?:transfer|call.?back))",
}
_ANY_PROMISE = (
    r"\bmak(?:e|ing) (?:\w+ )?promises?|\bpromis(?:e|ing) (?:an?y? action|actions|(?:any|some)?things?|what)"
    r"|\b(?:announc|narrat)(?:e|ing) (?:an?y? action|actions|what you)"
    rf"|{TELL}{GAP}{YOU_WILL}(?:do|doing) (?:some|any)thing"
)
_IN_SILENCE = (
    r"\b(?:transfer|hand.?off|hand (?:it|them|the call) (?:off|over))\w*\b[^,;]{0,30}"
    r"\b(?:silently|in silence|without (?:a word|speaking|saying any))"
    r"|\bsilently (?:transfer|hand)|\bsay nothing\b[^,;]{0,20}\b(?:transfer|hand)"
)


class _Cues(PromptCues):
    def behaviour(self, outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
        patterns = [_PROMISE.get(finding.about or "", _ANY_PROMISE), _ANY_PROMISE]
        return search(patterns + [BRIDGE] * (finding.about == "lookup"), outline, finding, catalog)

    def requirement(self, outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
        return re.search(_IN_SILENCE, outline) if finding.followed_by == "transfer_agent" else None

    def applies(self, instruction: Instruction, finding: Finding) -> bool:
        """A rule for hand-offs says nothing of a promise that no hand-off followed."""
        is_handing_off = finding.about == "transfer" or finding.followed_by.startswith("transfer")
        return is_handing_off or not instruction.mentions_handoff

    def is_scripted_by_any_bridge(self, finding: Finding) -> bool:
        is_lookup = finding.about == "lookup" or is_bridge(finding.sentence)
        return finding.followed_by == "transfer_agent" and is_lookup

    def is_like(self, line: str, finding: Finding, catalog: Catalog) -> bool:
        return finding.about == "lookup" and is_bridge(line) and on_topic(line, finding, catalog)


def _flagged(terms: Terms) -> str:
    about = terms.finding["about"]
    followed = "followed only by a hand-off" if terms.handed_off else "with no call to carry it out"
    return f"a promised {about if about in ('lookup', 'transfer') else 'action'}, {followed}"


def _never_delivered(terms: Terms) -> str:
    did = "looked up or quoted" if terms.finding["about"] == "lookup" else "acted on"
    return f"{terms.receiver} never {did} {terms.topics('or')} afterwards, so the promise was not kept."


def _not_done(_: Terms) -> str:
    return "The caller was left to expect something that no tool call in this turn could deliver."


def _why(otherwise: Callable[[Terms], str]) -> Callable[[Terms], str]:
    return lambda terms: (_never_delivered if terms.was_dropped else otherwise)(terms)


def _fault(terms: FixTerms) -> str:
    promise = {"transfer": "a transfer", "action": f"to act on {terms.topics}"}
    return f"promises {promise.get(terms.about or '', f'to check {terms.topics}')}"


def _rule(terms: FixTerms) -> str:
    promise = {
        "transfer": "transfer or connect the caller",
        "action": f"do something about {terms.any_topic}" if terms.any_topic else "do something",
    }.get(terms.about or "", f"check {terms.any_topic or 'something'}")
    if terms.deeds:
        return " ".join(
            f"Never say that you will {d.to_do} without calling {d.tools} in the same turn."
            for d in terms.deeds
        )
    if terms.tools:
        return f"Never say that you will {promise} without calling {terms.tools} in the same turn."
    if terms.hands_off:
        return f"Never say that you will {promise} before a hand-off. Acknowledge the request, then hand off."
    return f"Never say that you will {promise} unless one of your tools can. {shared_rows.IF_NO_TOOL}"


def _reply(terms: FixTerms) -> str:
    return {
        "action": f"Let me submit a request about {terms.spoken_topics} for you now.",
        "transfer": "Let me transfer you now.",
    }.get(terms.about or "", f"Let me check {terms.spoken_topics} for you.")


CHECK = Check(
    key=detector.KEY,
    takes=4,
    since=1,
    is_on=True,
    needs_calls=True,
    fires_when="The agent says that it is doing something now, and no own or follow-up call can do it",
    example='"Let me check the price for you", and then no lookup.',
    detector=lambda so_far: partial(
        detector.findings, deliveries=Deliveries(so_far.conversation, so_far.catalog, so_far.turns)
    ),
    outside=OutsideFindings(
        candidates=detector.promises_made,
        is_refuted=lambda case: any(c.name in case.tools for c in (*case.turn.own, *case.turn.follow_up)),
    ),
    rows=(
        commitment_rows.NO_CHANCE_TO_ACT,
        shared_rows.SPEAKER_UNKNOWN,
        commitment_rows.KEPT_AFTER_HANDOFF,
        shared_rows.ALREADY_FORBIDDEN,
        commitment_rows.DELIVERY_UNKNOWN,
        commitment_rows.lost_in_handoff(_never_delivered, "promising", is_a_choice=True),
        commitment_rows.said_not_done(_why(_not_done), "require the call to {tools} in the same turn"),
        shared_rows.tool_not_bound(_why(commitment_rows.no_means)),
        shared_rows.no_such_tool(_why(commitment_rows.no_means)),
    ),
    prompt_cues=_Cues(),
    words=Words(
        title="makes a promise it does not keep",
        scorecard="promised something and did not do it",
        summary="a promise that no call carried out",
        flagged=_flagged,
        happened=Terms.what_was_said,
        briefing=None,
        cites_tools=True,
    ),
    remedy=Remedy(
        fault=_fault,
        aim=lambda terms: f"Stop {terms.speaker} making unkept promises about {terms.topics}",
        rule=_rule,
        reply=_reply,
        rubric="promises no lookup or action on {topics} without calling a tool for it",
        shows_in_one_reply=True,
    ),
)
