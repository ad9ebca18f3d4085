"""The row for a fault that an earlier result should have prevented."""

from collections.abc import Callable

from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.kit.row import Answer, FindingRow
from oracle_pipeline.checks.kit.shared_rows import NO_FILE
from oracle_pipeline.checks.kit.terms import Terms


def result_ignored(
    row: str, name: str, when: str, condition: Callable[[FindingCase], Answer], why: Callable[[Terms], str]
) -> FindingRow:
    def wording(terms: Terms) -> tuple[str, str]:
        return why(terms), f"{NO_FILE} uses a result that it already has."

    return FindingRow(row, name, when, condition, "tool result ignored", wording, cites=())
