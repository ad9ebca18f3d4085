"""Turns a case into the bundle's parts. Only names, levels, topics and filtered quotes pass through here."""

from collections.abc import Iterable

from oracle_pipeline.catalog.model import Agent, Catalog
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.rubric import (
    JUDGE_WARNING,
    OUR_RUBRICS,
    RUBRIC_VERSION,
    checks_in,
    gate_of,
)
from oracle_pipeline.diagnosis.provenance import prompt_facts
from oracle_pipeline.diagnosis.table import Verdict
from oracle_pipeline.diagnosis.turn_case import TurnCase
from oracle_pipeline.model import bundle
from oracle_pipeline.model.conversation import Anchor, ToolCall
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.grade_row import RowFinding
from oracle_pipeline.model.tool_outcomes import FAULTS, outcome_of
from oracle_pipeline.privacy.bundles import QUOTE_RULES
from oracle_pipeline.privacy.labels import public_tool_name
from oracle_pipeline.privacy.quotes import Quote, quote_of, safe_figure, safe_topics


def grade_detail(case: TurnCase) -> bundle.GradeDetail:
    checks, judges = case.rows.checks, case.rows.judges
    keys = list(dict.fromkeys(finding.key for finding in case.findings))
    warnings = {f"judge:{row.judge}": JUDGE_WARNING for row in judges if row.level == "warn"}
    return bundle.GradeDetail(
        rowGrade=checks.grade if checks else None,
        rubricVersion=RUBRIC_VERSION,
        rowRubricVersion=checks.rubric_version if checks else None,
        gate=gate_of(case.rows),
        deductions=case.deductions | warnings,
        reasons=keys + [f"judge:{row.judge}" for row in judges if row.level in ("warn", "fail")],
        startedGrade=case.started_grade,
    )


def evidence_of(case: TurnCase, verdict: Verdict, beneath: Verdict | None) -> bundle.Evidence:
    """Quote, hand-off, tools and prompt are those of the first of the heaviest findings."""
    turn, transcript, rows = case.turn, case.transcript, case.rows
    first = _case_to_describe(case, beneath or verdict)
    handoff = first.handoff if first else None
    receiver = handoff.receiver if handoff else None
    speaker = first.speaker if first else transcript.speaker_of(turn) if transcript and turn else None
    inbound = transcript.inbound(turn) if transcript and turn else None
    quote = _quote(first)
    raised = topics_in(inbound, case.catalog) if inbound and case.catalog.quotes != "none" else ()
    return bundle.Evidence(
        responseQuote=quote.text,
        responseQuoteWithheld=quote.withheld,
        inboundTopics=safe_topics(raised, verdict.case.finding.topics if verdict.case else ()),
        inboundPresent=inbound is not None,
        findings=[_finding(stored, found) for stored, found in zip(case.findings, case.located, strict=True)],
        checked=_checked(case),
        speaker={
            "slug": speaker.slug if speaker else None,
            "via": turn.speaker.via if turn and turn.speaker else None,
        },
        handoff={
            "delivered": handoff.delivered if handoff else None,
            "atTurn": handoff.at_turn if handoff else None,
            "receiver": receiver.slug if receiver else None,
        },
        tools=_tools(case, first),
        internals=dict(rows.internals.levels) if rows.internals else None,
        policyGate=case.other_judge.level if case.other_judge else None,
        fairHousing=case.fair_housing.level if case.fair_housing else None,
        injection=_injection(case, first),
        replay={
            "findings": None if case.replay is None else [_finding(found, found) for found in case.replay],
            "agrees": case.replay_agrees,
        },
        catalog=_catalog(case.catalog, speaker, first),
        prompt=prompt_facts(speaker, first, transcript, case.history),
        anchor=_anchor(case),
        deciding=deciding_of(verdict),
        tried=[
            {"row": row.id, "matched": answer.matched, "fact": answer.fact} for row, answer in verdict.tried
        ],
        settledBy=verdict.answer.settled_by,
        receiverPrompt=prompt_facts(receiver, first, transcript, case.history) if receiver else None,
        judges={row.judge: row.level for row in rows.judges if row.judge and row.level},
        agentName=case.catalog.agent_name,
        turnFound=turn is not None,
        unverified=leads(case.unverified),
        quoteRules=QUOTE_RULES,
    )


def leads(unverified: Iterable[Finding]) -> list[bundle.Lead]:
    return [
        {"key": key, "subject": subject} for key, subject in {(f.key, f.subject): None for f in unverified}
    ]


