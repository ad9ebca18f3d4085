"""Finds the records in a parsed JSON value, and gives each to the reader of its format."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeGuard

from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.envelopes import opened
from oracle_pipeline.formats.exchanges import as_exchange
from oracle_pipeline.formats.grade_rows import is_grade_row, read_grade_row
from oracle_pipeline.formats.message_log import is_log, read_log
from oracle_pipeline.formats.messages import is_message, is_message_list
from oracle_pipeline.formats.registry import FORMATS, Format, Read
from oracle_pipeline.formats.score_rows import is_score_row, read_scores
from oracle_pipeline.formats.speech import is_utterance_list
from oracle_pipeline.formats.tools import is_tool, tools_of
from oracle_pipeline.formats.unreadable import why_unreadable
from oracle_pipeline.formats.values import Fields, Invalid, first_of, fold_fields, object_at, object_in
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.text.vocabulary import word_set

_COLLECTIONS = ("conversations", "graderows", "rows", "records", "results", "items", "data")
_OTHER_COLLECTIONS = (
    "calls",
    "chats",
    "sessions",
    "threads",
    "events",
    "logevents",
)  # also records' own fields
_NAMES = ("conversationid", "sessionid")
_OTHER_NAMES = ("chatid", "threadid")
_SHARED_FIELDS = ("tools", "system", "propertyid")
_ROW_FIELDS = word_set(  # no format is known by these, so a row that has no others is spared the search
    "conversationId propertyId turnKey turn kind gradedAt startedAt rubricVersion grade findings judge level "
    "levels slack channel rootTs"
)
_LOOKED_AT = 1_000  # items of a list, to decide whether it holds records at all


def holds_records(value: Any) -> TypeGuard[list[Any]]:
    return isinstance(value, list) and not is_message_list(value) and any(map(is_record, value[:_LOOKED_AT]))


def records_in(value: Any) -> Iterator[tuple[int | None, Any]]:
    """Each record with its number in the list that holds it, or with None where the value is the record."""
    value = as_exchange(value)
    if _is_table_of_messages(value):
        logs = logs_of(enumerate(value, start=1))
        if (len(logs) > 1 and all(log["id"] for _, log in logs)) or _unwrapped(value[0]) is not value[0]:
            yield from logs
            return
    listed = _collection(value) if isinstance(value, dict) else value
    if holds_records(listed):
        yield from enumerate(listed, start=1)
    else:
        yield None, value


def are_messages(values: list[Any]) -> bool:
    """Whether a line of JSON Lines is part of a conversation, and no record of its own."""
    if all(map(is_message, map(_unwrapped, values))):
        return True
    return is_utterance_list(values) and not is_record(values[0])


def _unwrapped(row: Any) -> Any:
    """The message in a row of a session's table, as LangChain and the Agents SDK keep one."""
    if not isinstance(row, dict) or "role" in row or not fold_fields(row).get("sessionid"):
        return row
    inner = first_of(row, "message", "message_data")
    inner = object_in(inner) if isinstance(inner, str) else inner
    return inner if is_message(inner) and not is_record(row) else row


def _is_table_of_messages(value: Any) -> bool:
    first = object_at(value[0]) if isinstance(value, list) and value else {}
    return not fold_fields(first).keys().isdisjoint((*_NAMES, *_OTHER_NAMES)) and are_messages([first])


def logs_of(messages: Iterable[tuple[int, Any]]) -> list[tuple[int, Fields]]:
    """Numbered messages, as a log for each conversation that they name, with the number of its first."""
    numbered = [(number, message, fold_fields(object_at(message))) for number, message in messages]
    # A column that is the same in every row, or missing from some, parts no conversations.
    parting = (n for n in _OTHER_NAMES if all(fields.get(n) for *_, fields in numbered))
    names = [*_NAMES, *(n for n in parting if len({str(fields[n]) for *_, fields in numbered}) > 1)]
    logs: dict[str, tuple[int, dict[str, Any]]] = {}
    for number, message, fields in numbered:
        name = first_of(fields, *names)
        about = {"id": name, "propertyid": fields.get("propertyid"), "messages": []}
        logs.setdefault(str(name), (number, about))[1]["messages"].append(_unwrapped(message))
    return list(logs.values())


