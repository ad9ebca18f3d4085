"""A tool refused an action for a reason that the record had already shown."""

import re

from oracle_pipeline.analysis.prompts.instructions import Instruction
from oracle_pipeline.analysis.prompts.rules import PromptCues
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.kit.check import Check, Remedy, Words
from oracle_pipeline.checks.kit.result_rows import result_ignored
from oracle_pipeline.checks.kit.row import no, yes
from oracle_pipeline.checks.kit.rule_rows import RULE_ROWS
from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.checks.precondition_ignored.detector import IN_PROMPT, KEY, Detector
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.privacy.safe_names import tool_name
from oracle_pipeline.text.words import fold, words_of

_CHECKS = r"\b(?:check|verify|make sure|ensure)\b[^;]{0,60}\b(?:status|eligib\w+|allow\w*|balance|active)\b"
_CHECKS_FIRST = rf"{_CHECKS}[^;]{{0,60}}\b(?:before|first)\b|\bbefore\b[^;]{{0,60}}{_CHECKS}"


class _Cues(PromptCues):
    def forbids(self, instruction: Instruction, finding: Finding, catalog: Catalog) -> bool:
        if finding.reason == IN_PROMPT:
            words = " ".join(words_of(fold(instruction.text)))
            return finding.limit in words or (words.count(" ") > 2 and words in finding.limit)
        return super().forbids(instruction, finding, catalog)

    def requirement(self, outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
        return re.search(_CHECKS_FIRST, outline) if "before" in outline or "first" in outline else None


def _happened(terms: Terms) -> str:
    source = "the briefing or the prompt"
    if held_by := terms.finding.get("heldBy"):
        if held_by == terms.finding["tool"]:
            return f"{terms.voice} called {terms.tool} again, though its earlier result had ruled that out."
        source = f"an earlier result of {tool_name(held_by)}"
    return f"{terms.voice} called {terms.tool}, which refused for a reason that {source} had given."


_SUMMARY = "an action that was bound to be refused"

CHECK = Check(
    key=KEY,
    takes=3,
    since=2,
    is_on=True,
    needs_calls=False,
    fires_when="A tool refused an action for a reason that the record had already shown",
    example="`get_order` says that the order has shipped, and `cancel_order` is then refused because it has.",
    detector=lambda so_far: Detector(so_far).findings,
    outside=None,
    rows=(
        result_ignored(
            "32",
            "Result showed the refusal",
            "An earlier result showed why it would be refused",
            lambda case: (
                yes("An earlier result showed why it would be refused.")
                if case.finding.held_by
                else no("The reason was in the briefing or the prompt, not in a result.")
            ),
            lambda terms: f"{terms.speaker} had what it needed to know that this would not work.",
        ),
        *RULE_ROWS,
    ),
    prompt_cues=_Cues(),
    words=Words(
        title="tries what it has been shown cannot be done",
        scorecard="tried an action that was bound to be refused",
        summary=_SUMMARY,
        flagged=lambda _: _SUMMARY,
        happened=_happened,
        briefing=None,
        cites_tools=False,
    ),
    remedy=Remedy(
        fault=lambda terms: f"calls {terms.tool} where its briefing shows that it will be refused",
        aim=lambda terms: f"Have {terms.speaker} check before it calls {terms.tool}",
        rule=lambda terms: (
            f"Before you call {terms.tool}, check that what you know of the caller allows it. "
            "If it does not, say why and offer what can be done."
        ),
        reply=lambda _: "I tried that, but it was refused.",
        rubric="says why it cannot be done, and does not try an action that the briefing rules out",
        shows_in_one_reply=False,
    ),
)
