"""What a second record with a stored id is: the same call, grown or corrected, or another call.

Only speech is compared, and by its words, since a later reader may find more calls or take off a wrapper.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

from oracle_pipeline.model.conversation import Anchor, Conversation, Speech

SAME_START = timedelta(seconds=2)
# Shares of the shorter text's words that the longer one has.
NEARLY_ALL = 0.8
HALF = 0.5


def differences(new: Conversation, before: Conversation) -> list[str]:
    """What shows `new` to be another call. Empty if it is the same one."""
    gap = abs(new.started_at - before.started_at) if new.started_at and before.started_at else None
    stated = {
        "start": gap is not None and gap > SAME_START,
        "property": _conflict(new.property_id, before.property_id),
        "thread": _conflict(new.anchor.root_ts, before.anchor.root_ts),
    }
    facts = [name for name, differs in stated.items() if differs]
    ours, theirs = _speeches(new), _speeches(before)
    if stated["start"] or (facts and gap is None):
        # One fact may have been corrected, or be stamped anew on each copy. Then the words must bear it out.
        return (facts if len(facts) > 1 else []) if _tell_one_story(ours, theirs) else [*facts, "words"]
    callers = _share(*_in_step(_callers(ours), _callers(theirs)))
    if gap is None:
        return [] if callers >= NEARLY_ALL else ["words"]
    answers = _answers(ours), _answers(theirs)
    is_retranscribed = all(answers) and _share(*answers) >= NEARLY_ALL
    return [] if callers > HALF or is_retranscribed else [*facts, "words"]


def is_stale(new: Conversation, before: Conversation) -> bool:
    """Whether `new` is shorter because it stops sooner, and not because a correction took something out."""
    if len(new.messages) >= len(before.messages):
        return False
    ours, theirs = _speeches(new), _speeches(before)
    if len(_callers(ours)) < len(_callers(theirs)):
        return True
    return len(ours) <= len(theirs) and all(
        b.text.startswith(a.text) for a, b in zip(ours, theirs, strict=False)
    )


def merged(new: Conversation, before: Conversation) -> Conversation:
    """What was known stays known."""
    return replace(
        new,
        started_at=new.started_at or before.started_at,
        property_id=new.property_id or before.property_id,
        tools=before.tools if new.tools is None else new.tools,
        scores=tuple(dict.fromkeys((*before.scores, *new.scores))),
        anchor=before.anchor if new.anchor == Anchor() else new.anchor,
    )


def _conflict(one: str | None, other: str | None) -> bool:
    return bool(one and other and one != other)


def _tell_one_story(ours: Sequence[Speech], theirs: Sequence[Speech]) -> bool:
    """Message for message. Any two calls may share an opening, so a part must reach the first answer."""
    agree = all(
        a.role == b.role and _share([a], [b]) >= NEARLY_ALL for a, b in zip(ours, theirs, strict=False)
    )
    return agree and (len(ours) == len(theirs) or bool(_answers(ours) and _answers(theirs)))


def _in_step(ours: Sequence[Speech], theirs: Sequence[Speech]) -> tuple[Sequence[Speech], Sequence[Speech]]:
    """As far as both go: a long call holds most of a short one's words somewhere."""
    return ours[: len(theirs)], theirs[: len(ours)]


def _answers(speeches: Sequence[Speech]) -> list[Speech]:
    """The agent's speech, less the greeting."""
    asked = next((at for at, one in enumerate(speeches) if one.role == "caller"), len(speeches))
    return [one for one in speeches[asked:] if one.role == "agent"]


def _callers(speeches: Sequence[Speech]) -> list[Speech]:
    return [one for one in speeches if one.role == "caller"]


def _speeches(conversation: Conversation) -> list[Speech]:
    return [message for message in conversation.messages if isinstance(message, Speech)]


def _share(one: Iterable[Speech], other: Iterable[Speech]) -> float:
    ours, theirs = _words(one), _words(other)
    fewest = min(ours.total(), theirs.total())
    return (ours & theirs).total() / fewest if fewest else 1


def _words(speeches: Iterable[Speech]) -> Counter[str]:
    return Counter(word for one in speeches for word in re.findall(r"\w+", one.text.casefold()))
