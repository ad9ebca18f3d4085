"""Makes one conversation of a session's spans, in whatever order and however often they arrived."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from datetime import UTC, datetime
from typing import Any

from oracle_pipeline.formats.assembly import assemble
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.details import redacted, split_secrets, usable_secrets, without_secrets
from oracle_pipeline.formats.scores import with_scores
from oracle_pipeline.formats.speakers import first_agent, with_handoffs
from oracle_pipeline.formats.timeline import MAX_MESSAGES, Timeline
from oracle_pipeline.formats.traces.payloads import CUT_SHORT
from oracle_pipeline.formats.traces.thread import Thread, is_caller, key_of, words_of
from oracle_pipeline.formats.traces.trace import Trace
from oracle_pipeline.formats.values import Invalid
from oracle_pipeline.model.conversation import Conversation, Speech
from oracle_pipeline.model.score import Score
from oracle_pipeline.model.span import Span
from oracle_pipeline.privacy.ids import public_turn_key

_FIELDS = [field.name for field in fields(Span)]
_CLOCK_STEP = 0.001  # seconds; some tracers keep no finer time
_NO_CONTENT = "the model calls' messages are absent or cut short: turn on the capture of their whole content"


def sessions_in(spans: Iterable[Span]) -> dict[str, list[Span]]:
    """By the session that a trace's outermost span names, or else by the first trace of its dialogue."""
    traces = _without_echoes(_traces(spans))
    names = {}
    for trace_id, listed in traces.items():
        named = min((span for span in listed if span.session_id), key=lambda span: span.start, default=None)
        if named and named.session_id:
            names[trace_id] = named.session_id
    names |= _first_traces([listed for trace_id, listed in traces.items() if trace_id not in names])
    sessions: dict[str, list[Span]] = defaultdict(list)
    for trace_id, listed in traces.items():
        sessions[names.get(trace_id, trace_id)] += listed
    return sessions


def _without_echoes(traces: dict[str, list[Span]]) -> dict[str, list[Span]]:
    """Where two tracers record one model call, the inner often gives it a trace of its own."""
    calls: dict[tuple[object, ...], list[Span]] = defaultdict(list)
    for listed in traces.values():
        for span in listed:
            if span.kind == "model" and span.produced:
                calls[*words_of(span.given, "caller")[-1:], *map(key_of, span.produced)].append(span)
    echoes = set()
    for alike in calls.values():
        running: list[Span] = []
        for span in sorted(alike, key=lambda span: (span.start, -span.end, span.trace_id)):
            running = [outer for outer in running if outer.end >= span.start]
            if sum(bool(s.kind) for s in traces[span.trace_id]) == 1 and any(
                outer.trace_id != span.trace_id
                and (outer.format, outer.tracer) != (span.format, span.tracer)
                and span.session_id in (None, outer.session_id)
                and span.end <= outer.end + _CLOCK_STEP
                for outer in running
            ):
                echoes.add(span.trace_id)
            elif span.end:
                running.append(span)
    return {trace_id: listed for trace_id, listed in traces.items() if trace_id not in echoes}


def _first_traces(traces: list[list[Span]]) -> dict[str, str]:
    """A trace goes on from one whose whole dialogue is its history, word for word, and only one does."""
    firsts: dict[str, str] = {}
    ends: dict[tuple[object, ...], list[str]] = defaultdict(
        list
    )  # the dialogues that may go on, by what they hold
    for listed in sorted(traces, key=lambda listed: (_start(listed), listed[0].trace_id)):
        models = sorted((s for s in listed if s.kind == "model" and s.produced), key=lambda span: span.start)
        if not models:
            continue
        history = list(models[0].given)
        while history and is_caller(history[-1]):
            history.pop()
        people = frozenset(str(person) for span in listed for person in span.people)
        earlier = ends[people, *map(key_of, history)]
        first = firsts[listed[0].trace_id] = earlier.pop() if earlier else listed[0].trace_id
        ends[people, *map(key_of, (*models[-1].given, *models[-1].produced))].append(first)
    return firsts


