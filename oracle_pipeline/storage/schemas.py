"""Each analyst table, declared once: for its Parquet schema, its asset check and its reference page."""

from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

FORMAT_KEY = b"oracle.format"
FORMAT_VERSION = 1

TEXT = pa.string()
WHOLE = pa.int32()
NUMBER = pa.float64()
FLAG = pa.bool_()
TIME = pa.timestamp("us", tz="UTC")
TEXTS = pa.list_(TEXT)


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    description: str


@dataclass(frozen=True)
class TableSchema:
    name: str
    description: str  # says what one row is
    day: str | None  # what the `day` folder means; None for a table that is one file
    key: tuple[str, ...]  # never null, and unique together within a day
    columns: tuple[Column, ...]

    @cached_property
    def arrow(self) -> pa.Schema:
        fields = [pa.field(column.name, column.type) for column in self.columns]
        return pa.schema(fields, metadata={FORMAT_KEY: str(FORMAT_VERSION)})


CONVERSATION_ID = Column("conversationId", TEXT, "The conversation; hashed if it looked personal.")
TURN_KEY = Column("turnKey", TEXT, "`<conversationId>#t<N>`, or the message's own id where rows use that.")
TURN = Column("turn", WHOLE, "The turn's number, from 1; null if it is not known.")
TURN_ID = Column("turnId", TEXT, "`oracle-<conversationId>-<turnKey>`.")
PROPERTY_ID = Column("propertyId", TEXT, "The property; null if unassigned.")
STARTED_AT = Column("startedAt", TIME, "When the conversation began, or the earliest time known of it.")
SPEAKER = Column("speaker", TEXT, "The agent that spoke; null if it is not known.")
TEST = Column("test", FLAG, "A test property, or a conversation marked as a test.")
RUBRIC_VERSION = Column("rubricVersion", TEXT, "The rubric that the checks row names.")

GRADE_ROWS = TableSchema(
    "grade_rows",
    "One grader's word on one turn. Append-only; the latest of each kind and judge counts.",
    "the day of `gradedAt`",
    ("rowId",),
    (
        Column("rowId", TEXT, "A digest of the row's content."),
        CONVERSATION_ID,
        TURN_KEY,
        TURN,
        PROPERTY_ID,
        Column("kind", TEXT, "`checks`, `judge` or `internals`."),
        Column("gradedAt", TIME, "When it was graded."),
        Column("startedAt", TIME, "When the conversation began, where the row says."),
        RUBRIC_VERSION,
        Column("grade", WHOLE, "The grade that the row states."),
        Column(
            "findings",
            pa.list_(pa.struct([("key", TEXT), ("subject", TEXT), ("reason", TEXT)])),
            "The checks that fired. An outside grader's wording is cut down to safe words.",
        ),
        Column("judge", TEXT, "The judge's name."),
        Column("level", TEXT, "The judge's level: `pass`, `warn` or `fail`. Remarks are never kept."),
        Column(
            "levels", pa.list_(pa.struct([("name", TEXT), ("level", TEXT)])), "An internals row's levels."
        ),
        Column("channel", TEXT, "The Slack channel, where the row says."),
        Column("rootTs", TEXT, "The Slack thread, where the row says."),
    ),
)

SCORES = TableSchema(
    "scores",
    "One outside verdict on a call or a turn. A revision is a new row, and the latest counts.",
    "the day of `gradedAt`",
    ("scoreId",),
    (
        Column("scoreId", TEXT, "A digest of the score as it was given."),
        Column("conversationId", TEXT, "The conversation; null while a score names only an unknown trace."),
        Column("turnKey", TEXT, "The turn or trace that it names; null for the whole call."),
        Column("score", TEXT, "Its name."),
        Column("number", NUMBER, "Its value, if that is a number."),
        Column("label", TEXT, "Its value otherwise. Words that may tell of a caller are hashed."),
        Column("failed", FLAG, "By the catalog's `scores`; null where the value has no direction."),
        Column("current", FLAG, "Whether it is the latest of its name on that call or turn."),
        Column("gradedAt", TIME, "When it was given or, where a platform does not say, when the call began."),
    ),
)

