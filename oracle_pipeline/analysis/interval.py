"""What happened between two calls, for the checks that ask whether the second was called for."""

import re

from oracle_pipeline.analysis.caller_replies import is_another_language
from oracle_pipeline.analysis.turn_context import Call, RecordSoFar
from oracle_pipeline.analysis.utterance import Utterance, utterances_among
from oracle_pipeline.model.conversation import ToolCall
from oracle_pipeline.text.lazy import lazy
from oracle_pipeline.text.tool_names import sense_of

REACH = 120  # messages. Calls further apart are not compared, so that a call's cost is bounded.
_AROUND = 6  # messages

_AGAIN = re.compile(
    r"\b(?:(?:try|check|look|search|run|send|do (?:it|that)|book|pay|order|charge|submit|text|email"
    r"|verify|pull|review|reset|restart|put|add|go)\w*(?: [\w'-]+){0,8},? (?:again|one more time|once more)"
    r"|one more (?:try|look)|re-?(?:check|try|run|do|send|submit|fresh|verify)\w*"
    r"|(?:double|triple).check|(?:another|second) (?:look|try|go|time|attempt))\b"
)
_HAS_CHANGED = re.compile(
    r"\b(?:(?:i|we|she|he|they)(?:'ve| have| has)? (?:just|now) "
    r"(?!want|need|wonder|thought|like|\w+n't|\w+ my mind)\w+"
    r"|(?<!what )(?:i|we)(?:'ve| have)? (?:already )?"
    r"(?:paid|sent|signed|submitted|uploaded|restarted|rebooted|reset"
    r"|turned|switched|clicked|added|moved|transferred|topped|updated|entered|plugged|did|done|finished)"
    r"|(?:how|what) about now|(?:try|check|see|is|does|has|did|should(?! i | we ))(?: \w+){0,4} now"
    r"|(?<!once )(?<!when )(?<!after )(?:it|that)'s done)\b"
    r"|\band now\W*$|^\W*(?:(?:ok(?:ay)?|all|alright)\W+)?done\b"
)


class Interval:
    def __init__(self, so_far: RecordSoFar, start: int, end: int) -> None:
        self._so_far = so_far
        self._start = start
        self.prompt = so_far.conversation.system_prompt or ""
        self._messages = so_far.conversation.messages[start + 1 : end]

    @lazy
    def speeches(self) -> list[Utterance]:
        return utterances_among(self._messages, self._so_far.heard[-REACH:])

    @lazy
    def replies(self) -> list[Utterance]:
        return [speech for speech in self.speeches if not speech.by_agent]

    @lazy
    def calls(self) -> list[Call]:
        messages = enumerate(self._messages, start=self._start + 1)
        return [self._so_far.call(message, at) for at, message in messages if isinstance(message, ToolCall)]

    @lazy
    def actions(self) -> list[Call]:
        """Those that may have taken effect: one that timed out may have, and so may the caller's own."""
        calls = (call for call in self.calls if call.outcome not in ("refused", "unknown_tool"))
        return [call for call in calls if is_action(call) or call.record.by_caller]

    @property
    def is_asked_again(self) -> bool:
        """By the caller, or by the agent with the caller's reply to follow."""
        offers = [s for s in self.speeches[-2:-1] if s.by_agent and "?" in s.folded]
        offered = [s.folded[start:end] for s in offers for start, end in s.spans]
        asked = (*(reply.folded for reply in self.replies[-3:]), *(text for text in offered if "?" in text))
        return any(map(_AGAIN.search, asked))

    @property
    def is_told_of_a_change(self) -> bool:
        return any(_HAS_CHANGED.search(reply.folded) for reply in self.replies)

    @property
    def is_unreadable(self) -> bool:
        own = [speech.vocabulary for speech in self.speeches]
        around = [speech.vocabulary for speech in self._so_far.heard[-_AROUND:]]  # short lines tell little
        return bool(self.replies) and is_another_language(own) and is_another_language([*around, *own])


def is_action(call: Call) -> bool:
    return call.kind in ("book", "record") and not sense_of(call.record.name).inert
