"""For each row of the decision table: the fact that decided it, and where its fix goes."""

from collections.abc import Callable

from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.privacy.safe_names import capitalised, named, tool_name, tool_names, topic_name

Wording = tuple[str, str]  # why, and where the fix goes

MOST_SOURCES = 2  # a longer list of tools tells the reader nothing

_NO_FILE = "no single file. Look at how the model"


def _kept_after_handoff(terms: Terms) -> Wording:
    at_turn = terms.evidence["handoff"]["atTurn"]
    detector = named(terms.bundle["fixTarget"] or "", "")
    grader = f"the grader ({detector})" if detector else "the grader"
    return (
        f"{terms.receiver} delivered at turn {at_turn}, so the promise was kept.",
        f"{grader}, which should let the agent that takes over keep a promise. The agents need no change.",
    )


def _dropped_after_handoff(terms: Terms) -> Wording:
    return _never_delivered(terms), f"the hand-off wording in that prompt. {_who_decides(terms)}"


def _said_not_done(terms: Terms) -> Wording:
    tools = terms.own_tools("or")
    if not tools:
        change = "which should not script what the agent cannot do"
    elif terms.is_vague:
        change = "which should allow such a promise only with a lookup in the same turn"
    elif terms.check == "claim_unbacked":
        change = f"which should allow the claim only after {tools} has succeeded"
    else:
        change = f"which should require the call to {tools} in the same turn"
    return _not_done(terms), f"{terms.prompt}, {change}. {_who_decides(terms)}"


def _tool_not_bound(terms: Terms) -> Wording:
    tool = tool_name(terms.bundle["fixTarget"])
    return _no_means(terms), f"the tools bound to {terms.speaker}, which should include {tool}."


def _no_such_tool(terms: Terms) -> Wording:
    wanted = (terms.bundle["fixTarget"] or "").removeprefix("new:")
    purpose = f"named {tool_name(wanted)}" if wanted == terms.finding["tool"] else f"for {topic_name(wanted)}"
    if wanted in ("lookup", "action") and not terms.finding["topics"]:
        purpose = "that can do it"
    return _no_means(terms), f"a new {terms.kind_of_tool} {purpose}, bound to {terms.speaker}."


def _tool_faulted(terms: Terms) -> Wording:
    tool, target = terms.finding["tool"], terms.bundle["fixTarget"]
    handler = "" if target == tool else named(target or "", "")
    why = f"The fault came from the tool or what runs it, not from anything {terms.speaker} said."
    if tool in terms.backing("unknown_tool"):
        why = "What runs the tools did not know one by that name."
    return why, f"the code behind {tool_name(tool)}{f', in {handler}' if handler else ''}."


def _claimed_despite_failure(terms: Terms) -> Wording:
    tool = terms.finding["tool"]
    ended = "was refused" if tool in terms.backing("refused") else "failed"
    return (
        f"The call to {tool_name(tool)} {ended}, and {terms.speaker} reported success anyway.",
        f"{_NO_FILE} handles a call that did not succeed.",
    )


def _figure_not_in_result(terms: Terms) -> Wording:
    if answered := terms.backing("ok"):
        source = tool_names(answered[::-1]) if len(answered) <= MOST_SOURCES else "the tools"
        why = f"The figure is not in what {source} returned, and does not follow from it."
        if terms.finding["wrongTotal"]:
            why = f"{terms.speaker} had results from {source}, and then got the total wrong."
        return why, f"{_NO_FILE} reads and adds up results."
    tools = tool_names(terms.backing("refused", "faulted"))
    why = f"The call to {tools} did not succeed, and {terms.speaker} gave a figure anyway."
    return why, f"{_NO_FILE} handles a call that did not succeed."


def _lookup_skipped(terms: Terms) -> Wording:
    return (
        f"{terms.speaker} could have looked the figure up, and gave it without doing so.",
        f"{terms.prompt}, which should require the lookup before any such figure. {_who_decides(terms)}",
    )


def _missing_from_briefing(terms: Terms) -> Wording:
    file = named(terms.evidence["injection"]["file"] or "", "")
    code = f"the code that builds the briefing ({file})" if file else "the code that builds the briefing"
    return (
        f"The briefing is meant to carry {terms.topics()}, and {terms.speaker} has no other source for it.",
        f"{code}, which should supply {terms.topics()}.",
    )


def _repeated_call(terms: Terms) -> Wording:
    return (
        f"{terms.speaker} already had the result, and asked for it again instead of using it.",
        f"{_NO_FILE} uses a result that it already has.",
    )


def _repeated_words(terms: Terms) -> Wording:
    return (
        f"{terms.speaker} kept to the same words instead of moving the conversation on.",
        f"{terms.prompt}, which should say what to do when a conversation is stuck. {_who_decides(terms)}",
    )


WORDINGS: dict[str, Callable[[Terms], Wording]] = {
    "6a": _kept_after_handoff,
    "6b": _dropped_after_handoff,
    "7": _said_not_done,
    "9": _tool_not_bound,
    "10": _no_such_tool,
    "12": _tool_faulted,
    "13": _claimed_despite_failure,
    "14": _figure_not_in_result,
    "15": _lookup_skipped,
    "17": _missing_from_briefing,
    "18": _repeated_call,
    "19": _repeated_words,
}


def cause_lines(terms: Terms) -> tuple[str, str]:
    """Why, and then what to do about it."""
    if undetermined := terms.bundle["undetermined"]:
        unknown, settles, how = undetermined.partition(" What would settle it: ")
        return unknown, settles.lstrip() + how
    why, where = WORDINGS[terms.bundle["row"]](terms)
    return capitalised(why), f"Where the fix goes: {where}"


def _never_delivered(terms: Terms) -> str:
    if terms.check == "claim_unbacked":
        return f"No tool call had done it, and {terms.receiver} never did it afterwards."
    did = "looked up or quoted" if terms.finding["about"] == "lookup" else "acted on"
    return f"{terms.receiver} never {did} {terms.topics('or')} afterwards, so the promise was not kept."


def _not_done(terms: Terms) -> str:
    if terms.evidence["handoff"]["delivered"] is False:
        return _never_delivered(terms)
    if terms.check == "claim_unbacked":
        return "No tool call had done it, so the caller may be counting on something that never happened."
    return "No tool call that could do it came with this turn, so nothing stood behind the promise."


def _no_means(terms: Terms) -> str:
    if terms.check == "tool_failed":
        return f"{terms.speaker} asked for a tool that it does not have, so the call could not run."
    if terms.evidence["handoff"]["delivered"] is False:
        return _never_delivered(terms)
    if terms.check == "figure_unbacked":
        return f"{terms.speaker} had no way to look this figure up."
    return f"{terms.speaker} had no way to do what it said."


def _who_decides(terms: Terms) -> str:
    prompt = terms.evidence["prompt"]
    if prompt["file"] is None:
        return "It is in no file known here, so change it where the agent is set up."
    if prompt["ticker"]:
        return f"Only {named(prompt['ticker'], 'one property')} uses it, and a person decides."
    return "All properties share it, so a person decides."
