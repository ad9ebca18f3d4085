"""The lines of an explanation that report the record. Each is None where it has nothing to say."""

from oracle_pipeline.checks.kit.rule_rows import RULE_MISSING
from oracle_pipeline.checks.kit.terms import FixTerms, Terms
from oracle_pipeline.checks.registry import CHECKS, TEAM_RULES, deciding_check, deciding_row
from oracle_pipeline.checks.rubric import DEDUCTIONS, OUR_RUBRICS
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


def what_happened(terms: Terms) -> str | None:
    check = None if "citedBy" in terms.finding else deciding_check(terms.bundle)
    happened = check.words.happened(terms) if check else terms.what_was_said()
    return happened and capitalised(happened)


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
    check = CHECKS.get(finding["key"])
    if check is None:
        return f"a fault under the team's check {named(finding['key'], 'with no name')}"
    return check.words.flagged(terms) if check.key == terms.check else check.words.summary


def caller_topics(terms: Terms) -> str | None:
    """They say nothing of a call that failed or was repeated."""
    topics = terms.evidence["inboundTopics"]
    if not topics or terms.finding["about"] == "call":
        return None
    return f"The caller had just mentioned: {', '.join(dict.fromkeys(map(topic_name, topics)))}."


def tools_at_hand(terms: Terms) -> str | None:
    catalog, row = terms.evidence["catalog"], terms.bundle["row"]
    check, cites = deciding_check(terms.bundle), deciding_row(terms.bundle).cites
    if not (check and check.words.cites_tools and "tools" in cites and terms.evidence["speaker"]["slug"]):
        return None
    if catalog["fulfillingForSpeaker"] and terms.is_vague:
        return f"The promise does not say which lookup it meant; {terms.speaker} has {terms.own_tools()}."
    if catalog["fulfillingForSpeaker"]:
        return capitalised(f"{terms.speaker} has {terms.own_tools()} for this.")
    if row == "20" and not catalog["complete"]:
        return None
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
    if terms.finding["about"] == "call":
        tool = f"named {tool_name(terms.finding['tool'])}"
    return f"The {'tool list' if catalog['inferred'] else 'catalog'} has no {terms.kind_of_tool} {tool}."


def _rule_to_add(terms: Terms) -> str:
    """A team's own rule has been given already."""
    check = deciding_check(terms.bundle)
    if check is None or check.remedy is None or check is TEAM_RULES:
        return ""
    wanted = FixTerms(
        speaker=terms.speaker, about=terms.finding["about"], tool=terms.tool, any_called=terms.tool
    )
    return f" A rule to add: {check.remedy.rule(wanted)}"


def prompt_rule(terms: Terms) -> str | None:
    prompt, name = terms.evidence["prompt"], capitalised(terms.prompt)
    if not _prompt_matters(terms):
        return None
    if prompt["source"] is None:
        return "No prompt is on record for this agent." if terms.bundle["fixLayer"] == "prompt" else None
    if prompt["rule"] == "absent" and deciding_row(terms.bundle) is RULE_MISSING:
        return f"{name} has no specific rule against this.{_rule_to_add(terms)}"
    if prompt["rule"] == "absent":
        return f"{name} does not script this, and has no specific rule against it."
    does = "forbids it" if prompt["rule"] == "forbids" else "scripts the line"
    if "citedBy" in terms.finding:
        does = "states the rule"
    if prompt["bridge"]:
        does = "asks for a line of this kind"
    return (
        f'{name} {does}: "{prompt["excerpt"]}"'
        if prompt["excerpt"]
        else f"{name} {does}, at line {prompt['line']}."
    )


def _prompt_matters(terms: Terms) -> bool:
    check = deciding_check(terms.bundle)
    return bool(check and check.prompt_cues) and "prompt" in deciding_row(terms.bundle).cites


def briefing(terms: Terms) -> str | None:
    """Only where it bears on a finding."""
    fired = (CHECKS.get(finding["key"]) for finding in terms.evidence["findings"])
    bearings = (check.words.briefing(terms) for check in fired if check and check.words.briefing)
    recorded = {
        "briefing": "The briefing was recorded",
        "system_message": "The briefing was recorded (the system message)",
        "not_recorded": "The briefing was not recorded",
    }[terms.evidence["injection"]["source"]]
    return next((f"{recorded}; that {bearing}." for bearing in bearings if bearing), None)


def receipts(terms: Terms) -> str:
    return f"Receipts: {_what_was_read(terms)}; {_replay(terms)}."


def _what_was_read(terms: Terms) -> str:
    bundle, prompt = terms.bundle, terms.evidence["prompt"]
    commit = (bundle["catalogAsOf"] or "")[:SHORT_COMMIT]
    line = f" line {prompt['line']}" if prompt["line"] else ""
    if prompt["file"] and _prompt_matters(terms):
        place = named(prompt["file"], "the prompt file") + line
        return f"{place} at {commit}, {_since_the_call(terms)}" if commit else f"{place} as it stands on disk"
    read = [f"system message{line}"] if prompt["source"] and _prompt_matters(terms) else []
    if terms.evidence["catalog"]["inferred"]:
        read.append("tools and topics inferred from the conversation")
    elif commit or terms.evidence["turnFound"] or "call" in terms.evidence:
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
    if "call" in terms.evidence:
        return "checks run on the whole call"
    if terms.bundle["grade"] is None:
        return "no checks to replay"
    if detail["rowRubricVersion"] in OUR_RUBRICS:
        return "checks not replayed, since the turn is not stored"
    return "checks not replayed, since an outside grader's rubric cannot be run here"
