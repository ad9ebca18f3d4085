"""The formats of whole records, in the order in which they are tried.

A record that none of them recognises may still be a plain list of messages: see `messages.SHAPES`.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from oracle_pipeline.formats import elevenlabs, google_adk, langgraph, livekit, retell, speech, vapi
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.elevenlabs_transcript import TITLE as ELEVENLABS
from oracle_pipeline.formats.messages import SHAPES
from oracle_pipeline.formats.traces import langfuse, langsmith, otel
from oracle_pipeline.formats.values import Fields
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.model.score import Score
from oracle_pipeline.model.span import Span

Read = Conversation | GradeRow | Score | Span


class Format(NamedTuple):
    """A record is an object: a bare list of messages arrives as `{"messages": [...]}`."""

    name: str  # for --format
    title: str  # for people
    # Asked of every record, so it must be quick. It also claims a record that lacks what `read` needs, so
    # that the refusal can say what that is.
    recognises: Callable[[Fields], bool]
    # Gives nothing for a record that is understood and has nothing to grade. With --format it is handed
    # records that it did not recognise. Raises Invalid.
    read: Callable[[Fields, Defaults], Iterable[Read]]
    # The records inside an object that wraps several in this format's own way, or None.
    unpack: Callable[[Fields], list[Any] | None] | None = None


FORMATS: tuple[Format, ...] = (
    Format("elevenlabs", ELEVENLABS, elevenlabs.recognises, elevenlabs.read, elevenlabs.unpack),
    Format("retell", "Retell", retell.recognises, retell.read),
    Format("vapi", "Vapi", vapi.recognises, vapi.read),
    Format("livekit", "LiveKit Agents", livekit.recognises, livekit.read),
    Format("langgraph", "LangGraph", langgraph.recognises, langgraph.read),
    Format("langfuse", langfuse.TITLE, langfuse.recognises, langfuse.read),
    Format("langsmith", langsmith.TITLE, langsmith.recognises, langsmith.read),
    Format("otel", otel.TITLE, otel.recognises, otel.read),
    Format("openinference", otel.OPENINFERENCE, otel.recognises, otel.read),
    Format("google-adk", "Google ADK", google_adk.recognises, google_adk.read),
    # Last: other platforms' records often have a transcript as text beside their messages.
    Format("transcript", "speech-only transcript", speech.recognises, speech.read),
)


def format_named(name: str | None) -> str | None:
    """Checks the value of --format."""
    names = sorted({one.name for one in FORMATS} | {one.name for one in SHAPES})
    if name is not None and name.lower() not in names:
        raise OracleError(f"--format must be one of {', '.join(names)}")
    return name and name.lower()
