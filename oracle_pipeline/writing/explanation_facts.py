"""The lines of an explanation that report the record. Each is None where it has nothing to say."""

from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.checks.rubric import DEDUCTIONS, RUBRIC_VERSION
from oracle_pipeline.diagnosis.provenance import rule_history
from oracle_pipeline.model.bundle import FindingFacts
from oracle_pipeline.privacy.safe_names import (
    capitalised,
    joined,
    named,
    tool_name,
    tool_names,
    topic_name,
)

SHORT_COMMIT = 7

_FLAGGED = {
    "intent_unfulfilled": "a promise that no call carried out",
    "claim_unbacked": "an action reported as done, with no successful call behind it",
    "figure_unbacked": "a figure that nothing in the record supports",
    "tool_failed": "a tool call that failed",
    "loop": "needless repetition",
}
_FOLLOWED_BY = {
    "transfer_agent": "followed only by a hand-off",
    "transfer_number": "followed only by a transfer to a person",
    "none": "with no call to carry it out",
}


def what_happened(terms: Terms) -> str | None:
    evidence, tool = terms.evidence, tool_name(terms.finding["tool"])
    if terms.check == "tool_failed":
        return capitalised(f"{terms.voice} called {tool} just before this turn, and the call failed.")
    if terms.check == "loop" and terms.finding["about"] == "call":
        return capitalised(f"{terms.voice} called {tool} again with the same input.")
    handed_off = evidence["handoff"]["receiver"] or terms.bundle["row"] == "6c"
    then = f" and then handed the {terms.medium} to {terms.receiver}." if handed_off else ""
    if quote := evidence["responseQuote"]:
        stop = "" if quote.endswith((".", "!", "?")) else "."
        return capitalised(f'{terms.voice} said "{quote}"{then or stop}')
    if withheld := evidence["responseQuoteWithheld"]:
        if then:
            return capitalised(f"{terms.voice} spoke{then} The sentence is withheld because {withheld}.")
        about = f" about {terms.topics()}" if terms.finding["topics"] else ""
        return f"What {terms.voice} said{about} is withheld because {withheld}."
    return None


def what_was_flagged(terms: Terms) -> str | None:
    findings = terms.evidence["findings"]
    if not findings:
        return None
    ordered = sorted(
        findings, key=lambda finding: (finding["key"] != terms.check, -DEDUCTIONS.get(finding["key"], 0))
    )
    faults = list(dict.fromkeys(_flagged(finding, terms) for finding in ordered))
    faults += ["a judge's warning"] if "warn" in terms.evidence["judges"].values() else []
    return f"What the grader flagged: {'; also '.join(faults)}."


def _flagged(finding: FindingFacts, terms: Terms) -> str:
    key, about = finding["key"], terms.finding["about"]
    if key != terms.check:
        return _FLAGGED.get(key, "a fault under a check that is not known here")
    if key == "intent_unfulfilled":
        followed = _FOLLOWED_BY.get(terms.finding["followedBy"], "followed only by a call that cannot do it")
        return f"a promised {about if about in ('lookup', 'transfer') else 'action'}, {followed}"
    if key == "figure_unbacked" and terms.finding["wrongTotal"]:
        return f"a total{terms.figure} that is not the sum of the parts stated with it"
    if key == "figure_unbacked":
        figure = "a time of day" if about == "time" else "an amount"
        return f"{figure}{terms.figure} that nothing in the record supports"
    if key == "loop":
        return "a repeated tool call" if about == "call" else "the same words said over and over"
    return _FLAGGED[key]


def caller_topics(terms: Terms) -> str | None:
    evidence = terms.evidence
    if not evidence["turnFound"]:
        return None
    if not evidence["inboundPresent"]:
        return "The caller had not spoken yet."
    if not evidence["inboundTopics"]:
        return "No topic matched what the caller had just said."
    return (
        f"The caller had asked about: {', '.join(dict.fromkeys(map(topic_name, evidence['inboundTopics'])))}."
    )


