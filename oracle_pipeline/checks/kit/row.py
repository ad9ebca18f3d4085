"""What a row of the decision table says of a case."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Answer:
    matched: bool
    fact: str  # a plain sentence, safe to show
    settled_by: str | None = (
        None  # for "could not determine": a fixed phrase that goes before "would settle it"
    )
    judge: str | None = None  # for a policy cause


def yes(fact: str, settled_by: str | None = None) -> Answer:
    return Answer(True, fact, settled_by)


def no(fact: str) -> Answer:
    return Answer(False, fact)