def read_record(record: Any, defaults: Defaults) -> list[Read]:
    """Empty for a record that is understood and has nothing to grade. Raises Invalid."""
    if is_message_list(record):
        record = {"messages": record}
    elif is_message(record) and "stop_reason" in record:
        record = {"messages": [record]}  # Anthropic's response is a message, and reads as it does in a list
    elif defaults.format and not (isinstance(record, dict) and _is_known(record)):
        record = opened(record, _is_known) or record
    if isinstance(record, dict):
        if found := _format_for(record, defaults.format):
            try:
                return [_titled(one, found.title) for one in found.read(record, defaults)]
            except Invalid as error:
                raise error.read_as(found.title) from None
        fields = fold_fields(record)
        if is_log(fields):
            return [read_log(fields, defaults)]
        if is_score_row(fields):
            return list(read_scores(fields))
        if is_grade_row(fields):
            return [read_grade_row(fields, defaults)]
    if isinstance(record, list) and record and is_tool(record[0]):
        if tools_of(record) == defaults.tools:
            return []  # the --tools file, met again in the folder that it describes
        raise Invalid("is a list of tools, not of conversations: pass it with --tools")
    if inner := opened(record, _is_known):
        return read_record(inner, defaults)
    raise Invalid(why_unreadable(record))


def is_record(value: Any) -> bool:
    is_bare = _is_known(value) if isinstance(value, dict) else is_message_list(value)
    return is_bare or opened(value, _is_known) is not None


def _is_known(value: Fields) -> bool:
    fields = fold_fields(value)
    return is_log(fields) or _is_verdict(fields) or _recognised(value) is not None


def _is_verdict(fields: Fields) -> bool:
    return is_grade_row(fields) or is_score_row(fields)


def _recognised(record: Fields) -> Format | None:
    if _ROW_FIELDS.issuperset(record):
        return None
    for one in FORMATS:
        if one.recognises(record):
            return one
    return None


def _format_for(record: Fields, name: str | None) -> Format | None:
    """--format speaks of conversations: grade rows beside them are still grade rows."""
    if name is None:
        return _recognised(record)
    fields = fold_fields(record)
    if _is_verdict(fields) and not is_log(fields):
        return None
    return next((one for one in FORMATS if one.name == name), None)


def _titled(read: Read, title: str) -> Read:
    if isinstance(read, Conversation) and read.origin.format != title:
        return replace(read, origin=replace(read.origin, format=title))
    return read


def _collection(wrapper: Fields) -> list[Any] | None:
    """The records of an object that only wraps a list of them."""
    for one in FORMATS:
        if one.unpack and (records := one.unpack(wrapper)) is not None:
            return records
    if isinstance(wrapper.get("simulations"), list):
        return _tau2_simulations(wrapper)
    fields = fold_fields(wrapper)
    lists = [fields[name] for name in _COLLECTIONS if isinstance(fields.get(name), list)]
    if fields.keys() == {"scores"} and isinstance(fields["scores"], list):
        return fields["scores"]  # only on its own, since a call may carry a list by that name
    if not (lists or fields.keys().isdisjoint(_OTHER_COLLECTIONS) or is_record(wrapper)):
        lists = [fields[name] for name in _OTHER_COLLECTIONS if holds_records(fields.get(name))]
    if not lists or is_log(fields) or "transcript" in fields or _recognised(wrapper):
        return None
    shared = {name: fields[name] for name in _SHARED_FIELDS if name in fields}
    return [shared | item if isinstance(item, dict) else item for listed in lists for item in listed]


def _tau2_simulations(results: Fields) -> list[Any]:
    """Their `start_time` is left out: it is a benchmark machine's clock, in no known zone."""
    environment = object_at(results, "info", "environment_info")
    return [
        {name: run.get(name) for name in ("id", "task_id", "trial", "seed", "messages")}
        | {"system": run.get("policy") or environment.get("policy"), "tools": environment.get("tool_defs")}
        for run in map(object_at, results["simulations"])
    ]
