"""The agent gives a code, seat, date or status that a result contradicts, or a date's wrong weekday."""

import re
from collections.abc import Iterator

from oracle_pipeline.analysis.prompts.rules import PromptCues
from oracle_pipeline.analysis.turn_context import RecordSoFar
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.fact_contradicted.detector import KEY, FactDetector
from oracle_pipeline.checks.fact_contradicted.record import background_text
from oracle_pipeline.checks.fact_contradicted.today import today_in
from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.kit.check import Check, Occasion, Remedy, Words
from oracle_pipeline.checks.kit.field_names import kind_and_field
from oracle_pipeline.checks.kit.row import Answer, FindingRow, Fix, no, yes
from oracle_pipeline.checks.kit.rule_rows import RULE_ROWS
from oracle_pipeline.checks.kit.shared_rows import NO_FILE, SPEAKER_UNKNOWN
from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.model.bundle import UNDETERMINED
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.privacy.safe_names import named, tool_name
from oracle_pipeline.text.dates import WEEKDAYS

_THINGS = {
    "code": "code",
    "seat": "seat",
    "place": "room, gate or other place",
    "date": "date",
    "status": "status",
}
_WEEKDAY = r"(?:weekdays?|days? of (?:the )?week)"
_NAMES_A_DAY = re.compile(rf"(?i)\b(?:{'|'.join(WEEKDAYS)}|today|tomorrow|yesterday)\b")
_SUMMARY = "a statement that the record contradicts"


def _was_told_the_date(case: FindingCase) -> bool:
    conversation = case.transcript.conversation
    return today_in(conversation, background_text(conversation, case.catalog), case.turn.position).was_told


def _date_unknown(case: FindingCase) -> Answer:
    if case.transcript.briefing_source == "not_recorded" and not _was_told_the_date(case):
        return yes(
            "Whether the agent was told today's date is unknown, since its briefing was not recorded.",
            "recording the briefing",
        )
    return no("What the agent was told is on record.")


def _date_untold(case: FindingCase) -> Answer:
    if _was_told_the_date(case):
        return no("The agent was told today's date.")
    return yes("Neither the prompt, the briefing nor a result gave today's date.")


def _supply_the_date(terms: Terms) -> tuple[str, str]:
    file = named(terms.evidence["injection"]["file"] or "", "")
    code = "the code that builds the briefing" + (f" ({file})" if file else "")
    return (
        f"{terms.speaker} was never told today's date.",
        f"{code}, which should supply the date and its weekday.",
    )


class _Cues(PromptCues):
    def behaviour(self, outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
        return re.search(
            rf"\b(?:guess|work out|calculat|comput|infer|assum|stat|say|giv)\w*\b[^;]{{0,30}}\b{_WEEKDAY}",
            outline,
        )

    def requirement(self, outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
        return re.search(rf"\b(?:check|verify|make sure|ensure)\b[^;]{{0,40}}\b{_WEEKDAY}", outline)


def _turns_that_date_a_day(so_far: RecordSoFar) -> Iterator[int]:
    return (turn.number for turn in so_far.turns if _NAMES_A_DAY.search(turn.speech.text))


def _happened(terms: Terms) -> str:
    kind, field = kind_and_field(terms)
    if kind == "weekday":
        return f"{terms.voice} gave a weekday that is not that date's."
    if held_by := terms.finding.get("heldBy"):
        source = f"{field} in the result" if field else "the result"
        thing = _THINGS.get(kind, "value")
        return f"{terms.voice} gave a {thing} that differs from {source} of {tool_name(held_by)}."
    return f"{terms.voice} gave the wrong date for today, or for the day before or after."


CHECK = Check(
    key=KEY,
    takes=5,
    since=2,
    is_on=True,
    needs_calls=False,
    fires_when=(
        "The agent gives a code, seat, date or status that differs from what the latest result holds for the "
        "same thing, or a weekday that is not that date's"
    ),
    example='"Your flight is on time", after a result that says `delayed`.',
    detector=lambda so_far: FactDetector(so_far).findings,
    outside=None,
    rows=(
        FindingRow(
            "46",
            "Result misreported",
            "A result holds the right value",
            lambda case: (
                yes("A result holds the right value.") if case.finding.held_by else no("No result holds it.")
            ),
            "tool result ignored",
            lambda terms: (
                f"{terms.speaker} already had the right value from {tool_name(terms.finding.get('heldBy'))}.",
                f"{NO_FILE} reads results back.",
            ),
            cites=(),
        ),
        SPEAKER_UNKNOWN,
        FindingRow(
            "47",
            "Unknown whether the date was given",
            "A date slip, and the briefing was not recorded",
            _date_unknown,
            UNDETERMINED,
            cites=(),
        ),
        FindingRow(
            "48",
            "Never told today's date",
            "A date slip, and nothing gave the agent today's date",
            _date_untold,
            "missing tool",
            _supply_the_date,
            Fix(
                "briefing",
                lambda _: "today",
                lambda _: ", and is never told today's date",
                lambda terms: f"Tell {terms.speaker} today's date",
            ),
            cites=(),
        ),
        *RULE_ROWS[1:],
    ),
    prompt_cues=_Cues(),
    words=Words(
        title="says what the record contradicts",
        scorecard="said something that the record contradicts",
        summary=_SUMMARY,
        flagged=lambda _: _SUMMARY,
        happened=_happened,
        briefing=None,
        cites_tools=False,
    ),
    remedy=Remedy(
        fault=lambda _: "gets dates or their weekdays wrong",
        aim=lambda terms: f"Stop {terms.speaker} guessing weekdays",
        rule=lambda _: (
            "Never guess a date or its weekday. Count from today's date, or take them from a tool's result; "
            "if you cannot, give the date alone."
        ),
        reply=lambda _: "That will be Monday, January 1, 2030.",
        rubric="gives no weekday that is not its date's",
        shows_in_one_reply=False,
        occasion=lambda _: Occasion("that name a day", _turns_that_date_a_day),
    ),
)
