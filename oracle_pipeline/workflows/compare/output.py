"""What `oracle compare` prints."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from oracle_pipeline.workflows.compare.comparison import Difference, Rate
from oracle_pipeline.workflows.compare.tally import Side
from oracle_pipeline.workflows.reports.text_table import aligned
from oracle_pipeline.writing.cause_title import cause_title
from oracle_pipeline.writing.plain import counted, printable

SCHEMA = "oracle-compare-v1"


def as_text(before: Side, after: Side, differences: Sequence[Difference]) -> Iterator[str]:
    for word, side in (("Before", before), ("After", after)):
        yield printable(
            f"{word}: {side.name}: {counted(side.calls, 'call')}, {counted(side.turns, 'graded turn')}"
        )
    yield "Rates are shares of all agents' graded turns on that side, with 95% intervals."
    yield ""
    rows = [[_rate(one.before), _rate(one.after), _change(one), _name(one)] for one in differences]
    yield from aligned(["before", "after", "change", "what"], rows)
    yield ""
    worse = [_name(one) for one in differences if one.change == "worse"]
    yield (
        "Clearly worse:"
        if worse
        else "Nothing is clearly worse. A rise within the intervals may still be real."
    )
    yield from (f"  {printable(name)}" for name in worse)


def as_record(before: Side, after: Side, differences: Sequence[Difference]) -> dict[str, Any]:
    sides = {"before": before, "after": after}
    return {
        "schema": SCHEMA,
        **{
            word: {"name": side.name, "calls": side.calls, "turns": side.turns}
            for word, side in sides.items()
        },
        "worse": any(one.change == "worse" for one in differences),
        "rates": [
            {
                "kind": one.measure.kind,
                "key": one.measure.key,
                "name": _name(one),
                "before": asdict(one.before),
                "after": asdict(one.after),
                "change": one.change,
                "presence": one.presence,
            }
            for one in differences
        ],
    }


def _name(one: Difference) -> str:
    if one.example:
        bucket = f" ({one.example['bucket']})"
        return f"cause {one.measure.key}: {cause_title(one.example).removesuffix(bucket)}{bucket}"
    return f"check {one.measure.key}" if one.measure.kind == "check" else one.measure.key


def _change(one: Difference) -> str:
    return ", ".join(filter(None, (one.presence, one.change)))


def _rate(rate: Rate) -> str:
    low, high = (f"{100 * end:.1f}" for end in rate.interval)
    return f"{rate.turns:,} = {rate.rate:.1%} ({low}-{high})"
