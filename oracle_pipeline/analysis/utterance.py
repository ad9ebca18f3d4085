"""One message, read once for all the checks."""

from bisect import bisect_left
from collections.abc import Iterable

from oracle_pipeline.model.conversation import Speech, ToolCall
from oracle_pipeline.text.counts import counts_said
from oracle_pipeline.text.figures import figures_in
from oracle_pipeline.text.lazy import lazy
from oracle_pipeline.text.units import Figure
from oracle_pipeline.text.vocabulary import concept
from oracle_pipeline.text.words import fold, sentence_at, sentence_spans, words_of


class Utterance:
    """Each reading is made when first asked for: most of a caller's messages never need any."""

    def __init__(self, speech: Speech) -> None:
        self.speech = speech
        self.by_agent = speech.role == "agent"
        self.folded = fold(speech.text)

    @lazy
    def vocabulary(self) -> frozenset[str]:
        return frozenset(words_of(self.folded))

    @lazy
    def concepts(self) -> frozenset[str]:
        return frozenset(map(concept, self.vocabulary))

    @lazy
    def spans(self) -> list[tuple[int, int]]:
        return sentence_spans(self.speech.text)

    @lazy
    def figures(self) -> list[Figure]:
        return figures_in(self.folded, self.vocabulary)

    @lazy
    def counts(self) -> list[float]:
        return list(dict.fromkeys(counts_said(self.folded, self.figures)))

    def span_at(self, offset: int) -> tuple[int, int]:
        """The sentence that holds this character."""
        return self.spans[max(0, bisect_left(self.spans, (offset + 1,)) - 1)]

    def sentence(self, span: tuple[int, int]) -> str:
        return sentence_at(self.speech.text, span)


def utterances_among(messages: Iterable[Speech | ToolCall], read: Iterable[Utterance]) -> list[Utterance]:
    """The speech among these messages. One that is in `read` keeps the readings already made of it."""
    known = {id(each.speech): each for each in read}
    return [known.get(id(each)) or Utterance(each) for each in messages if isinstance(each, Speech)]
