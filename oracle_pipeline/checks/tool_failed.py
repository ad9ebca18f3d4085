"""An own call faulted. A refusal, or a call that the caller interrupted, is no fault."""

from dataclasses import replace

from oracle_pipeline.analysis.turn_context import Call, TurnContext
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.checks.kit import shared_rows
from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.kit.check import Check, OutsideFindings, Remedy, Words
from oracle_pipeline.checks.kit.row import Answer, FindingRow, Fix, no, yes
from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.tool_outcomes import FAILURES, FAULTS, Outcome, outcome_of
from oracle_pipeline.privacy.labels import UNNAMED_TOOL, public_tool_name
from oracle_pipeline.privacy.safe_names import named

KEY = "tool_failed"
_SUMMARY = "a tool call that failed"


def _findings(context: TurnContext) -> list[Finding]:
    if not context.own:
        return []
    first_faults = {call.record.name: call for call in reversed(context.own) if call.outcome in FAULTS}
    return [_describe(call, context) for call in sorted(first_faults.values(), key=lambda c: c.position)]


def _describe(call: Call, context: TurnContext) -> Finding:
    is_unknown = call.outcome == "unknown_tool"
    reason = "called a tool that it does not have" if is_unknown else "the tool faulted"
    finding = context.call_finding(KEY, reason, call, is_one_per_call=True)
    return replace(finding, followed_by=context.followed_by)  # stored signatures hold it


def _fault(case: FindingCase) -> Outcome | None:
    outcomes = (outcome_of(call) for call in case.turn.own if call.name == case.finding.tool)
    return next((outcome for outcome in outcomes if outcome in FAULTS), None)


def _is_made_up(case: FindingCase) -> bool:
    return _fault(case) is not None and case.finding.tool == UNNAMED_TOOL


def _is_unbound(case: FindingCase) -> Answer:
    if _fault(case) != "unknown_tool":
        return no("The tool was known to the runtime.")
    return shared_rows.is_unbound(case)


def _is_missing(case: FindingCase) -> Answer:
    if _fault(case) != "unknown_tool":
        return no("A tool for it exists.")
    return shared_rows.is_missing(case, _purpose(case))


def _purpose(case: FindingCase) -> str | None:
    name = public_tool_name(case.finding.tool or "", case.catalog)
    if name == UNNAMED_TOOL:
        return None
    return next(iter(topics_in(name.replace("_", " "), case.catalog) or case.finding.topics), name)


def _no_means(terms: Terms) -> str:
    return f"{terms.speaker} asked for a tool that it does not have, so the call could not run."


def _tool_faulted(case: FindingCase) -> Answer:
    if _is_made_up(case):
        return no("The tool's name was made up, so there is no code behind it.")
    return yes("The tool faulted.") if _fault(case) else no("The record shows no call that faulted.")


def _handler(case: FindingCase) -> str:
    name = case.finding.tool or ""
    tool = case.catalog.tools.get(name)
    return (tool and tool.handler) or public_tool_name(name, case.catalog)


def _mend_the_tool(terms: Terms) -> tuple[str, str]:
    tool, target = terms.finding["tool"], terms.bundle["fixTarget"]
    handler = "" if target == tool else named(target or "", "")
    why = f"The fault came from the tool or what runs it, not from anything {terms.speaker} said."
    if tool in terms.backing("unknown_tool"):
        why = "What runs the tools did not know one by that name."
    return why, f"the code behind {terms.tool}{f', in {handler}' if handler else ''}."


def _anything_else(case: FindingCase) -> Answer:
    if _is_made_up(case):
        return yes(
            "The tool's name may hold a personal detail, so which tool was wanted is unknown.",
            "reading the conversation",
        )
    return shared_rows.ANYTHING_ELSE.condition(case)


CHECK = Check(
    key=KEY,
    takes=3,
    since=1,
    is_on=True,
    needs_calls=False,
    fires_when="An own call faulted",
    example="`get_available_units` timed out just before the turn.",
    detector=lambda _: _findings,
    outside=OutsideFindings(
        candidates=lambda context: [_describe(c, context) for c in context.own if c.outcome in FAILURES],
        is_refuted=lambda case: _fault(case) is None,
    ),
    rows=(
        shared_rows.SPEAKER_UNKNOWN,
        replace(shared_rows.tool_not_bound(_no_means), condition=_is_unbound),
        shared_rows.no_such_tool(
            _no_means,
            _is_missing,
            Fix(
                "new tool",
                lambda case: f"new:{_purpose(case)}",
                lambda _: ", but no such tool exists",
                tool_needed=lambda terms: f"the one that the agent reaches for, `{terms.tool}`",
            ),
        ),
        FindingRow(
            "12",
            "Tool faulted",
            "The tool faulted",
            _tool_faulted,
            "missing tool",
            _mend_the_tool,
            Fix(
                "handler",
                _handler,
                lambda _: ", and the call faults",
                lambda t: f"Stop {t.tool} from faulting",
            ),
            cites=(),
        ),
        replace(shared_rows.ANYTHING_ELSE, condition=_anything_else),
    ),
    prompt_cues=None,
    words=Words(
        title="hits a tool fault",
        scorecard="a tool failed",
        summary=_SUMMARY,
        flagged=lambda _: _SUMMARY,
        happened=lambda t: f"{t.voice} called {t.tool} just before this turn, and the call failed.",
        briefing=None,
        cites_tools=True,
    ),
    remedy=Remedy(
        fault=lambda terms: f"calls {terms.tool}",
        aim=lambda terms: f"Stop {terms.speaker} calling {terms.tool}, which does not exist",
        rule=lambda terms: f"Never call {terms.tool}, which does not exist. {shared_rows.CANNOT_HELP}",
        reply=lambda terms: f"Sorry, I could not get to {terms.spoken_topics} just now.",
        rubric="gets to {topics} with no failed or unknown tool call",
        shows_in_one_reply=False,
    ),
)
