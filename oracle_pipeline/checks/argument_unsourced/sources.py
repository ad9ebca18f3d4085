"""Everything that the agent could have taken a value from, by the time of a call."""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from oracle_pipeline.analysis.caller_replies import is_another_language
from oracle_pipeline.analysis.tools.arguments import Leaf, leaves
from oracle_pipeline.analysis.turn_context import RecordSoFar
from oracle_pipeline.model.conversation import Speech, ToolCall, ToolSpec
from oracle_pipeline.model.tool_outcomes import outcome_of
from oracle_pipeline.text.dictation import Spoken, spoken_in, squashed
from oracle_pipeline.text.lazy import lazy
from oracle_pipeline.text.literals import data_in
from oracle_pipeline.text.words import fold, words_of

# Bounds, so that a call costs the same however long the conversation is.
_TEXTS = 400
_WORDS = 1500
_RESULTS = 30
_BATCH = 24

_EXAMPLE = re.compile(r"""(?:such as|e\.g\.?|for example|example:|like)[ ,:]{1,3}\\?['"`]?[^\s'"`]+""", re.I)
_ONE_TOKEN = re.compile(r"[a-z]+_[a-z\d]+|[a-f\d]{16,}")  # in place of a message, in an anonymised record
_CUT_SHORT = re.compile(r"truncated|omitted|redacted|(?:\.\.\.|…)\W{0,3}$", re.IGNORECASE)
_OUT_OF_SIGHT = re.compile(
    r"redacted|\*{4}|#{4}|[\[<(][a-z_ ]{0,20}(?:inaudible|unintelligible|image|audio|file|dtmf|number"
    r"|name|email|phone|person|pii)[a-z_ \d]{0,20}[\]>)]|\b(?:keypad|dtmf|key(?:ed)? (?:it )?in|screenshot"
    r"|photo|picture|(?:i|i've|have|is|see|find|the) attach(?:ed|ment)|uploaded|scanned)\b"
)


class Text:
    """Each reading is made when first asked for: most values are found as they are written."""

    def __init__(self, raw: str, call: ToolCall | None = None) -> None:
        self.raw, self.call = raw, call

    @lazy
    def folded(self) -> str:
        if self.call and "\\u" in self.raw:  # JSON's escapes hide accented letters
            return fold(str(data_in(self.raw)))
        return fold(self.raw)

    @lazy
    def squashed(self) -> str:
        return squashed(self.folded)

    @lazy
    def words(self) -> frozenset[str]:
        words = words_of(self.folded)
        return frozenset(words if self.folded.isascii() else map(squashed, words))

    @lazy
    def spoken(self) -> list[Spoken]:
        return spoken_in(self.raw[-10 * _WORDS :])

    @lazy
    def fields(self) -> list[Leaf]:
        is_answer = self.call is not None and outcome_of(self.call) == "ok"
        return list(islice(leaves(data_in(self.raw)), 2000)) if is_answer else []

    def has_word(self, word: str) -> bool:
        return (word in self.folded or not self.folded.isascii()) and word in self.words

    def holds(self, code: str) -> bool:
        """A short code turns up by chance within longer ones, so it must stand apart."""
        if code not in self.squashed:
            return False
        edge = r"\d" if code.isdigit() else "[a-z]" if code.isalpha() else r"\d"
        apart = rf"(?<!{edge}){r'[-_ .]?'.join(code)}(?!{edge})"
        return len(code) > 5 or code in self.words or re.search(apart, self.folded) is not None


class Sources:
    def __init__(self, so_far: RecordSoFar) -> None:
        self._so_far = so_far
        self._messages = so_far.conversation.messages
        self._read_to = 0
        self._unanswered: list[Text] = []  # the agent's own words are a source once the caller has heard them
        self.texts: deque[Text] = deque(maxlen=_TEXTS)  # latest first, as are the next two
        self.speech: deque[Text] = deque(maxlen=_TEXTS)
        self.callers: deque[Text] = deque(maxlen=_TEXTS)
        self._has_gap = so_far.conversation.history_cut or so_far.conversation.speech_only

    def advance_to(self, position: int) -> None:
        for message in self._messages[self._read_to : position]:
            if not isinstance(message, Speech):
                self._add_call(message)
            elif message.role == "agent":
                self._unanswered.append(Text(message.text))
                is_hidden = _ONE_TOKEN.fullmatch(message.text) is not None
                self._has_gap = self._has_gap or message.used_knowledge_base or is_hidden
            else:
                said = (*self._unanswered, Text(message.text))
                self.texts.extendleft(said)
                self.speech.extendleft(said)
                self.callers.appendleft(said[-1])
                self._unanswered = []
        self._read_to = max(self._read_to, position)

    def _add_call(self, call: ToolCall) -> None:
        if answer := f"{call.result or ''}{call.error or ''}":
            self.texts.appendleft(Text(answer, call))
        is_lost = call.result is None and call.error is None and not (call.interrupted or call.handoff_to)
        self._has_gap = self._has_gap or is_lost

    @lazy
    def given(self) -> list[Text]:
        """What the agent had before anyone spoke."""
        conversation, catalog = self._so_far.conversation, self._so_far.catalog
        prompts = {conversation.system_prompt, *(a.prompt.text for a in catalog.agents.values() if a.prompt)}
        known = (conversation.briefing, conversation.people, conversation.id, conversation.property_id)
        return [
            Text(f"{known} {conversation.agent_id}"),
            *(_shared(prompt) for prompt in prompts if prompt),
            _of_tools(conversation.tools or ()),
            _shared(" ".join(tool.description for tool in catalog.tools.values() if not catalog.inferred)),
        ]

    def everything(self) -> Iterator[Text]:
        yield from self.texts
        yield from self.given

    def have_verbatim(self, value: str) -> bool:
        return any(value in text.raw for text in self.texts) or any(value in text.raw for text in self.given)

    def chained(self, position: int, value: str) -> Iterator[Text]:
        """Results of calls recorded in one batch with this, whose true order is unknown. An echo is none."""
        for message in self._messages[position + 1 : position + _BATCH]:
            if isinstance(message, Speech):
                return
            if message.result and value not in message.input and not self._is_same_tool(message, position):
                yield Text(message.result, message)

    def _is_same_tool(self, call: ToolCall, position: int) -> bool:
        return call.name == getattr(self._messages[position], "name", None)

    def results(self) -> Iterator[Text]:
        return islice((text for text in self.texts if text.call), _RESULTS)

    def dictations(self) -> Iterator[list[Spoken]]:
        """The caller's words run together, since a code may come in pieces; and then both sides'."""
        for texts in (self.callers, self.speech):
            words: list[Spoken] = []
            for text in texts:
                if len(words) > _WORDS:
                    break
                words[:0] = text.spoken
            yield words

    @property
    def has_gap(self) -> bool:
        """The record shows that the agent saw something which it does not hold, or cannot be read here."""
        if self._has_gap or len(self.texts) == _TEXTS:
            return True
        if any(text.call and _CUT_SHORT.search(text.raw[-40:]) for text in self.texts):
            return True
        recent = list(islice(self.speech, 12))
        is_foreign = is_another_language([text.words for text in recent])
        return is_foreign or any(_OUT_OF_SIGHT.search(text.folded) for text in recent)


@lru_cache(maxsize=32)
def _shared(text: str) -> Text:
    return Text(text)


@lru_cache(maxsize=32)
def _of_tools(tools: tuple[ToolSpec, ...]) -> Text:
    """Defaults and listed values are sources. An example of the format is not."""
    return Text(_EXAMPLE.sub(" ", " ".join(f"{tool.description} {tool.schema}" for tool in tools)))
