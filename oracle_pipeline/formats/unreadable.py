"""Records that are known by sight and cannot be graded, each with what to do about it."""

from typing import Any

from oracle_pipeline.formats.messages import is_message
from oracle_pipeline.formats.values import Fields, fold_fields, objects_among

_STREAM = "seems to be a piece of {}'s streamed response: log the whole response, with its request"

# By the folded names of fields that the record must all have.
_BY_FIELDS = {
    ("mapping", "currentnode"): "seems to be a ChatGPT export, a tree of drafts: save one branch as messages",
    ("evalsetid",): "seems to be an ADK eval set, which holds what should be said: export the sessions",
    ("conversationconfig",): "seems to be an ElevenLabs agent, not a conversation: pass it to oracle init",
    ("parts", "kind"): "seems to be a Pydantic AI message: export the agent's OpenTelemetry spans",
    (
        "queryresult",
    ): "seems to be a Dialogflow response, which is not read: save the call in the native format",
    ("segments", "text"): "seems to be speech-to-text output, which names no agent: label the speakers",
    (
        "schematype",
        "modelid",
    ): "seems to be a Bedrock invocation log, but holds no Converse or Anthropic body",
    ("contentblockdelta",): _STREAM.format("Bedrock"),
    ("choices",): "seems to be an OpenAI response, but has no choice with a message",
    ("promptfeedback",): "seems to be a Gemini response, but has no candidates",
    ("stopreason",): "seems to be a Bedrock Converse response, but has no output message",
}


def why_unreadable(record: Any) -> str:
    if is_message(record) and "redact_message" in record:
        return "seems to be one message of a Strands session: put the session's messages in one list"
    if is_message(record):
        return "is a single message, outside any conversation"
    if record == []:
        return "is an empty list"
    sample = record[0] if isinstance(record, list) else record
    return (isinstance(sample, dict) and _known(fold_fields(sample))) or (
        "is neither a conversation (it has no messages or transcript) nor a grade row (no turnKey)"
    )


def _known(fields: Fields) -> str | None:
    kind = str(fields.get("type"))
    if fields.get("object") == "chat.completion.chunk" or kind.startswith("response."):
        return _STREAM.format("OpenAI")
    if kind.startswith(("message_", "content_block_")):
        return _STREAM.format("Anthropic")
    if any(event.get("type") == "trace-create" for event in objects_among(fields.get("batch"))):
        return "seems to be what an SDK sends to Langfuse: export the traces from Langfuse"
    items = (fields, *objects_among(fields.get("data"))[:1])
    if any(item.get("object") in ("trace", "trace.span") for item in items):
        return "seems to be an OpenAI Agents SDK trace: export the run's items, or trace with OpenInference"
    if fields.get("object") == "response":
        return "seems to be an OpenAI response, but has no output"
    return next((why for names, why in _BY_FIELDS.items() if all(name in fields for name in names)), None)
