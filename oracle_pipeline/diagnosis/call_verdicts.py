"""What is known of the whole conversation when one of its turns, or the call itself, is explained."""

from collections.abc import Sequence
from dataclasses import dataclass

from oracle_pipeline.catalog.model import History
from oracle_pipeline.diagnosis.graded_transcript import GradedTranscript
from oracle_pipeline.diagnosis.pointers import Followed, follow
from oracle_pipeline.model.score import Score


@dataclass(frozen=True)
class CallVerdicts:
    failed: Sequence[Score] = ()
    flagged: Sequence[int | str] = ()  # the turns that have replies, worst first, by number or else key

    def told_under(
        self, turn: int | str | None, transcript: GradedTranscript | None, history: History
    ) -> list[Followed]:
        """Each score goes to one reply: that of its own turn, or else of the worst. None is the call's."""
        followed = (
            follow(score, transcript.turn_named(score.key or "") if transcript else None, transcript, history)
            for score in self.failed
        )
        return [one for one in followed if turn is None or turn == self._likeliest(one)]

    def _likeliest(self, score: Followed) -> int | str | None:
        own = score.turn.number if score.turn else None
        return own if own in self.flagged or not self.flagged else self.flagged[0]


NO_VERDICTS = CallVerdicts()
