"""A plain table for a terminal. Unlike a drawn one, it cuts no value short and reads no markup."""

from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len

from oracle_pipeline.writing.plain import printable


def aligned(
    names: Sequence[str], rows: Sequence[Sequence[str]], right: Collection[str] = ()
) -> Iterator[str]:
    """The columns named in `right` are set to the right. A cell of several lines takes several."""
    heading, body = _lines(names), [line for row in rows for line in _lines(row)]
    widths = [max(map(cell_len, column)) for column in zip(*heading, *body, strict=True)]
    for line in (*heading, ["-" * width for width in widths], *body):
        cells = []
        for name, width, cell in zip(names, widths, line, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if name in right else cell + padding)
        yield "  ".join(cells).rstrip()


def _lines(row: Sequence[str]) -> list[Sequence[str]]:
    return list(zip_longest(*(map(printable, cell.split("\n")) for cell in row), fillvalue=""))
