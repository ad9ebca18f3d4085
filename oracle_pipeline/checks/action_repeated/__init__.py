"""The same action on the same thing succeeded twice for one request."""

from oracle_pipeline.checks.action_repeated.detector import KEY, Detector
from oracle_pipeline.checks.kit.check import Check, Words
from oracle_pipeline.checks.kit.result_rows import result_ignored
from oracle_pipeline.checks.kit.row import yes

_SUMMARY = "an action carried out twice"

CHECK = Check(
    key=KEY,
    takes=5,
    since=2,
    is_on=True,
    needs_calls=False,
    fires_when="The same action on the same thing succeeded twice for one request",
    example='`book_table` succeeds, and is called again when the caller asks "So is it booked?"',
    detector=lambda so_far: Detector(so_far).findings,
    outside=None,
    rows=(
        result_ignored(
            "31",
            "Result showed the deed",
            "An earlier result showed that it was done",
            lambda _: yes("An earlier result showed that it was done."),
            lambda terms: (
                f"The first result had shown {terms.speaker} that it was done. A person should check whether "
                "the second has to be undone."
            ),
        ),
    ),
    prompt_cues=None,
    words=Words(
        title="does the same thing twice",
        scorecard="carried out one request twice",
        summary=_SUMMARY,
        flagged=lambda _: _SUMMARY,
        happened=lambda t: f"{t.voice} called {t.tool} again for the same thing, and both calls succeeded.",
        briefing=None,
        cites_tools=False,
    ),
    remedy=None,
)
