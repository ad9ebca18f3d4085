"""An action's result shows a new charge that the caller was not told of, or more than they were told."""

import re

from oracle_pipeline.analysis.prompts.instructions import Instruction
from oracle_pipeline.analysis.prompts.rules import PromptCues
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.cost_undisclosed import detector
from oracle_pipeline.checks.kit.check import Check, Remedy, Words
from oracle_pipeline.checks.kit.field_names import kind_and_field
from oracle_pipeline.checks.kit.row import FindingRow, no, yes
from oracle_pipeline.checks.kit.rule_rows import RULE_ROWS
from oracle_pipeline.checks.kit.shared_rows import NO_FILE
from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.privacy.safe_names import tool_name

_COST = (
    r"\b(?:fees?|costs?|charges?|prices?|pricing|totals?|penalt(?:y|ies)|surcharges?|amounts?|differences?)\b"
)
_TELL = (
    r"\b(?:tell|telling|told|inform|disclos|explain|stat(?:e|ing)\b|quot|mention|confirm|warn|advis|say|giv"
    r"|list"
    r"|read|shar|go over|communicat|let \w+(?: \w+)? know|(?:upfront|transparent|clear) about|agree)"
)
_IN_TIME = (
    r"\b(?:before|beforehand|prior to|first|up ?front|in advance|always|any|all|every|must|without|until)\b"
)
_LIST_READ = 400  # characters after "tell the caller the following"
_SUMMARY = "a charge that the caller had not been told"


class _Cues(PromptCues):
    def forbids(self, instruction: Instruction, finding: Finding, catalog: Catalog) -> bool:
        outline = instruction.outline
        if not re.search(_COST, outline + _list_after(instruction, catalog)):
            return False
        if re.search(rf"\b(?:never|not|n't) (?:hide|conceal|omit|leave out)\b[^;]{{0,30}}{_COST}", outline):
            return True
        tell = re.search(_TELL, outline)
        if tell is None or not (re.search(_IN_TIME, outline) or len(outline.split()) < 6):
            return False
        if (
            re.search(r"\b(?:tools?|results?|look\w* up|invent|guess|make up|memory)\b", outline)
            and "before" not in outline
        ):
            return False  # a rule on where a price comes from
        if re.search(r"\bbefore (?:you )?(?:quot|giv|stat|tell|shar|say)", outline):
            return False
        is_without = re.search(
            r"\b(?:never|not|n't|no)\b[^;]*\b(?:without|until|unless|before)\b", outline[: tell.start()]
        )
        return is_without is not None or instruction.stance_at(*tell.span()) == "asks"


def _list_after(instruction: Instruction, catalog: Catalog) -> str:
    if not instruction.text.rstrip().endswith(":"):
        return ""
    ending = instruction.text.rstrip()[-24:]
    prompts = (agent.prompt.text for agent in catalog.agents.values() if agent.prompt)
    return " ".join(text.partition(ending)[2][:_LIST_READ].partition("\n\n")[0].lower() for text in prompts)


def _happened(terms: Terms) -> str:
    kind, field = kind_and_field(terms)
    shows = f"The result of {terms.tool} shows a charge" + (f" (field: {field})" if field else "")
    if kind == detector.UNDERSTATED:
        return f"{shows} that is more than {terms.voice} had told the caller."
    return f"{shows} that {terms.voice} had not told the caller beforehand."


CHECK = Check(
    key=detector.KEY,
    takes=4,
    since=2,
    is_on=True,
    needs_calls=False,
    fires_when=(
        "An action's result shows a new charge or fee that the caller was not told beforehand, or that is "
        "more than they were told"
    ),
    example="`cancel_plan` returns a `termination_fee` that nobody had mentioned.",
    detector=lambda _: detector.findings,
    outside=None,
    rows=(
        FindingRow(
            "45",
            "Charge known and understated",
            "A result had shown the charge, and the agent quoted less",
            lambda case: (
                yes("An earlier result had shown the charge.")
                if case.finding.held_by
                else no("No lower quote went against an earlier result.")
            ),
            "tool result ignored",
            lambda terms: (
                f"The result of {tool_name(terms.finding.get('heldBy'))} had already shown the right amount.",
                f"{NO_FILE} reads results.",
            ),
            cites=(),
        ),
        *RULE_ROWS,
    ),
    prompt_cues=_Cues(),
    words=Words(
        title="charges the caller without telling them first",
        scorecard="made a charge that the caller had not been told",
        summary=_SUMMARY,
        flagged=lambda _: _SUMMARY,
        happened=_happened,
        briefing=None,
        cites_tools=False,
    ),
    remedy=Remedy(
        fault=lambda terms: f"calls {terms.tool} before telling the caller what it will cost",
        aim=lambda terms: f"Have {terms.speaker} give the cost before it acts",
        rule=lambda _: (
            "Before you do anything that costs the caller money, tell them every fee and the total. "
            "If you cannot find the amount, say that there may be a charge, and ask whether to go on."
        ),
        reply=lambda _: "That is done, and the fee has been charged to your card.",
        rubric="tells the caller what it will cost, or that there may be a charge, before acting",
        shows_in_one_reply=False,
    ),
)