def tools_at_hand(terms: Terms) -> str | None:
    catalog, row = terms.evidence["catalog"], terms.bundle["row"]
    if (
        not terms.check
        or terms.check == "loop"
        or row in ("11", "12", "13", "14")
        or not terms.evidence["speaker"]["slug"]
    ):
        return None
    if catalog["fulfillingForSpeaker"] and terms.is_vague:
        return (
            f"Which tool it needed is unclear, as no topic matched; {terms.speaker} has {terms.own_tools()}."
        )
    if catalog["fulfillingForSpeaker"]:
        return capitalised(f"{terms.speaker} has {terms.own_tools()} for this.")
    holders = [
        f"{named(slug, 'another agent')} has {tool_names(names)}"
        for slug, names in catalog["fulfillingByAgent"].items()
    ]
    if unbound := catalog["unboundCandidates"]:
        holders.append(
            f"{tool_names(unbound)} {'are' if unbound[1:] else 'is'} in the catalog, bound to no agent"
        )
    if holders:
        return capitalised(f"{terms.speaker} has no tool for this; {joined(holders)}.")
    if row == "20":
        return None
    if not catalog["complete"]:
        return "No tool for this was seen in use, and the record has no list of tools."
    tool = f"for {terms.topics('or')}" if terms.finding["topics"] else "of that kind"
    if terms.check == "tool_failed":
        tool = f"named {tool_name(terms.finding['tool'])}"
    return f"The {'tool list' if catalog['inferred'] else 'catalog'} has no {terms.kind_of_tool} {tool}."


def prompt_rule(terms: Terms) -> str | None:
    prompt, name = terms.evidence["prompt"], capitalised(terms.prompt)
    if not terms.prompt_matters:
        return None
    if prompt["source"] is None:
        return "No prompt is on record for this agent." if terms.bundle["fixLayer"] == "prompt" else None
    if prompt["rule"] == "absent":
        return f"{name} does not script this, and has no specific rule against it."
    does = "forbids it" if prompt["rule"] == "forbids" else "scripts the line"
    if prompt["bridge"]:
        does = "asks for a line of this kind"
    return (
        f'{name} {does}: "{prompt["excerpt"]}"'
        if prompt["excerpt"]
        else f"{name} {does}, at line {prompt['line']}."
    )


def briefing(terms: Terms) -> str:
    injection, row = terms.evidence["injection"], terms.bundle["row"]
    recorded = {
        "briefing": "The briefing was recorded",
        "system_message": "The briefing was recorded (the system message)",
        "not_recorded": "The briefing was not recorded",
    }[injection["source"]]
    if not terms.evidence["turnFound"] and injection["source"] == "not_recorded":
        return "Whether the briefing was recorded is unknown; that does not matter here."
    if injection["backedByInjection"] and row == "20":
        return f"{recorded}; that matters here: it holds this figure, so the grader may not have seen it."
    flagged = {finding["key"] for finding in terms.evidence["findings"]}
    if row == "21" and "figure_unbacked" in flagged:
        return f"{recorded}; that matters for the figure only."
    if terms.check != "figure_unbacked" or (terms.finding["wrongTotal"] and row != "16"):
        return f"{recorded}; that does not matter here."
    if injection["source"] == "not_recorded":
        matters = "matters here" if row == "16" else "does not matter here, since a tool had answered"
        return f"{recorded}; that {matters}."
    holds = "has the figures, but not as stated" if injection["backedByInjection"] else "lacks this figure"
    return f"{recorded}; that matters here: it {holds}."


def receipts(terms: Terms) -> str:
    return f"Receipts: {_what_was_read(terms)}; {_replay(terms)}."


def _what_was_read(terms: Terms) -> str:
    bundle, prompt = terms.bundle, terms.evidence["prompt"]
    commit = (bundle["catalogAsOf"] or "")[:SHORT_COMMIT]
    line = f" line {prompt['line']}" if prompt["line"] else ""
    if prompt["file"] and terms.prompt_matters:
        place = named(prompt["file"], "the prompt file") + line
        return f"{place} at {commit}, {_since_the_call(terms)}" if commit else f"{place} as it stands on disk"
    read = [f"system message{line}"] if prompt["source"] and terms.prompt_matters else []
    if terms.evidence["catalog"]["inferred"]:
        read.append("tools and topics inferred from the conversation")
    elif commit or terms.evidence["turnFound"]:
        read.append(f"the catalog at {commit}" if commit else "the catalog as it stands on disk")
    return ", ".join(read) or "the grader's record alone"


def _since_the_call(terms: Terms) -> str:
    prompt = terms.evidence["prompt"]
    if prompt["changedSinceCall"] is None:
        return "with no commit known from before the call"
    if not prompt["changedSinceCall"]:
        return "unchanged since the call"
    commit = (terms.bundle["nearestCommitAtCall"] or "")[:SHORT_COMMIT]
    return f"changed since the call, when the last commit was {commit} ({rule_history(prompt)})"


def _replay(terms: Terms) -> str:
    agrees, detail = terms.evidence["replay"]["agrees"], terms.bundle["gradeDetail"]
    if agrees is not None:
        return "checks replayed and " + ("agree" if agrees else "disagree")
    if terms.bundle["grade"] is None:
        return "no checks to replay"
    if detail["rowRubricVersion"] == RUBRIC_VERSION:
        return "checks not replayed, since the turn is not stored"
    return "checks not replayed, since an outside grader's rubric cannot be run here"
