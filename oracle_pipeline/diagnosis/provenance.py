"""What a prompt says of a finding, now and as it stood when the conversation began."""

from oracle_pipeline.analysis.prompts.rules import MAX_EXCERPT, PromptRule
from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.catalog.model import Agent, Catalog, History
from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.model.bundle import PromptFacts
from oracle_pipeline.privacy.quotes import safe_excerpt, teams_text


def prompt_facts(
    agent: Agent | None, case: FindingCase | None, transcript: Transcript | None, history: History
) -> PromptFacts:
    facts = PromptFacts(
        file=None, rule="absent", excerpt=None, line=None, blobAtCall=None, blobAtHead=None,
        changedSinceCall=None, source=None, ruleAtCall=None, bridge=False, ticker=None,
    )  # fmt: skip
    if agent is None or transcript is None or (prompt := transcript.prompt_of(agent)) is None:
        return facts
    catalog = transcript.catalog
    rule = case.rule_in(prompt) if case else PromptRule("absent")
    excerpt = rule.excerpt and teams_text(rule.excerpt)
    if case and rule.excerpt and not prompt.file:
        excerpt = safe_excerpt(rule.excerpt, case.finding.sentence, transcript.conversation, catalog).text
    facts["file"], facts["blobAtHead"], facts["ticker"] = rule.file or prompt.file, prompt.blob, agent.ticker
    facts["rule"], facts["line"], facts["bridge"] = rule.kind, rule.line, rule.bridge
    facts["excerpt"] = excerpt and excerpt[:MAX_EXCERPT]
    facts["source"] = "file" if prompt.file else "system_message"
    facts["ruleAtCall"] = case.rule_at_call(agent) if case else None
    if prompt.file is not None and history.commit is not None:
        then = history.prompts.get(agent.slug)
        facts["blobAtCall"] = then.blob if then else None
        facts["changedSinceCall"] = then is None or then.text != prompt.text
    return facts


def provenance_note(prompt: PromptFacts, catalog: Catalog) -> str:
    if prompt["source"] is None:
        return "No prompt is known for this turn."
    if prompt["source"] == "system_message":
        return "The prompt is the conversation's own system message, so it is the one that the call used."
    if catalog.commit is None:
        return "The prompt was not read at a commit, so whether it has changed since the call is unknown."
    if prompt["changedSinceCall"] is None:
        return "No commit is known from before the call, so whether the prompt has changed since is unknown."
    changed = "has changed" if prompt["changedSinceCall"] else "is unchanged"
    rule = f"; {rule_history(prompt)}" if prompt["ruleAtCall"] else ""
    return f"The prompt {changed} since the call{rule}."


def rule_history(prompt: PromptFacts) -> str:
    then, now = prompt["ruleAtCall"], prompt["rule"]
    if then == now:
        return "neither version has a rule on this" if now == "absent" else "the rule is in both versions"
    if then == "absent":
        return "the rule was added after the call"
    did = "scripted" if then == "scripts" else "forbade"
    return f"at the call it {did} this, and " + (
        "that rule is gone now" if now == "absent" else f"now it {now} it"
    )
