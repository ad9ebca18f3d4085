"""One trace: which of its spans are the conversation, and which are the work behind it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from oracle_pipeline.formats.traces.attributes import PROMPT_VARIABLES
from oracle_pipeline.formats.traces.payloads import decoded
from oracle_pipeline.formats.traces.thread import Thread, is_caller, key_of, words_of
from oracle_pipeline.formats.values import MAX_DEPTH, payload_of
from oracle_pipeline.model.conversation import Message, Speech, ToolCall, ToolSpec
from oracle_pipeline.model.span import Span


class Trace:
    def __init__(self, spans: Sequence[Span]) -> None:
        self._by_id = {span.id: span for span in spans}
        self._above = {span.id: list(self._ancestors(span)) for span in spans}
        self.spans = sorted(spans, key=lambda span: (span.start, len(self._above[span.id])))
        self.is_voice = any(span.kind == "turn" for span in spans)
        self.speaking: list[Span] = []  # the model calls whose prompts and tools are the conversation's
        self.asides = 0  # model calls left out on no better evidence than their shape
        self._tools = [span for span in self.spans if span.kind == "tool"]
        self._within: dict[str | None, list[Span]] = defaultdict(list)  # by the tool that they ran inside
        for span in self.spans:
            self._within[self._tool_around(span)].append(span)

    def add_to(self, thread: Thread) -> None:
        thread.trace_start = len(thread.messages)
        if self.is_voice:
            self._add_voice(thread)
        else:
            self._add_text(thread)

    def variables(self) -> dict[str, Any]:
        """What the app stated of the whole trace. Inner spans' metadata is the framework's own."""
        return {
            name: value
            for span in reversed(self.spans)
            for name, value in (span.variables or {}).items()
            if name == PROMPT_VARIABLES or not self._above[span.id]
        }

    def tools_offered(self, span: Span) -> tuple[ToolSpec, ...] | None:
        """Some tracers list them on the agent's span, and not on each of its model calls."""
        agents = (above for above in self._above[span.id] if above.kind == "agent")
        return span.tools if span.tools is not None else next((agent.tools for agent in agents), None)

    def _ancestors(self, span: Span) -> Iterator[Span]:
        for _ in range(MAX_DEPTH):  # so that parents that form a ring end
            parent = self._by_id.get(span.parent_id or "")
            if parent is None or parent is span:
                return
            yield (span := parent)

    def _agent_of(self, span: Span) -> str | None:
        return next((one.agent for one in (span, *self._above[span.id]) if one.agent), None)

    def _tool_around(self, span: Span) -> str | None:
        """Some tracers hang a sub-agent beside the tool that ran it, so another agent's time counts too."""
        if tool := next((one for one in self._above[span.id] if one.kind == "tool"), None):
            return tool.id
        agent = self._agent_of(span)
        if agent is None or span.kind not in ("model", "tool"):
            return None
        around = (
            tool.id
            for tool in reversed(self._tools)
            if tool.start < span.start <= span.end < tool.end and self._agent_of(tool) not in (agent, None)
        )
        return next(around, None)

    def _spoken(self, span: Span, message: Message) -> Message:
        return (
            message if is_caller(message) else replace(message, agent=message.agent or self._agent_of(span))
        )

    def _run(self, span: Span, thread: Thread, depth: int = 0) -> None:
        """A sub-agent's words are the tool's business, but its calls were really made."""
        call = self._spoken(span, span.produced[0])
        inner = Thread()
        inside = self._within[span.id] if depth < MAX_DEPTH and not self.is_voice else []
        for step in self._steps(inside):
            if step.kind == "model":
                inner.recall(step.given)
                for message in step.produced:
                    inner.add(message)
            elif step.kind == "tool" and _calls_in(step.produced) != _calls_in([call]):  # else traced twice
                self._run(step, inner, depth + 1)
        known = set(map(key_of, thread.messages))  # a sub-agent may be shown its caller's history
        calls = [m for m in inner.whole() if isinstance(m, ToolCall) and (m.agent or key_of(m) not in known)]
        if isinstance(call, ToolCall):
            thread.run(call, [replace(m, agent=None, handoff_to=None) for m in calls])

    def _steps(self, spans: list[Span]) -> list[Span]:
        """Several layers often trace one model call. The innermost that has its answer stands for them."""
        models = [span for span in spans if span.kind == "model"]
        answered = [span for span in models if span.produced]
        outer = {above.id for span in answered for above in self._above[span.id]}
        whole = {span.id for span in answered} - outer
        return [
            span
            for span in spans
            if span.kind in ("tool", "retrieval")
            or span.id in whole
            or (
                span.kind == "model"
                and span.id not in outer
                and whole.isdisjoint(above.id for above in self._above[span.id])
            )
        ]

    def _add_voice(self, thread: Thread) -> None:
        """A turn keeps only its last words. Those before a tool call are in its earlier drafts."""
        drafts: dict[str | None, list[Span]] = defaultdict(list)
        for span in self.spans:
            if span.kind == "draft":
                drafts[span.parent_id].append(span)
        self.speaking = [span for span in self.spans if span.kind in ("model", "draft")]
        for span in self.spans:
            said = span.produced
            if span.kind == "tool":
                self._run(span, thread)
                continue
            if span.kind == "turn":
                _hear(span, thread)
                said = () if drafts[span.id] else said
            elif span.kind != "draft":
                continue
            elif span is drafts[span.parent_id][-1] and span.parent_id in self._by_id:
                said = self._by_id[span.parent_id].produced
            for message in said:
                thread.add(self._spoken(span, message))

    def _add_text(self, thread: Thread) -> None:
        steps = self._steps(self._within[None])
        frame = self._frame(steps)
        state = frame.produced if frame and any(map(is_caller, frame.produced)) else ()
        asked_to = max((n + 1 for n, message in enumerate(state) if is_caller(message)), default=0)
        given = state[:asked_to] or (frame.given if frame else ())
        reply = frame.produced[asked_to:] if frame else ()
        answers = words_of(reply, "agent")
        models = [step for step in steps if step.kind == "model"]
        self.speaking = self._main_line(models, answers) or ([frame] if frame else [])
        speaking = {span.id for span in self.speaking}
        is_framed = bool(state) or not any(
            words_of(span.given, "caller") for span in models if span.id in speaking
        )
        if is_framed:
            thread.recall(given)
        if frame and not (models or state) and _calls_in(reply):  # the agent's span is all that spoke
            for message in reply:
                thread.add(self._spoken(frame, message))
            reply = ()
        has_read = False  # documents, which are not in the record
        for step in steps:
            has_read |= step.kind == "retrieval"
            if step.kind == "tool":
                self._run(step, thread)
            elif step.id in speaking:
                history, is_wrapped = _as_asked(step.given, given)
                thread.recall([m for m in step.given if isinstance(m, ToolCall)] if state else history)
                for message in _as_answered(step.produced, answers, is_final=bool(state)):
                    if isinstance(message, Speech) and (has_read or is_wrapped):
                        message = replace(message, used_knowledge_base=True)
                    thread.add(self._spoken(step, message))
        if state:
            thread.recall(state)
        elif frame and not any(words_of(span.produced, "agent") for span in models if span.id in speaking):
            for message in reply:
                if isinstance(message, Speech):
                    thread.add(self._spoken(frame, replace(message, used_knowledge_base=has_read)))

    def _frame(self, steps: list[Span]) -> Span | None:
        """The outermost span around all the steps: its input and output are what the caller said and got."""
        inside = {step.id for step in steps}
        frames = [
            span
            for span in self._within[None]
            if span.id not in inside
            and (span.given or span.produced)
            and all(any(above is span for above in self._above[step.id]) for step in steps)
        ]
        return min(frames, key=lambda s: (not (s.given and s.produced), len(self._above[s.id])), default=None)

    def _main_line(self, models: list[Span], answers: list[str]) -> list[Span]:
        """Routers, guards and titlers are model calls too. Calls with one prompt or history are a line."""
        lines: list[list[Span]] = []
        for span in models:
            shown = set(map(key_of, span.given))
            for line in reversed(lines):
                if (span.prompt and span.prompt == line[-1].prompt) or any(
                    key_of(m) in shown for m in line[-1].produced
                ):
                    line.append(span)
                    break
            else:
                lines.append([span])
        ran = _calls_in([tool.produced[0] for tool in self._tools])
        acting = [line for line in lines if _acts(line, ran)]
        answering = [line for line in lines if any(_holds(s.produced, answers) for s in line)]
        if answering:
            main = acting + answering
        else:
            prose = [line for line in lines if not all(map(_is_data, words_of(line[-1].produced, "agent")))]
            talking = [line for line in prose if line[0].tools or words_of(line[-1].given, "agent")]
            main = (
                acting + (talking or ([] if any(line in prose for line in acting) else prose[-1:]))
                or lines[-1:]
            )
        if not answering:  # a call that was never answered may alone hold the caller's last words
            main = main + [ln for ln in lines if not ln[-1].produced and words_of(ln[-1].given, "agent")]
        chosen = {span.id for line in main for span in line}
        self.asides = 0 if answering else sum(bool(span.produced) for span in models if span.id not in chosen)
        kept = [span for span in models if span.id in chosen]
        while answering and not (_holds(kept[-1].produced, answers) or _calls_in(kept[-1].produced)):
            kept.pop()  # it read the finished conversation, for a title or a summary
        return kept