def _case_to_describe(case: TurnCase, verdict: Verdict) -> FindingCase | None:
    if verdict.cited_by:
        return verdict.case
    return next(iter(case.heaviest), None) or next((one.case for one in case.pointing_here), None)


def deciding_of(verdict: Verdict) -> bundle.Deciding | None:
    deciding = _deciding(verdict.case) if verdict.case else None
    if deciding and verdict.cited_by:
        deciding["citedBy"] = verdict.cited_by.name
    return deciding


def _quote(case: FindingCase | None) -> Quote:
    if case is None or not case.finding.sentence:
        return Quote(None)
    return quote_of(case.finding, case.transcript.conversation, case.catalog)


def _finding(stated: RowFinding | Finding, found: Finding | None) -> bundle.FindingFacts:
    followed_by = found.followed_by if found else "none"
    return {"key": stated.key, "subject": stated.subject, "reason": stated.reason, "followedBy": followed_by}


def _checked(case: TurnCase) -> list[str]:
    if case.rows.checks and case.rows.checks.rubric_version in OUR_RUBRICS:
        return [check.key for check in checks_in(case.catalog, case.rows.checks.rubric_version)]
    return sorted({finding.key for finding in case.findings})


def _tools(case: TurnCase, first: FindingCase | None) -> bundle.ToolFacts:
    def listed(calls: Iterable[ToolCall]) -> list[bundle.CallFacts]:
        return [
            {"name": public_tool_name(call.name, case.catalog), "outcome": outcome_of(call)} for call in calls
        ]

    own = case.turn.own if case.turn else ()
    return bundle.ToolFacts(
        own=listed(own),
        followUp=listed(case.turn.follow_up if case.turn else ()),
        backing=listed(first.backing if first else ()),
        ownFailed=[public_tool_name(call.name, case.catalog) for call in own if outcome_of(call) in FAULTS],
    )


def _injection(case: TurnCase, first: FindingCase | None) -> bundle.InjectionFacts:
    transcript = case.transcript
    source = transcript.briefing_source if transcript else "not_recorded"
    return bundle.InjectionFacts(
        source=source,
        knownFigureCount=transcript.briefing_figures if transcript else 0,
        backedByInjection=None if source == "not_recorded" else bool(first and first.briefing_holds_figure),
        file=case.catalog.briefing_file,
    )


def _catalog(catalog: Catalog, speaker: Agent | None, first: FindingCase | None) -> bundle.CatalogFacts:
    bound = speaker.tools if speaker else ()
    others = first.other_tools if first else ()
    by_agent = {
        slug: [name for name in others if name in agent.tools] for slug, agent in catalog.agents.items()
    }
    elsewhere = [name for name in others if any(name in names for names in by_agent.values())]
    return bundle.CatalogFacts(
        boundForSpeaker=[public_tool_name(name, catalog) for name in bound],
        fulfillingForSpeaker=[
            public_tool_name(name, catalog) for name in (first.speakers_tools if first else ())
        ],
        fulfillingElsewhere=elsewhere,
        unboundCandidates=[name for name in others if name not in elsewhere],
        fulfillingByAgent={slug: names for slug, names in by_agent.items() if names},
        inferred=catalog.inferred,
        complete=catalog.tools_complete and (speaker is None or speaker.tools_known),
    )


def _anchor(case: TurnCase) -> bundle.AnchorFacts:
    """A grade row's thread comes first: its grader posted the scorecard there."""
    anchors = [row.anchor for row in case.all_rows]
    anchors += [case.transcript.conversation.anchor] if case.transcript else []
    anchor = max(anchors, key=lambda each: (bool(each.root_ts), bool(each.channel)), default=Anchor())
    return {"channel": anchor.channel, "rootTs": anchor.root_ts}


def _deciding(case: FindingCase) -> bundle.Deciding:
    finding = case.finding
    deciding = bundle.Deciding(
        check=finding.key,
        followedBy=finding.followed_by,
        topics=list(finding.topics),
        tool=finding.tool and public_tool_name(finding.tool, case.catalog),
        about=finding.about,
        figure=safe_figure(finding.figure, _quote(case).text) if finding.figure else None,
        wrongTotal=finding.is_wrong_total,
    )
    if finding.argument:
        deciding["argument"] = finding.argument
    if finding.held_by:
        deciding["heldBy"] = public_tool_name(finding.held_by, case.catalog)
    if rule := case.catalog.rules.get(finding.rule or ""):
        deciding["rule"], deciding["ruleSays"] = rule.id, rule.says
    return deciding
