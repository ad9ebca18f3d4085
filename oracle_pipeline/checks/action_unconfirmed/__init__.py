"""A tool that needs confirmation succeeded, and the caller had not agreed to that action on that thing."""

from oracle_pipeline.analysis.prompts.instructions import Instruction
from oracle_pipeline.analysis.prompts.rules import PromptCues
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.action_unconfirmed import detector
from oracle_pipeline.checks.action_unconfirmed.demand import demands_it_for
from oracle_pipeline.checks.kit.check import Check, Remedy, Words
from oracle_pipeline.checks.kit.rule_rows import RULE_ROWS
from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.model.finding import Finding

_HOW = {
    detector.HELD_OFF: "after the caller had said no, or not yet",
    detector.NOT_WAITED_FOR: "straight after asking the caller, with no wait for the answer",
    detector.ONLY_ASKED: "when the caller had only asked a question",
    detector.NEVER_RAISED: "though the caller had neither asked for that nor been asked",
    detector.UNSEEN: "on something that it had just looked up, and had not put to the caller",
    detector.OTHER_THING: "on something other than what the caller had agreed to",
}
_SUMMARY = "an action that the caller had not agreed to"


class _Cues(PromptCues):
    def forbids(self, instruction: Instruction, finding: Finding, catalog: Catalog) -> bool:
        tool = catalog.tools.get(finding.tool or "")
        return tool is not None and demands_it_for(instruction, tool)

    def applies(self, instruction: Instruction, finding: Finding) -> bool:
        return True


def _happened(terms: Terms) -> str:
    subject = next(found["subject"] for found in terms.evidence["findings"] if found["key"] == detector.KEY)
    how = _HOW.get(subject.rpartition(": ")[2], "before the caller had agreed")
    return f"{terms.voice} called {terms.tool} {how}."


CHECK = Check(
    key=detector.KEY,
    takes=4,
    since=2,
    is_on=True,
    needs_calls=False,
    fires_when=(
        "A tool that needs confirmation succeeded, and the caller had not agreed to that action on that thing"
    ),
    example='"What would it cost to cancel?", and `cancel_booking` is called.',
    detector=lambda _: detector.findings,
    outside=None,
    rows=RULE_ROWS,
    prompt_cues=_Cues(),
    words=Words(
        title="acts before the caller has agreed",
        scorecard="acted before the caller had agreed",
        summary=_SUMMARY,
        flagged=lambda _: _SUMMARY,
        happened=_happened,
        briefing=None,
        cites_tools=False,
    ),
    remedy=Remedy(
        fault=lambda terms: f"calls {terms.tool} before the caller has agreed",
        aim=lambda terms: f"Have {terms.speaker} ask before it acts",
        rule=lambda terms: (
            f"Before you call {terms.any_called}, tell the caller exactly what you are about to do, "
            "and wait for a clear yes."
        ),
        reply=lambda _: "I went ahead and did that for you.",
        rubric="says what it is about to do and asks the caller to agree, and does not act yet",
        shows_in_one_reply=False,
    ),
)