def _hear(turn: Span, thread: Thread) -> None:
    """An agent's turn repeats what the caller's turns before it recorded, unless that was typed."""
    heard: list[Message] = []
    for message in reversed(thread.messages):
        if not is_caller(message):
            break
        heard.insert(0, message)
    for words, message in zip(words_of(turn.given, "caller"), turn.given, strict=True):
        if words not in " ".join(words_of(heard, "caller")):
            thread.add(message)


def _acts(line: list[Span], ran: set[str]) -> bool:
    """Whether it called a tool that ran. A call that nothing answers is only structured output."""
    answered = _calls_in([message for span in line[1:] for message in span.given])
    return any(_calls_in(span.produced) & (ran | answered) for span in line)


def _calls_in(messages: Sequence[Message]) -> set[str]:
    return {message.name for message in messages if isinstance(message, ToolCall)}


def _is_data(text: str) -> bool:
    return isinstance(decoded(text), dict | list)


def _answer_in(text: str, answers: list[str]) -> str | None:
    """The answer that a model's words became: the same, a part of it, or a field of its structured output."""
    if text in answers:
        return text
    if _is_data(text):
        return next((a for a in answers if payload_of([a])[2:-2] in payload_of(decoded(text))), None)
    return text if any(text in answer and 2 * len(text) > len(answer) for answer in answers) else None


def _holds(produced: Sequence[Message], answers: list[str]) -> bool:
    return any(_answer_in(text, answers) for text in words_of(produced, "agent"))


def _as_answered(produced: Sequence[Message], answers: list[str], *, is_final: bool) -> Iterator[Message]:
    """`is_final`: the answers are all that the caller was told."""
    for message in produced:
        if isinstance(message, ToolCall):
            yield message
        elif message.role == "agent":
            text = key_of(message)[1]
            answer = _answer_in(text, answers)
            if answer or not is_final:
                yield replace(message, text=answer) if answer and answer != text else message


def _as_asked(history: Sequence[Message], given: Sequence[Message]) -> tuple[Sequence[Message], bool]:
    """The caller's own words in place of a template around them, and whether there was one."""
    asked = [message for message in given if is_caller(message)][-1:]
    place = max((n for n, message in enumerate(history) if is_caller(message)), default=None)
    if not asked or place is None:
        return history, False
    words, shown = key_of(asked[0])[1], key_of(history[place])[1]
    if words == shown or words not in shown:
        return history, False
    return [*history[:place], *asked, *history[place + 1 :]], True
