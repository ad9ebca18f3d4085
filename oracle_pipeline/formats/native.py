"""The Oracle's own messages: `{role, text}`, and `{role: "tool", name, input, result, error}`."""

from oracle_pipeline.formats.timeline import Call, Timeline, role_of
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    error_of,
    flag_of,
    id_of,
    payload_of,
    result_of,
    tool_name_of,
)


def claims(message: Fields) -> bool:
    return "role" in message


def add_message(message: Fields, timeline: Timeline) -> None:
    role = role_of(message)
    if role == "tool":
        timeline.add(_call(message))
    elif "text" in message:
        timeline.say(role, timeline.words(message["text"], "text"), message)
    elif isinstance(message.get("message"), str):
        timeline.say(role, message["message"], message)
    elif len(message) > 1:
        raise Invalid("has neither text nor content")


def _call(message: Fields) -> Call:
    stated = message.get("result", message.get("output", message.get("text")))
    result = None if stated is None else result_of(stated)
    return Call(
        tool_name_of(message.get("name")),
        payload_of(message.get("input", message.get("arguments"))),
        result,
        error_of(message.get("error"), result),
        interrupted=flag_of(message.get("interrupted"), "interrupted"),
        agent=id_of(message.get("agent"), "agent"),
    )
