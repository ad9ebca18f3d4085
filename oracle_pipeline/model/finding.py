"""One check firing on one turn."""

from dataclasses import dataclass, field
from typing import Literal

FollowedBy = Literal["transfer_agent", "transfer_number", "lookup", "book", "record", "none"]


About = Literal["lookup", "action", "transfer", "money", "time", "call", "words"]


@dataclass(frozen=True, slots=True)
class Finding:
    key: str
    subject: str  # safe to show: topics, tool names and fixed words, never a span of speech
    reason: str  # safe to show: fixed wording
    followed_by: FollowedBy = "none"
    sentence: str = ""  # private: the sentence that fired, as spoken
    topics: tuple[str, ...] = ()
    tool: str | None = None  # the call that faulted, was refused or was repeated
    about: About | None = None  # what was promised, claimed, stated or repeated
    able: tuple[str, ...] | None = None  # the catalog's tools that could do or back it, where a check said
    figure: str = field(default="", compare=False)  # private: the words of the figure that fired
    is_promise: bool = False  # said as still to come, rather than as done
    is_wrong_total: bool = False
    held_by: str | None = None  # the tool whose result holds another value for the same thing
    is_unverified: bool = False  # neither backed nor disproved: a lead, which takes no points
    rule: str | None = None  # the id of the team's rule that was broken
    # Private: the verb that fired and then its object, by which the clause to quote is found.
    fired: tuple[str, ...] = field(default=(), compare=False, repr=False, kw_only=True)
    takes: int | None = field(default=None, compare=False)  # in place of the check's deduction
    argument: str | None = field(default=None, repr=False)  # the input at fault; empty if unsafe to name
    # The words of the prompt's sentence that it passed.
    limit: str = field(default="", repr=False, kw_only=True)
    call_at: int | None = field(default=None, compare=False, repr=False)  # its call's place in the messages
    # Of the findings about one call that have this set, only the heaviest counts: they are one fault.
    is_one_per_call: bool = field(default=False, compare=False, repr=False)