TURN_GRADES = TableSchema(
    "turn_grades",
    "One measured turn, with its latest grade.",
    "the day of the turn's first checks row",
    ("conversationId", "turnKey"),
    (
        CONVERSATION_ID,
        TURN_KEY,
        TURN,
        PROPERTY_ID,
        SPEAKER,
        STARTED_AT,
        Column("firstGradedAt", TIME, "The time of its first checks row."),
        Column("gradedAt", TIME, "The time of its latest row."),
        Column("grade", WHOLE, "From 1 to 10, judges included."),
        Column("gate", TEXT, "The judge that failed it, if any."),
        Column("findings", TEXTS, "The keys of the checks that fired."),
        RUBRIC_VERSION,
        TEST,
    ),
)

COVERAGE = TableSchema(
    "coverage",
    "One conversation that has grade rows that day, and how many of its turns have no checks row.",
    "a day on which the conversation has any grade row",
    ("conversationId",),
    (
        CONVERSATION_ID,
        PROPERTY_ID,
        TEST,
        Column("unmeasured", WHOLE, "Turns with no checks row."),
        Column(
            "rowsOnly", FLAG, "The conversation is not stored, so only turns with other rows were counted."
        ),
    ),
)

_DECISION_COLUMNS = (
    TURN_ID,
    CONVERSATION_ID,
    TURN_KEY,
    TURN,
    PROPERTY_ID,
    SPEAKER,
    STARTED_AT,
    Column("decidedAt", TIME, "When it was decided."),
    Column("grade", WHOLE, "The grade at that time."),
    Column("row", TEXT, "The row of the decision table that matched."),
    Column("bucket", TEXT, "The kind of cause."),
    Column("fixLayer", TEXT, "Where a fix goes."),
    Column("fixTarget", TEXT, "What a fix changes."),
    Column("pr", FLAG, "Whether this kind of cause gets a pull request."),
    Column("undetermined", TEXT, "What is unknown, where the cause could not be determined."),
    Column("causeSig", TEXT, "The cause's signature."),
    Column("catalogAsOf", TEXT, "The commit at which the catalog was read."),
)

DECISIONS = TableSchema(
    "decisions",
    "One explained turn, with the decision that counts for it.",
    "the day on which the turn was started",
    ("turnId",),
    (*_DECISION_COLUMNS, Column("text", TEXT, "The explanation.")),
)

DECISION_HISTORY = TableSchema(
    "decision_history",
    "One decision, whether or not it is the one that counts.",
    "the day on which the turn was started",
    ("turnId", "digest"),
    (
        *_DECISION_COLUMNS,
        Column("digest", TEXT, "A digest of the bundle."),
        Column("current", FLAG, "Whether `decisions` shows this one."),
        Column("bundle", TEXT, "The evidence bundle, as JSON."),
    ),
)

OUTCOMES = TableSchema(
    "outcomes",
    "One started turn, and how its latest run ended.",
    "the day on which the turn was started",
    ("turnId",),
    (
        TURN_ID,
        CONVERSATION_ID,
        TURN_KEY,
        TURN,
        PROPERTY_ID,
        Column("source", TEXT, "What started it: `sensor`, `manual` or `push`."),
        Column("state", TEXT, "`waiting`, `sending`, `done`, `refused` or `failed`."),
        Column(
            "outcome",
            TEXT,
            "`posted`, `posted_linked_existing`, `refused:<reason>` or `failed:<stage>`.",
        ),
        Column("detail", TEXT, "What went wrong, and what a person can do."),
        Column("attempts", WHOLE, "Runs since its inputs last changed."),
        Column(
            "guardFailures", TEXT, "Why the guard replaced the explanation with a shorter one, if it did."
        ),
        Column("queuedAt", TIME, "When it was started."),
        Column("finishedAt", TIME, "When its latest run ended."),
    ),
)

REFUSED = TableSchema(
    "refused",
    "One record or file that could not be read.",
    "the day on which it was refused",
    ("file", "place", "reason"),
    (
        Column("file", TEXT, "The file or source."),
        Column("place", TEXT, "Where in it."),
        Column("reason", TEXT, "Why it was refused."),
        Column("refusedAt", TIME, "When it was first refused that day."),
    ),
)
