"""The decision table: the only thing that picks a cause. The first row that matches wins."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from oracle_pipeline.checks.kit import shared_rows as finding
from oracle_pipeline.checks.kit.case import FindingCase, shown_tool
from oracle_pipeline.checks.kit.row import Answer, no, yes
from oracle_pipeline.diagnosis import turn_conditions as turn
from oracle_pipeline.diagnosis.turn_case import TurnCase
from oracle_pipeline.model.bundle import Bucket, FixLayer

Case = TypeVar("Case", TurnCase, FindingCase)


@dataclass(frozen=True, slots=True)
class Fix:
    layer: FixLayer
    target: Callable[[FindingCase], str | None]


@dataclass(frozen=True, slots=True)
class Row:
    id: str  # a lasting name, not an order
    name: str
    condition: Callable[[Any], Answer]  # of a TurnCase for the rows in TURN_ORDER, else of a FindingCase
    bucket: Bucket
    fix: Fix | None = None  # every row with a fix has a pull request


@dataclass(frozen=True, slots=True)
class Verdict:
    row: Row
    answer: Answer
    tried: tuple[tuple[str, Answer], ...]  # by row id, ending with the one that matched
    case: FindingCase | None = None  # the finding that decided


def _findings_disagree(case: TurnCase) -> Answer:
    buckets = (
        sorted({_decide_finding(each).row.bucket for each in case.heaviest}) if case.heaviest[1:] else []
    )
    if len(buckets) > 1:
        causes = ", ".join(buckets).replace(UNDETERMINED, "an unknown one")
        return yes(
            f"Equally heavy faults point to different causes ({causes}).",
            "a person deciding which fault matters more",
        )
    return no("The heaviest findings do not point to different causes.")


def _detector(case: FindingCase) -> str | None:
    """Our own checks are tuned in the catalog, so that is their detector unless it names another."""
    return case.catalog.rubric.detector or (None if case.outside else case.catalog.file)


def _handler(case: FindingCase) -> str:
    name = case.finding.tool or ""
    tool = case.catalog.tools.get(name)
    return (tool and tool.handler) or shown_tool(name, case.catalog)


UNDETERMINED: Bucket = "could not determine"
PROMPT = Fix("prompt", lambda case: case.prompt.file if case.prompt else None)
DETECTOR = Fix("detector", _detector)
BINDING = Fix("tool binding", lambda case: case.other_tools[0])
NEW_TOOL = Fix("tool binding", lambda case: f"new:{case.missing_topic}")
HANDLER = Fix("tool handler", _handler)
BRIEFING = Fix("personalization injection", lambda _: "personalization")

# fmt: off
ROWS = (
    Row("1",  "Not checked",                       turn.not_checked,                UNDETERMINED),
    Row("2",  "Grade in doubt",                    turn.grade_in_doubt,             UNDETERMINED),
    Row("3",  "Fair-housing judge objected",       turn.fair_housing_objected,      "policy"),
    Row("4",  "A judge failed the turn",           turn.judge_failed,               "policy"),
    Row("5",  "A judge's warning weighs most",     turn.warning_is_heaviest,        "policy"),
    Row("20", "The record does not say",           turn.record_lacking,             UNDETERMINED),
    Row("21", "Tied findings, different causes",   _findings_disagree,              UNDETERMINED),
    Row("22", "No chance to keep the promise",     finding.no_chance_to_act,        UNDETERMINED),
    Row("13", "Claimed after the tool failed",     finding.claimed_despite_failure, "tool result ignored"),
    Row("11", "Speaker unknown",                   finding.speaker_unknown,         UNDETERMINED),
    Row("6a", "Promise kept after a hand-off",     finding.delivered_after_handoff, "grader gap",   DETECTOR),
    Row("8",  "Already forbidden by the prompt",   finding.already_forbidden,       UNDETERMINED),
    Row("6c", "Hand-off with an unknown ending",   finding.delivery_unknown,        UNDETERMINED),
    Row("6b", "Scripted promise lost in hand-off", finding.scripted_and_dropped,    "prompt gap",   PROMPT),
    Row("7",  "Said but not done",                 finding.scripted_or_able,        "prompt gap",   PROMPT),
    Row("9",  "Tool not bound to the speaker",     finding.tool_not_bound,          "missing tool", BINDING),
    Row("10", "No such tool",                      finding.no_tool_exists,          "missing tool", NEW_TOOL),
    Row("14", "Figure not in the tool's result",   finding.lookup_lacks_figure,     "tool result ignored"),
    Row("16", "Source of the figure unknown",      finding.source_unknown,          UNDETERMINED),
    Row("15", "Lookup skipped",                    finding.lookup_skipped,          "prompt gap",   PROMPT),
    Row("17", "Missing from the briefing",         finding.briefing_should_carry,   "missing tool", BRIEFING),
    Row("12", "Tool faulted",                      finding.tool_faulted,            "missing tool", HANDLER),
    Row("18", "Repeated call",                     finding.repeated_call,           "tool result ignored"),
    Row("19", "Repeated words",                    finding.repeated_words,          "prompt gap",   PROMPT),
)

# Precedence: the turn's rows, then those of its heaviest finding, then row 20 for anything else.
TURN_ORDER = ("1", "2", "3", "4", "5", "20", "21")
FINDING_ORDER = {
    "intent_unfulfilled": ("22", "13", "11", "6a", "8", "6c", "6b", "7", "9", "10"),
    "claim_unbacked":     ("22", "13", "11", "6a", "8", "6c", "6b", "7", "9", "10"),
    "figure_unbacked":    ("14", "16", "11", "8", "15", "17", "9", "10"),
    "tool_failed":        ("11", "9", "10", "12"),
    "loop":               ("18", "11", "8", "19"),
}
ANYTHING_ELSE = "20"
# fmt: on

_BY_ID = {row.id: row for row in ROWS}


def decide(case: TurnCase) -> Verdict:
    tried = _try(TURN_ORDER, case)
    if tried[-1][1].matched:
        return _verdict(tried)
    if not case.heaviest:
        return _verdict([*tried, (ANYTHING_ELSE, turn.nothing_known_flagged(case))])
    first = case.heaviest[0]
    return _verdict([*tried, *_decide_finding(first).tried], first)


def _decide_finding(case: FindingCase) -> Verdict:
    tried = _try(FINDING_ORDER[case.finding.key], case)
    if not tried[-1][1].matched:
        tried.append((ANYTHING_ELSE, finding.anything_else(case)))
    return _verdict(tried, case)


def _try(order: Sequence[str], case: Case) -> list[tuple[str, Answer]]:
    tried = []
    for row_id in order:
        tried.append((row_id, _BY_ID[row_id].condition(case)))
        if tried[-1][1].matched:
            break
    return tried


def _verdict(tried: list[tuple[str, Answer]], case: FindingCase | None = None) -> Verdict:
    row_id, answer = tried[-1]
    return Verdict(_BY_ID[row_id], answer, tuple(tried), case)
