"""An own call faulted. A refusal, or a call that the caller interrupted, is no fault."""

from oracle_pipeline.analysis.turn_context import Call, TurnContext
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.tool_outcomes import FAULTS

KEY = "tool_failed"


def findings(context: TurnContext) -> list[Finding]:
    first_faults = {call.record.name: call for call in reversed(context.own) if call.outcome in FAULTS}
    return [describe(call, context) for call in sorted(first_faults.values(), key=lambda call: call.position)]


def describe(call: Call, context: TurnContext) -> Finding:
    name = call.record.name
    tool = context.catalog.tools.get(name)
    return Finding(
        KEY,
        subject=name,
        reason="called a tool that it does not have"
        if call.outcome == "unknown_tool"
        else "the tool faulted",
        followed_by=context.followed_by,
        topics=tool.topics if tool else (),
        tool=name,
        about="call",
        able=(name,) if tool else (),
    )
