"""Looks back from a refusal for the latest word on the thing that was refused."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from oracle_pipeline.analysis.interval import REACH, Interval, is_action
from oracle_pipeline.analysis.tools.arguments import (
    answer_of,
    arguments_in,
    canonical,
    key_words,
    naming_values,
)
from oracle_pipeline.analysis.turn_context import Call, RecordSoFar, TurnContext
from oracle_pipeline.checks.precondition_ignored.records import (
    is_asked_of_the_same,
    leaves_out_the_time,
    may_be_about,
    own_fields,
    records_about,
)
from oracle_pipeline.checks.precondition_ignored.refusal import AT_LEAST, LIMITS, Refusal, numbers_in
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.text.dates import weekdays_in
from oracle_pipeline.text.literals import data_in
from oracle_pipeline.text.tool_names import sense_of
from oracle_pipeline.text.vocabulary import FUNCTION_WORDS, concept, singular, word_set
from oracle_pipeline.text.words import fold, sentence_spans, words_of

KEY = "precondition_ignored"

IN_RESULT = "tried an action that a result had ruled out"
IN_BRIEFING = "tried an action that the briefing had ruled out"
IN_PROMPT = "went past a limit that its prompt states"

_CALLS = 30  # looked back over
_SHORT = 300  # characters of a result in prose that is about one thing
_INSISTS = re.compile(
    r"\b(?:anyway|regardless|(?:just|at least|please|you|still) try|try (?:\w+ )?again"
    r"|give it a (?:try|go|shot))\b"
)
_UP_TO = re.compile(r"\b(?:up to|at most|(?:more|larger|greater) than|over|above|exceed\w*)\b")
_ID_WORDS = word_set("id number no code")
_OPENINGS = word_set("available availability slot opening time")


class Detector:
    def __init__(self, so_far: RecordSoFar) -> None:
        self._so_far = so_far

    def findings(self, context: TurnContext) -> Iterator[Finding]:
        for call in context.owned_calls:
            if call.outcome == "refused" and is_action(call) and (found := self._finding(call, context)):
                yield found

    def _finding(self, call: Call, context: TurnContext) -> Finding | None:
        before = Interval(self._so_far, max(-1, call.position - REACH), call.position)
        refusal = Refusal(call.record, before)
        source = _source(refusal, before)
        limit = "" if source else _limit_in_prompt(refusal, before.prompt)
        is_briefed = not source and self._was_briefed(refusal, before)
        reason = IN_RESULT if source else IN_BRIEFING if is_briefed else IN_PROMPT if limit else None
        if reason is None:
            return None
        since = Interval(self._so_far, source.position, call.position) if source else before
        is_excused = since.is_told_of_a_change or since.is_unreadable
        is_excused = is_excused or (since.is_asked_again and (source is None or is_action(source)))
        is_excused = is_excused or any(_INSISTS.search(reply.folded) for reply in since.replies[-1:])
        # With no id and no word between, the two may have been called at once, or be of different things.
        is_excused = is_excused or bool(source and not since.speeches and not refusal.arguments)
        # So may two actions, where the first is what barred the second.
        is_barred_by_a_deed = source is not None and source.outcome == "ok" and is_action(source)
        is_excused = is_excused or (is_barred_by_a_deed and not since.speeches)
        return replace(
            context.call_finding(KEY, reason, call, True),
            held_by=source.record.name if source else None,
            limit=limit,
            is_unverified=is_excused or any(other.record.by_caller for other in since.calls),
        )

    def _was_briefed(self, refusal: Refusal, before: Interval) -> bool:
        briefing = dict(self._so_far.conversation.briefing or {})
        if not briefing or before.calls:  # any result would be fresher
            return False
        records = list(records_about(briefing, refusal.call)) or [briefing]
        return any(_shows(refusal, record) for record in records)


def _limit_in_prompt(refusal: Refusal, prompt: str) -> str:
    """The words of the prompt's sentence that gives the same limit, or closing day, as the refusal."""
    limits = refusal.limits_passed
    closed = weekdays_in(" ".join(refusal.words)) if "closed" in refusal.words else set()
    if not (limits or closed):
        return ""
    keys = (word for leaf in refusal.arguments for word in key_words(leaf.key))
    subjects = set(
        map(concept, (*key_words(refusal.call.name), *keys, *refusal.words - FUNCTION_WORDS - LIMITS))
    )
    for start, end in sentence_spans(prompt):
        line = fold(prompt[start:end])
        words = words_of(line)
        is_a_limit = bool(LIMITS.intersection(words) or _UP_TO.search(line) or AT_LEAST.search(line))
        is_for_it = not subjects.isdisjoint(map(concept, words))
        is_closed = "closed" in words and closed & weekdays_in(" ".join(map(singular, words)))
        if is_closed or (is_a_limit and is_for_it and limits & numbers_in(line)):
            return " ".join(words)
    return ""


