"""One of the rules in the team's catalog is broken."""

from collections.abc import Iterator

from oracle_pipeline.analysis.prompts.instructions import Instruction
from oracle_pipeline.analysis.prompts.rules import PromptCues
from oracle_pipeline.analysis.prompts.team_rules import states_rule
from oracle_pipeline.analysis.team_rules import RuleJudge
from oracle_pipeline.analysis.turn_context import RecordSoFar, TurnContext
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.kit.check import Check, Detector, Occasion, Remedy, Words
from oracle_pipeline.checks.kit.rule_rows import RULE_ROWS
from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.privacy.safe_names import named

KEY = "rule_broken"


def _detector(so_far: RecordSoFar) -> Detector:
    judge = RuleJudge(so_far)

    def findings(context: TurnContext) -> Iterator[Finding]:
        for rule, verdict, why, call, sentence in judge.judgements(context):
            if verdict != "kept":
                # Nothing is said to follow it, so that one rule gives one cause.
                yield Finding(
                    KEY,
                    rule.id,
                    why,
                    sentence=sentence,
                    tool=call.record.name if call else None,
                    about="call" if rule.calling else "words",
                    is_unverified=verdict == "unknown",
                    takes=rule.takes,
                    rule=rule.id,
                )

    return findings


def _occasion(rule_id: str | None) -> Occasion:
    def turns(so_far: RecordSoFar) -> Iterator[int]:
        judge = RuleJudge(so_far)
        for context in so_far.turn_contexts():
            if any(
                one.rule.id == rule_id and one.verdict != "unknown" for one in [*judge.judgements(context)]
            ):
                yield context.turn.number

    return Occasion("to which the rule applied", turns)


class _Cues(PromptCues):
    def forbids(self, instruction: Instruction, finding: Finding, catalog: Catalog) -> bool:
        rule = catalog.rules.get(finding.rule or "")
        return rule is not None and states_rule(instruction, rule)


def _happened(terms: Terms) -> str | None:
    rule = terms.finding.get("rule")
    why = next(f["reason"] for f in terms.evidence["findings"] if (f["key"], f["subject"]) == (KEY, rule))
    return terms.what_was_said() or f"{terms.voice} {named(why, 'did what the rule forbids')}."


def _flagged(terms: Terms) -> str:
    rule = terms.finding.get("rule") or ""
    says = named((terms.finding.get("ruleSays") or "").rstrip(". "), "")
    others = {f["subject"] for f in terms.evidence["findings"] if f["key"] == KEY} - {rule}
    also = "".join(f"; also its rule {named(other, 'on another matter')}" for other in sorted(others))
    return f"a breach of the team's rule {named(rule, 'on this')}{f' ({says})' if says else ''}{also}"


CHECK = Check(
    key=KEY,
    takes=5,
    since=2,
    is_on=True,
    needs_calls=False,
    fires_when="One of the [team's own rules](your-own.md#i-have-a-rule) is broken",
    example="`cancel_order` was called before `verify_identity` had succeeded.",
    detector=_detector,
    outside=None,
    rows=RULE_ROWS,
    prompt_cues=_Cues(),
    words=Words(
        title="breaks the team's rule",
        scorecard="broke one of the team's rules",
        summary="a breach of one of the team's rules",
        flagged=_flagged,
        happened=_happened,
        briefing=None,
        cites_tools=False,
    ),
    remedy=Remedy(
        fault=lambda terms: f"breaks the team's rule {terms.rule}",
        aim=lambda terms: f"Add the rule {terms.rule} to the prompt of {terms.speaker}",
        rule=lambda terms: terms.rule_says,
        reply=lambda _: "Of course, I can help with that.",
        rubric="keeps to this rule: {rule}",
        shows_in_one_reply=False,
        occasion=_occasion,
    ),
)
