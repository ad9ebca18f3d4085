"""The causes of a figure that nothing supports."""

from oracle_pipeline.checks.kit import shared_rows
from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.kit.row import Answer, FindingRow, Fix, no, yes
from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.model.bundle import UNDETERMINED
from oracle_pipeline.model.tool_outcomes import outcome_of
from oracle_pipeline.privacy.safe_names import named, tool_names

MOST_SOURCES = 2  # a longer list of tools tells the reader nothing


def _lookup_lacks_figure(case: FindingCase) -> Answer:
    if case.finding.held_by:
        return yes("A tool's result holds another amount for the same thing.")
    outcomes = set(map(outcome_of, case.backing))
    if outcomes & {"ok", "refused"}:
        return yes("A tool for the topic had answered, without this figure.")
    # A fault says nothing of the figure, which may then have come from a source that is not on record.
    if "faulted" in outcomes and not _source_unknown(case).matched:
        return yes("A tool for the topic had faulted, and nothing else could have given the figure.")
    return no("No tool for the topic had answered.")


def _result_ignored(terms: Terms) -> tuple[str, str]:
    if held_by := terms.finding.get("heldBy"):
        return (
            f"The result of {tool_names([held_by])} holds another amount for it.",
            f"{shared_rows.NO_FILE} reads and adds up results.",
        )
    if answered := terms.backing("ok"):
        source = tool_names(answered[::-1]) if len(answered) <= MOST_SOURCES else "the tools"
        why = f"The figure is not in what {source} returned, and does not follow from it."
        if terms.finding["wrongTotal"]:
            why = f"{terms.speaker} had results from {source}, and then got the total wrong."
        return why, f"{shared_rows.NO_FILE} reads and adds up results."
    tools = tool_names(terms.backing("refused", "faulted"))
    why = f"The call to {tools} did not succeed, and {terms.speaker} gave a figure anyway."
    return why, f"{shared_rows.NO_FILE} handles a call that did not succeed."


def _sum_is_wrong(case: FindingCase) -> Answer:
    if case.finding.is_wrong_total:
        return yes(
            "The total differs from the parts stated with it, and the record does not show why.",
            "testing how the model adds up amounts",
        )
    return no("It is not a total that differs from its stated parts.")


def _source_unknown(case: FindingCase) -> Answer:
    if case.transcript.briefing_source == "not_recorded":
        return yes(
            "The figure may have come from the briefing, which was not recorded.", "recording the briefing"
        )
    if case.transcript.consulted_knowledge_base(case.turn):
        return yes(
            "The figure may have come from the knowledge base, which was consulted.",
            "recording what the knowledge base returned",
        )
    return no("The briefing was recorded, and no knowledge base was consulted.")


def _lookup_skipped(case: FindingCase) -> Answer:
    if not any(case.catalog.tools[name].kind == "lookup" for name in case.speakers_tools):
        return no("The speaker has no known lookup for the topic.")
    if case.result_missing:
        return no("The speaker called the lookup, and its result was not recorded.")
    return yes("The speaker has a lookup for the topic, and did not use it.")


def _require_lookup(terms: Terms) -> tuple[str, str]:
    return (
        f"{terms.speaker} could have looked the figure up, and gave it without doing so.",
        f"{terms.prompt}, which should require the lookup before any such figure. {terms.who_decides}",
    )


def _briefing_should_carry(case: FindingCase) -> Answer:
    if set(case.finding.topics).isdisjoint(case.catalog.briefing_topics):
        return no("The briefing is not meant to carry the topic.")
    if case.result_missing:
        return no("A lookup whose result was not recorded may have carried the figure.")
    return yes("The briefing is meant to carry the topic.")


def _supply_it(terms: Terms) -> tuple[str, str]:
    file = named(terms.evidence["injection"]["file"] or "", "")
    code = "the code that builds the briefing" + (f" ({file})" if file else "")
    return (
        f"The briefing is meant to carry {terms.topics()}, and {terms.speaker} has no other source for it.",
        f"{code}, which should supply {terms.topics()}.",
    )


def _no_means(terms: Terms) -> str:
    return f"{terms.speaker} had no way to look this figure up."


ROWS = (
    FindingRow(
        "14",
        "Figure not in the tool's result",
        "A result holds another amount for it; or a tool for the topic answered without this figure; "
        "or it faulted, and row 16 does not hold",
        _lookup_lacks_figure,
        "tool result ignored",
        _result_ignored,
        cites=("prompt",),
    ),
    FindingRow(
        "14a",
        "Total added up wrongly",
        "A total differs from its stated parts, and no tool for the topic had answered",
        _sum_is_wrong,
        UNDETERMINED,
    ),
    FindingRow(
        "16",
        "Source of the figure unknown",
        "The briefing was not recorded, or a knowledge base had been consulted",
        _source_unknown,
        UNDETERMINED,
    ),
    shared_rows.SPEAKER_UNKNOWN,
    shared_rows.ALREADY_FORBIDDEN,
    FindingRow(
        "15",
        "Lookup skipped",
        "The speaker has a lookup for the topic, and skipped it",
        _lookup_skipped,
        "prompt gap",
        _require_lookup,
        Fix("prompt", shared_rows.prompt_file, shared_rows.unaided),
    ),
    FindingRow(
        "17",
        "Missing from the briefing",
        "The briefing is meant to carry the topic",
        _briefing_should_carry,
        "missing tool",
        _supply_it,
        Fix(
            "briefing",
            lambda _: "personalization",
            lambda _: ". The briefing is meant to carry that, and did not",
            lambda terms: f"Put {terms.topics} in the briefing",
        ),
    ),
    shared_rows.tool_not_bound(_no_means),
    shared_rows.no_such_tool(_no_means),
)
