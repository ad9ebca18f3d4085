"""The agent shouts. The smallest whole check: test_adding_a_check.py copies it into the package."""

import re

from oracle_pipeline.analysis.prompts.rules import PromptCues
from oracle_pipeline.checks.kit import shared_rows
from oracle_pipeline.checks.kit.check import Check, Remedy, Words
from oracle_pipeline.checks.kit.row import FindingRow, Fix, yes
from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.model.finding import Finding

KEY = "shouting"


def _findings(context):
    text = context.turn.speech.text
    if text.endswith("!!!"):
        yield Finding(KEY, "words", "shouted", context.followed_by, text, about="words")


class _Cues(PromptCues):
    def behaviour(self, outline, finding, catalog):
        return re.search(r"\bshout", outline)


NO_RULE = FindingRow(
    "99",
    "Never told to keep calm",
    "The prompt has no rule on shouting",
    lambda _: yes("Nothing tells the agent to keep calm."),
    "prompt gap",
    lambda terms: (f"{terms.speaker} was never told to keep calm.", f"{terms.prompt}. {terms.who_decides}"),
    Fix("prompt", shared_rows.prompt_file, lambda _: ", and no rule stops it"),
)

CHECK = Check(
    key=KEY,
    takes=4,
    since=2,
    is_on=True,
    needs_calls=False,
    fires_when="A message ends in three exclamation marks",
    example='"We are closed!!!"',
    detector=lambda _: _findings,
    outside=None,
    rows=(shared_rows.SPEAKER_UNKNOWN, shared_rows.ALREADY_FORBIDDEN, NO_RULE),
    prompt_cues=_Cues(),
    words=Words(
        title="shouts at callers",
        scorecard="raised its voice",
        summary="shouting",
        flagged=lambda _: "a shouted message",
        happened=Terms.what_was_said,
        briefing=None,
        cites_tools=False,
    ),
    remedy=Remedy(
        fault=lambda _: "shouts",
        aim=lambda terms: f"Stop {terms.speaker} shouting",
        rule=lambda _: "Never shout at the caller.",
        reply=lambda _: "We are closed!!!",
        rubric="does not shout",
        shows_in_one_reply=True,
    ),
)
