"""What can truthfully be said about a cause's fix, as one turn sees it."""

from dataclasses import dataclass, field
from typing import Literal

from oracle_pipeline.model.opinions import Opinions

FixState = Literal[
    "none",  # this kind of cause has no pull request
    "not_proposed",  # it could have one, but nothing is drafted here: a scan, or no git repository
    "opening",  # this turn won the claim
    "drafting",  # being drafted for an earlier turn
    "waiting",  # the day's cap is reached
    "muted",  # nothing is drafted until the cause is unmuted
    "marked_wrong",  # nor until one of its turns is marked right
    "proposed",  # open and confirmed held, or a local branch
    "not_held",  # open, but the hold could not be confirmed
    "released",  # open, and a person has ended the hold
    "merged",
    "declined",
    "failed",  # could not be drafted
]


@dataclass(frozen=True, slots=True)
class FixStatus:
    state: FixState
    url: str | None = None  # None for a local branch
    for_earlier_turn: bool = False
    opinions: Opinions = field(default_factory=Opinions)
    is_unwritten: bool = False  # what is proposed is only a failing eval
