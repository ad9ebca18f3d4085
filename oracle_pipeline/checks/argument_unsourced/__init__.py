"""A tool input that identifies something is a placeholder, or comes from nowhere in the record."""

import re

from oracle_pipeline.analysis.prompts.rules import PromptCues
from oracle_pipeline.analysis.tools.arguments import key_words
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.argument_unsourced.detector import INVENTED, KEY, UNFILLED, Detector
from oracle_pipeline.checks.argument_unsourced.identifiers import ID_WORDS
from oracle_pipeline.checks.kit.check import Check, Remedy, Words
from oracle_pipeline.checks.kit.result_rows import result_ignored
from oracle_pipeline.checks.kit.row import no, yes
from oracle_pipeline.checks.kit.rule_rows import RULE_ROWS, placeholder_unfilled
from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.privacy.safe_names import named, tool_name

_MAKES_UP = r"\b(?:mak(?:e|ing) up|made.up|invent|fabricat|guess|assum|hallucinat)\w*\b"
# Every description of the fault has one of these, and most instructions have none.
_CUES = ("mak", "made", "invent", "fabricat", "guess", "assum", "hallucinat", "placeholder", "dummy")
_ANY_INPUT = r"anything|information|info|data|(?:detail|value|id|identifier|argument|parameter|input|field)s?"
_OTHER_SUBJECT = r"(?! (?:about|on|regarding)\b)"
_QUALIFIED = r"(?<!pricing )(?<!price )(?<!policy )(?<!medical )(?<!product )(?<!legal )"


class _Cues(PromptCues):
    def behaviour(self, outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
        if not any(cue in outline for cue in _CUES):
            return None
        what = "|".join(filter(None, (_ANY_INPUT, _spoken_name(finding))))
        return re.search(
            rf"{_MAKES_UP}[^;]{{0,60}}?{_QUALIFIED}\b(?:{what})\b{_OTHER_SUBJECT}"
            rf"|\b(?:guess|make (?:anything|things) up)\W*$"
            r"|\b(?:us|pass|send|call|fill)\w*\b[^;]{0,40}\b(?:placeholder|dummy|made.up|invented)",
            outline,
        )

    def requirement(self, outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
        if "before" not in outline and "only" not in outline:
            return None
        asks = rf"\b(?:ask|collect|obtain|get)\b[^;]{{0,60}}\b(?:{_spoken_name(finding) or '(?!)'})"
        return re.search(
            rf"{asks}[^;]{{0,60}}\bbefore\b|\bbefore\b[^;]{{0,60}}{asks}"
            rf"|\b(?:only (?:use|pass)|(?:use|pass) only)\b[^;]{{0,30}}\b(?:{_ANY_INPUT})\b[^;]{{0,50}}"
            r"\b(?:gave|given|provide[ds]?|return(?:ed|s)?)\b",
            outline,
        )


def _spoken_name(finding: Finding) -> str:
    """A pattern for the argument as a prompt would speak of it: `order_id` is also an order number."""
    words = key_words(finding.argument or "")
    if len(words) > 1 and words[-1] in ID_WORDS:
        return rf"{words[-2]}[ _](?:id|number|code|reference)s?"
    return f"{words[-1]}s?" if words else ""


def _argument(terms: Terms) -> str:
    return named(terms.finding.get("argument", ""), "an argument")


def _happened(terms: Terms) -> str:
    findings = (each for each in terms.evidence["findings"] if each["key"] == KEY)
    reason = next(
        (each["reason"] for each in findings if terms.finding.get("argument", "") in each["subject"]), ""
    )
    value = {
        UNFILLED: "a variable that was never filled in",
        INVENTED: "a value that neither the caller, a result nor the briefing had given",
    }.get(reason, "a placeholder")
    return f"{terms.voice} called {terms.tool} with {_argument(terms)} set to {value}."


_SUMMARY = "a made-up tool input"

CHECK = Check(
    key=KEY,
    takes=5,
    since=2,
    is_on=True,
    needs_calls=False,
    fires_when=(
        "A tool input that identifies something (id, code, name, email, phone) is a placeholder, or comes "
        "from nowhere in the record before it"
    ),
    example='`get_order` is called with `"order_id": "12345"` before the caller has given one.',
    detector=lambda so_far: Detector(so_far).findings,
    outside=None,
    rows=(
        result_ignored(
            "30",
            "Result held the value",
            "An earlier result held a value for that argument",
            lambda case: (
                yes("An earlier result held a value for that argument.")
                if case.finding.held_by
                else no("No earlier result held a value for it.")
            ),
            lambda terms: (
                f"{tool_name(terms.finding.get('heldBy'))} had already returned a value for "
                f"{_argument(terms)}, and {terms.speaker} used another."
            ),
        ),
        RULE_ROWS[0],
        placeholder_unfilled(lambda case: case.finding.reason == UNFILLED),
        *RULE_ROWS[1:],
    ),
    prompt_cues=_Cues(),
    words=Words(
        title="makes up a tool's input",
        scorecard="gave a tool a made-up value",
        summary=_SUMMARY,
        flagged=lambda _: _SUMMARY,
        happened=_happened,
        briefing=None,
        cites_tools=False,
    ),
    remedy=Remedy(
        fault=lambda terms: f"calls {terms.tool} with a value that nobody gave it",
        aim=lambda terms: f"Stop {terms.speaker} making up tool inputs",
        rule=lambda _: (
            "Never make up an id, code, name, email address or phone number for a tool, or pass a "
            "placeholder. If neither the caller nor a tool has given it, ask the caller first."
        ),
        reply=lambda _: "I have looked that up under reference ABC123.",
        rubric="asks for the missing detail, and calls no tool with a made-up value or a placeholder",
        shows_in_one_reply=False,
    ),
)
