"""What diagnosis needs to know of language, so that it and the checks share one definition of each thing."""

from collections.abc import Sequence
from functools import lru_cache

from oracle_pipeline.analysis.figures.asserted_figures import asserted_figures
from oracle_pipeline.analysis.figures.known_figures import briefings_of
from oracle_pipeline.analysis.handoff_delivery import Deliveries
from oracle_pipeline.analysis.statements.commitments import commitments_in
from oracle_pipeline.analysis.statements.statement import statements_of
from oracle_pipeline.analysis.statements.verbs import lexicon
from oracle_pipeline.analysis.turn_context import RecordSoFar, TurnContext
from oracle_pipeline.analysis.turns import Turn, split_turns
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.checks import claim_unbacked, figure_unbacked, intent_unfulfilled, loop, tool_failed
from oracle_pipeline.checks.grader import grade_conversation
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.grade_row import RowFinding
from oracle_pipeline.model.tool_outcomes import FAILURES
from oracle_pipeline.text.figures import figures_in
from oracle_pipeline.text.words import fold, sentence_spans, words_of


class _Study:
    """One conversation, read once for all its low turns. Equal to another of the very same objects."""

    def __init__(self, conversation: Conversation, catalog: Catalog) -> None:
        self.conversation, self.catalog = conversation, catalog

    def __hash__(self) -> int:
        return id(self.conversation)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, _Study)
            and other.conversation is self.conversation
            and other.catalog is self.catalog
        )


@lru_cache(maxsize=5)
def _candidates_by_turn(study: _Study, key: str) -> list[list[Finding]]:
    so_far = RecordSoFar(study.conversation, study.catalog, split_turns(study.conversation, study.catalog))
    graded = grade_conversation(study.conversation, study.catalog)
    return [
        [*(f for f in ours.findings if f.key == key), *_candidates(key, context)]
        for ours, context in zip(graded, so_far.turn_contexts(), strict=True)
    ]


@lru_cache(maxsize=1)
def _deliveries(study: _Study) -> Deliveries:
    return Deliveries(study.conversation, study.catalog, split_turns(study.conversation, study.catalog))


def locate(
    row_finding: RowFinding, turn: Turn, conversation: Conversation, catalog: Catalog
) -> Finding | None:
    """What an outside grader's finding describes, even where our own check would stay quiet."""
    candidates = _candidates_by_turn(_Study(conversation, catalog), row_finding.key)[turn.number - 1]
    described = f"{row_finding.subject} {row_finding.reason}"
    topics = set(topics_in(row_finding.subject, catalog))

    def fits(finding: Finding) -> bool:
        return not topics.isdisjoint(finding.topics) or (
            finding.tool is not None and finding.tool in described
        )

    return max(candidates, key=fits, default=None)


def _candidates(key: str, context: TurnContext) -> list[Finding]:
    if key == intent_unfulfilled.KEY:
        promises = [s for s in statements_of(context) if s.commitment.is_promise]
        return [intent_unfulfilled.describe(s, s.required(context), context) for s in promises]
    if key == claim_unbacked.KEY:
        claims = [s for s in statements_of(context) if not s.commitment.is_promise]
        return [claim_unbacked.describe(s, s.required(context), context) for s in claims]
    if key == figure_unbacked.KEY:
        return [figure_unbacked.describe(f, context) for f in asserted_figures(context)]
    if key == tool_failed.KEY:
        return [tool_failed.describe(call, context) for call in context.own if call.outcome in FAILURES]
    return loop.repeats_of_any_kind(context) if key == loop.KEY else []


def tools_for(finding: Finding, catalog: Catalog) -> tuple[str, ...]:
    """The catalog's tools that could do what was promised or claimed, or supply the figure."""
    if finding.able is not None:
        return finding.able
    return tuple(tool.name for tool in catalog.tools.values() if set(tool.topics) & set(finding.topics))


def delivered_at(
    finding: Finding, turn: Turn, turns: Sequence[Turn], conversation: Conversation, catalog: Catalog
) -> int | None:
    """The first turn on which the agent that took over carried the promised topic."""
    return _deliveries(_Study(conversation, catalog)).first_after(turn, finding)


def briefing_figures(conversation: Conversation) -> int:
    return sum(known.size for known in briefings_of(conversation))


def backed_by_briefing(finding: Finding, conversation: Conversation) -> bool:
    """Whether the sentence states figures, and the briefing holds every one."""
    folded = fold(finding.sentence)
    figures = [figure for figure in figures_in(folded, words_of(folded)) if figure.kind in ("money", "time")]
    briefings = briefings_of(conversation)
    return bool(figures) and all(any(known.holds(figure) for known in briefings) for figure in figures)


def is_bridge(sentence: str) -> bool:
    """Whether it is a first-person promise to look something up, such as "let me check"."""
    folded = fold(sentence)
    said = (
        c for start, end in sentence_spans(sentence) for c in commitments_in(folded[start:end], lexicon())
    )
    return any(commitment.is_promise and commitment.act == "lookup" for commitment in said)
