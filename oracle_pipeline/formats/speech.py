"""Transcripts of speech alone: text under speakers' labels, or a list of speakers and their words."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.grade_rows import is_grade_row
from oracle_pipeline.formats.message_log import conversation_around, is_log
from oracle_pipeline.formats.messages import is_message
from oracle_pipeline.formats.speaker_labels import Utterance, is_labelled_text, sides_of, utterances_in
from oracle_pipeline.formats.timeline import MAX_MESSAGES, Timeline
from oracle_pipeline.formats.values import Fields, Invalid, first_of, fold_fields, object_at, text_of
from oracle_pipeline.model.conversation import Conversation

# Names of fields and of columns, folded.
WHOLE_NAMES = ("transcript", "conversation", "dialogue", "dialog", "transcription", "utterances", "turns")
SPEAKER_NAMES = (
    "speaker",
    "role",
    "speakerrole",
    "participant",
    "sender",
    "author",
    "from",
    "speakername",
    "participantrole",
    "participantid",
    "source",
)
WORDS_NAMES = ("text", "utterance", "message", "content", "words", "body", "transcript")


def recognises(record: Fields) -> bool:
    if "messages" in record:
        return is_utterance_list(record["messages"])
    fields = fold_fields(record)
    whole = first_of(fields, *WHOLE_NAMES) or fields.get("transcript")
    if whole is None or is_log(fields) or is_grade_row(fields):
        return False
    if isinstance(whole, list):
        return is_utterance_list(whole)
    return isinstance(whole, str) and ("transcript" in fields or is_labelled_text(whole))


def read(record: Fields, defaults: Defaults) -> Iterator[Conversation]:
    fields = fold_fields(record)
    whole = first_of(fields, *WHOLE_NAMES, "messages", "text")
    if not isinstance(whole, list | str):
        raise Invalid("the record has no transcript")
    timeline = Timeline(defaults.catalog)
    add_transcript(whole, timeline)
    yield conversation_around(
        timeline, {"id": fields.get("callid")} | fields, defaults, has_place_for_calls=False
    )


def add_transcript(whole: list[Any] | str, timeline: Timeline) -> None:
    utterances = (
        list(map(_utterance, whole)) if isinstance(whole, list) else list(utterances_in(whole, timeline))
    )
    if len(utterances) > MAX_MESSAGES:
        raise Invalid(f"the conversation has more than the limit of {MAX_MESSAGES:,} messages")
    sides = sides_of([label for label, _ in utterances], every_label_speaks=isinstance(whole, list))
    if not {"agent", "caller"}.intersection(sides.values()):
        raise Invalid("no label says who the agent is: label the speakers Agent and Caller")
    for label, pieces in groupby(utterances, key=lambda utterance: utterance[0]):
        words = "\n".join(filter(None, (text.strip() for _, text in pieces)))
        side = sides.get(label, "other")
        if side == "other":
            timeline.skip("the words of a speaker who is neither agent nor caller")
        else:
            timeline.say(side, words, {})


def is_utterance_list(value: Any) -> bool:
    first = object_at(value[0]) if isinstance(value, list) and value else {}
    if not first or "role" in first or is_message(first):
        return False
    fields = fold_fields(first)
    if fields.keys() == {"from", "value"}:  # ShareGPT
        return True
    return not fields.keys().isdisjoint(SPEAKER_NAMES) and any(
        not isinstance(fields[name], dict) for name in WORDS_NAMES if name in fields
    )


def _utterance(item: Any) -> Utterance:
    fields = fold_fields(object_at(item))
    speaker = first_of(fields, *SPEAKER_NAMES)
    if not isinstance(speaker, str | int):
        raise Invalid("an utterance has no speaker")
    return str(speaker).strip().lower(), text_of(first_of(fields, *WORDS_NAMES, "value"), "text")