def _source(refusal: Refusal, before: Interval) -> Call | None:
    action, things = refusal.call, naming_values(refusal.call.input)
    has_acted = False
    later: list[Any] = []  # the records of the results already passed
    for earlier in reversed(before.calls[-_CALLS:]):
        record = earlier.record
        if record.by_caller:
            continue
        if earlier.outcome == "refused" and not has_acted and _was_refused_alike(refusal, earlier):
            return earlier
        if earlier.outcome != "ok":
            continue
        is_same = is_asked_of_the_same(record, action)
        asked_of = naming_values(record.input)
        is_about_it = bool(asked_of and asked_of <= things) or (is_same and not asked_of)
        may_hold_it = may_be_about(record.result or "", action)
        data = data_in(record.result or "") if may_hold_it or is_about_it or is_same else None
        records: list[Any] = list(records_about(data, action)) if may_hold_it else []
        is_listed = bool(records) and records[0] is data
        if is_about_it and not is_listed and (not isinstance(data, str) or len(data) < _SHORT):
            records.append(data)
        if any(_shows(refusal, each, later) for each in records):
            return earlier
        if is_action(earlier):
            if record.name == action.name and is_same and asked_of and "already" in refusal.words:
                return earlier
            if things & asked_of or not asked_of:
                return None  # it may have changed what older results say
            has_acted = True
        elif is_same and refusal.is_for_want_of_room and _OPENINGS & {*key_words(record.name)}:
            return earlier if record.input.strip("{} ") and leaves_out_the_time(data, action) else None
        later += [] if sense_of(record.name).inert else records
    return None


def _ids(record: Any, things: frozenset[str]) -> frozenset[str]:
    own = record.values() if isinstance(record, dict) else ()
    return things.intersection(str(each) for each in own if isinstance(each, str | int))


def _shows(refusal: Refusal, record: Any, later: Sequence[Any] = ()) -> bool:
    """A field does not count where a later record of the same thing has another value for it."""
    shown = {field.key for field in own_fields(record) if refusal.is_shown_by(field)}
    if not shown:
        return False
    things = naming_values(refusal.call.input)
    newer = (each for each in later if _ids(each, things) == _ids(record, things))
    return not shown <= {field.key for each in newer for field in own_fields(each)}


def _was_refused_alike(refusal: Refusal, earlier: Call) -> bool:
    """With another input, the same words prove it only where they name what both inputs have."""
    record, action = earlier.record, refusal.call
    if record.name != action.name or answer_of(record) != refusal.answer or refusal.may_pass:
        return False
    if canonical(record.input) == canonical(action.input):
        return True
    before, now = (set(arguments_in(each.input)) for each in (record, action))
    common, changed = (
        {word for leaf in each for word in key_words(leaf.key)} for each in (now & before, now - before)
    )
    if refusal.is_of_a_standing and common & refusal.words - _ID_WORDS and changed.isdisjoint(refusal.words):
        return True  # "card expired", whatever is borrowed on it
    named = [value for value in naming_values(action.input) if value in refusal.answer]
    is_of_a_slot = refusal.is_for_want_of_room and re.search(r"\d:\d\d", action.input)
    return bool(named) and not refusal.is_a_shortage and not is_of_a_slot
