"""The promises and claims of a turn, each in its sentence."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from oracle_pipeline.analysis.statements.commitments import Commitment, commitments_in
from oracle_pipeline.analysis.statements.cues import cues_in
from oracle_pipeline.analysis.statements.mentions import (
    is_listed_condition,
    is_set_as_a_quotation,
    without_quotations,
)
from oracle_pipeline.analysis.statements.verbs import lexicon
from oracle_pipeline.analysis.tools.abilities import verbs_of
from oracle_pipeline.analysis.tools.required_tools import RequiredTools, required_tools_of
from oracle_pipeline.analysis.turn_context import TurnContext
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.text.words import fold, sentence_spans

_IDENTIFIER = re.compile(r"\b(?=[A-Z0-9]{5,20}\b)(?:[A-Z]+[0-9]|[0-9]+[A-Z]|(?<=#)[0-9])[A-Z0-9]*")


class Statement(NamedTuple):
    commitment: Commitment
    span: tuple[int, int]

    @property
    def about(self) -> Literal["lookup", "action", "transfer"]:
        act = self.commitment.act
        return "lookup" if act == "lookup" else "transfer" if act == "transfer" else "action"

    def required(self, context: TurnContext) -> RequiredTools:
        return required_tools_of(self.commitment, context)

    def identifiers(self, context: TurnContext) -> list[str]:
        """The order numbers and booking codes that the sentence names."""
        return _IDENTIFIER.findall(context.said.sentence(self.span))

    def finding(
        self, key: str, reason: str, required: RequiredTools, context: TurnContext, tool: str | None = None
    ) -> Finding:
        return Finding(
            key,
            subject=subject_of(self.about, required.topics),
            reason=reason,
            followed_by=context.followed_by,
            sentence=context.said.sentence(self.span),
            topics=required.topics,
            tool=tool,
            about=self.about,
            able=required.tools,
            is_promise=self.commitment.is_promise,
            fired=(self.commitment.verb, *self.commitment.thing),
        )


def subject_of(about: str, topics: tuple[str, ...]) -> str:
    return f"{about}: {', '.join(topics)}" if topics and topics != (about,) else about


@lru_cache(maxsize=1)  # several checks ask about the same turn
def statements_of(context: TurnContext) -> list[Statement]:
    said, verbs = context.said, verbs_of(context.catalog)
    cues = cues_in(said.folded, said.vocabulary, verbs)
    if not cues:
        return []
    spans: dict[str, tuple[int, int]] = {}  # a sentence that is said again commits to nothing more
    for start, end in _sentences_at(cues, said.speech.text):
        spans.setdefault(said.folded[start:end].strip(), (start, end))
    statements = []
    for start, end in spans.values():
        commitments = commitments_in(without_quotations(said.folded[start:end]), verbs)
        if commitments and not (
            is_listed_condition(said.folded, start) or is_set_as_a_quotation(said.folded, start)
        ):
            statements += [Statement(commitment, (start, end)) for commitment in commitments]
    return statements


def _sentences_at(offsets: list[int], text: str) -> Iterator[tuple[int, int]]:
    """Only the lines that hold an offset are split into sentences."""
    line_end = 0
    for offset in offsets:
        if offset < line_end:
            continue
        line_start, line_end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset) + 1 or len(text)
        for start, end in sentence_spans(text[line_start:line_end]):
            if bisect_left(offsets, line_start + start) < bisect_left(offsets, line_start + end):
                yield line_start + start, line_start + end


def is_bridge(sentence: str) -> bool:
    """Whether it is a first-person promise to look something up, such as "let me check"."""
    folded = fold(sentence)
    said = (
        c for start, end in sentence_spans(sentence) for c in commitments_in(folded[start:end], lexicon())
    )
    return any(commitment.is_promise and commitment.act == "lookup" for commitment in said)
