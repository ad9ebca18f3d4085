"""The counts of a replay, whether they show the new version to be worse, and how that is told."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from oracle_pipeline.model.odds import Share, beyond_luck, chance_of_rise
from oracle_pipeline.workflows.replay.exchanges import Group
from oracle_pipeline.writing.plain import counted

THE_FAULT = "the cause's fault"
ANY_FAULT = "any finding"
EMPTY = "nothing in them"
HEADINGS = ("turns", "replies with", "old", "new", "change")

_GROUPS: dict[Group, str] = {"cause": "of the cause", "faulty": "with a finding", "good": "with no finding"}

Pairs = tuple[tuple[Share, Share], ...]


@dataclass(frozen=True, slots=True)
class Replayed:
    """One exchange: how many replies under each version had each thing."""

    speaker: str
    group: Group
    old: Counter[str]
    new: Counter[str]


@dataclass(frozen=True, slots=True)
class Line:
    turns: str
    measure: str
    pairs: Pairs

    @property
    def totals(self) -> tuple[Share, Share]:
        old, new = (Share(*map(sum, zip(*side, strict=True))) for side in zip(*self.pairs, strict=True))
        return old, new

    @property
    def evidence(self) -> Pairs:
        """Lines that differ only in turns where nothing fired are one test."""
        return tuple(sorted(pair for pair in self.pairs if pair[0].hits or pair[1].hits))


@dataclass(frozen=True)
class Outcome:
    replayed: Sequence[Replayed]
    samples: int
    requests: int
    caveats: Sequence[str] = ()

    @cached_property
    def lines(self) -> list[Line]:
        lines = []
        for speaker in dict.fromkeys(one.speaker for one in self.replayed):
            own = [one for one in self.replayed if one.speaker == speaker]
            for group, words in _GROUPS.items():
                if alike := [one for one in own if one.group == group]:
                    measures = [THE_FAULT, ANY_FAULT] if group == "cause" else [ANY_FAULT]
                    turns = f"{speaker}: {counted(len(alike), 'turn')} {words}"
                    lines += [self._line(turns, measure, alike) for measure in measures]
            seen = {measure for one in own for measure in one.old + one.new} - {THE_FAULT, ANY_FAULT}
            lines += [self._line(f"{speaker}: all replayed", measure, own) for measure in sorted(seen)]
        return lines

    @cached_property
    def worse(self) -> list[Line]:
        return self._beyond_luck(1)

    @cached_property
    def better(self) -> list[Line]:
        return self._beyond_luck(-1)

    def rows(self) -> Iterator[list[str]]:
        for line in self.lines:
            change = "worse" if line in self.worse else "better" if line in self.better else ""
            yield [line.turns, line.measure, *(f"{side.hits} of {side.of}" for side in line.totals), change]

    @property
    def verdict(self) -> str:
        if self.worse:
            return "The new version is worse, by more than luck explains."
        if self.better:
            return "The new version is better, by more than luck explains, and nothing is clearly worse."
        fault = [line.totals for line in self.lines if line.measure == THE_FAULT]
        if fault and not any(side.hits for sides in fault for side in sides):
            return "Neither version had the cause's fault, so this says nothing of the fix."
        return "These replies show no clear difference, which is no proof that there is none."

    def _line(self, turns: str, measure: str, replayed: Sequence[Replayed]) -> Line:
        pairs = (
            (Share(one.old[measure], self.samples), Share(one.new[measure], self.samples)) for one in replayed
        )
        return Line(turns, measure, tuple(pairs))

    def _beyond_luck(self, direction: int) -> list[Line]:
        """Replies to one turn resemble each other, so old and new are set against each other turn by turn."""
        tests = {line.evidence for line in self.lines if line.evidence}
        found = beyond_luck({test: chance_of_rise(_facing(test, direction)) for test in tests})
        return [line for line in self.lines if line.evidence in found]


def _facing(pairs: Pairs, direction: int) -> Pairs:
    return pairs if direction > 0 else tuple((new, old) for old, new in pairs)