def united(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Each span once, with all that its copies say, and with no secret."""
    by_id: dict[tuple[str, str], Span] = {}
    for span in spans:
        known = by_id.get((span.trace_id, span.id))
        if known is not None:
            stated: dict[str, Any] = {name: value for name in _FIELDS if (value := getattr(span, name))}
            stated["scores"] = tuple(dict.fromkeys(known.scores + span.scores))
            span = replace(known, **stated)
        by_id[span.trace_id, span.id] = span
    split = [split_secrets(span.variables or {}) for span in by_id.values()]
    secrets = usable_secrets(secret for _, found in split for secret in found)
    return tuple(
        _blanked(replace(span, variables=facts or None) if span.variables else span, secrets)
        for span, (facts, _) in zip(by_id.values(), split, strict=True)
    )


def conversation_of(session_id: str, spans: Sequence[Span], defaults: Defaults) -> Conversation | None:
    """From spans that are `united`. None where they hold no message."""
    traces = sorted(map(Trace, _traces(spans).values()), key=lambda t: (_start(t.spans), t.spans[0].trace_id))
    thread, scores = Thread(), []
    for trace in traces:
        trace.add_to(thread)
        scores += _scores_of(trace, thread)
    messages = thread.whole()
    models = [span for span in spans if span.kind == "model"]
    has_run = bool(messages) and any(span.kind == "agent" for span in spans)
    is_blank = not any(span.produced for span in models) if models else has_run
    if is_blank and not any(isinstance(m, Speech) for m in messages):
        raise Invalid(_NO_CONTENT)
    if not messages:
        return None
    if len(messages) > MAX_MESSAGES:
        raise Invalid(f"the conversation has more than the limit of {MAX_MESSAGES:,} messages")
    ordered = [span for trace in traces for span in trace.spans]
    speaking = [span for trace in traces for span in trace.speaking]
    is_voice = any(trace.is_voice for trace in traces)
    timeline = Timeline(defaults.catalog)
    timeline.format = Counter(
        span.format for span in [s for s in ordered if s.kind] or ordered
    ).most_common()[0][0]
    timeline.revise(with_handoffs(messages, is_stated=is_voice))
    timeline.prompts = list(dict.fromkeys(span.prompt for span in speaking if span.prompt))
    for span in ordered:
        timeline.skipped |= Counter(dict(span.skipped))  # not added up, as each call repeats the history
    if asides := sum(trace.asides for trace in traces):
        timeline.skipped["a model call that seems to be no part of the conversation"] = asides
    timeline.history_cut = any(span.history_cut for span in speaking[:1]) or CUT_SHORT in timeline.skipped
    lists = (trace.tools_offered(span) for trace in traces for span in trace.speaking)
    offered = [listed for listed in lists if listed is not None]
    tools = {tool.name: tool for listed in offered for tool in listed}
    variables: dict[str, Any] = {}
    for trace in reversed(traces):
        variables |= trace.variables()
    start = _start(ordered)
    conversation = assemble(
        timeline,
        defaults,
        own_id=session_id,
        started_at=datetime.fromtimestamp(start, UTC) if start else None,
        agent_id=first_agent(messages),
        agent_version=next((span.agent_version for span in ordered if span.agent_version), None),
        channel="voice" if is_voice else None,
        briefing=variables or None,
        people=tuple({str(person): person for span in ordered for person in span.people}.values()),
        tools=tuple(tools.values()) if offered else None,
        ended_by=next((span.ended_by for span in reversed(ordered) if span.ended_by), None),
        # Where only the ends of each trace were recorded, what happened between them is unknown.
        has_place_for_calls=any(span.kind in ("model", "turn") and span.produced for span in ordered),
    )
    return with_scores(conversation, scores)


def _traces(spans: Iterable[Span]) -> dict[str, list[Span]]:
    traces = defaultdict(list)
    for span in spans:
        traces[span.trace_id].append(span)
    return traces


def _start(spans: Sequence[Span]) -> float:
    return min((span.start for span in spans if span.start), default=0)


def _blanked(span: Span, secrets: list[str]) -> Span:
    if not secrets:
        return span
    return replace(
        span,
        prompt=span.prompt and redacted(span.prompt, secrets),
        given=tuple(without_secrets(message, secrets) for message in span.given),
        produced=tuple(without_secrets(message, secrets) for message in span.produced),
    )


def _scores_of(trace: Trace, thread: Thread) -> list[Score]:
    """A trace of one exchange lends its id to its last turn, so that scores and grade rows can name it."""
    key = None
    answers = [span for span in trace.speaking if words_of(span.produced, "agent")]
    is_one_exchange = len({tuple(words_of(span.given, "caller")[-1:]) for span in answers}) <= 1
    if is_one_exchange and not trace.is_voice:
        for place in reversed(range(thread.trace_start, len(thread.messages))):
            message = thread.messages[place]
            if isinstance(message, Speech) and message.role == "agent":
                key = public_turn_key(trace.spans[0].trace_id)
                thread.revise(place, replace(message, id=key))
                break
    return [replace(score, turn_key=key) for span in trace.spans for score in span.scores]
