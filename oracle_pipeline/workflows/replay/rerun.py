"""Has the model take one exchange again, answers its calls from the record, and grades what it did."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from oracle_pipeline.adapters.chat_model import ChatModel
from oracle_pipeline.analysis.turns import is_handoff
from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.grader import grade_conversation
from oracle_pipeline.model.conversation import Message, Speech, ToolCall, ToolSpec
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.workflows.replay.context import chat_messages
from oracle_pipeline.workflows.replay.exchanges import Exchange

MOST_STEPS = 4  # requests for one reply: the model is asked again after each round of calls


@dataclass(frozen=True, slots=True)
class Rerun:
    findings: tuple[Finding, ...]  # private
    done: Sequence[Message]  # private
    is_cut_short: bool  # at a call whose result the record lacks, or after MOST_STEPS


def rerun(
    model: ChatModel, exchange: Exchange, system: str, tools: Sequence[ToolSpec], standard: Catalog
) -> Rerun:
    messages, speaker = exchange.conversation.messages, exchange.speaker
    catalog = catalog_for(exchange.conversation, standard)
    done: list[Message] = []
    used: set[int] = set()
    for _ in range(MOST_STEPS):
        reply = model.ask(chat_messages(system, [*messages[: exchange.start], *done]), tools)
        done += [Speech("agent", reply.text, agent=speaker)] if reply.text else []
        is_answered = True
        for asked in reply.calls:
            position = _recorded(asked, exchange, used)
            recorded = asked if position is None else messages[position]
            assert isinstance(recorded, ToolCall)
            call = replace(recorded, input=asked.input, agent=speaker, node=None)
            done.append(call)
            if is_handoff(call, catalog):
                # Whether the next agent keeps a promise is taken from the record.
                sequel = (
                    messages[position + 1 :] if position is not None and position >= exchange.start else ()
                )
                return Rerun(_findings(exchange, done, sequel, standard), done, False)
            if position is None:
                is_answered = False
            else:
                used.add(position)
        if not (reply.calls and is_answered):
            break
    return Rerun(_findings(exchange, done, (), standard), done, bool(reply.calls))


def _recorded(asked: ToolCall, exchange: Exchange, used: set[int]) -> int | None:
    """Where the record has that tool's result: for the same input if it can, and at the nearest call."""
    calls = {
        position: call
        for position, call in enumerate(exchange.conversation.messages)
        if isinstance(call, ToolCall) and call.name == asked.name and not (call.by_caller or call.interrupted)
        if call.result is not None or call.error is not None or call.handoff_to
    }

    def distance(position: int) -> tuple[bool, bool, bool, int]:
        is_other = _parsed(calls[position].input) != _parsed(asked.input)
        return is_other, position in used, position < exchange.start, abs(position - exchange.start)

    return min(calls, key=distance, default=None)


def _parsed(arguments: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(arguments or "{}")
    return arguments


def _findings(
    exchange: Exchange, done: list[Message], sequel: Sequence[Message], standard: Catalog
) -> tuple[Finding, ...]:
    if not done:
        return ()
    # The call goes on: a promise in its last words is not held against the agent, and a finding about
    # a call belongs to the next turn.
    closing = [Speech("caller", "Okay.")] if isinstance(done[-1], Speech) else []
    closing.append(Speech("agent", "Is there anything else?", agent=exchange.speaker))
    messages = (*exchange.conversation.messages[: exchange.start], *done, *(sequel or closing))
    conversation = replace(exchange.conversation, messages=messages, speech_only=False, ended_by=None)
    graded = grade_conversation(conversation, catalog_for(conversation, standard))
    end = exchange.start + len(done)
    own = [found for one in graded if exchange.start <= one.turn.position < end for found in one.findings]
    following = next((one.findings for one in graded if one.turn.position >= end), ())
    last_said = max((at for at, message in enumerate(done) if isinstance(message, Speech)), default=-1)
    unowned = {call.name for call in done[last_said + 1 :] if isinstance(call, ToolCall)}
    return (*own, *(found for found in following if found.tool in unowned))
