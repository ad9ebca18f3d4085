"""The tables that the morning view keeps."""

from oracle_pipeline.storage.schemas import (
    CONVERSATION_ID,
    FLAG,
    NUMBER,
    PROPERTY_ID,
    TEXT,
    TIME,
    TURN_ID,
    WHOLE,
    Column,
    TableSchema,
)

NIGHTLY = TableSchema(
    "nightly",
    "One line of the nightly post: a property's day, or the turns of no known property.",
    "the day on which the window starts",
    ("position",),
    (
        Column("position", WHOLE, "The line's place in the post, from 1."),
        PROPERTY_ID,
        Column("ticker", TEXT, "The property's ticker; null on the unassigned line."),
        Column("hours", WHOLE, "The window's length: 24, or 23 or 25 when the clocks change."),
        Column("closed", FLAG, "False if the day was still open when this was built."),
        Column("turns", WHOLE, "Turns measured."),
        Column("average", NUMBER, "Their average grade, as shown; null if there were none."),
        Column("below8", WHOLE, "Those graded below 8."),
        Column("baselineTurns", WHOLE, "Turns measured in the seven days before."),
        Column("baselineAverage", NUMBER, "Their pooled average, as shown; null if there were none."),
        Column("delta", NUMBER, "`average` less `baselineAverage`."),
        Column("unmeasured", WHOLE, "Turns with no checks row, in conversations with any row that day."),
        Column("rowsOnly", FLAG, "Some conversation was not stored, so `unmeasured` may be too low."),
        Column("line", TEXT, "The line as posted."),
    ),
)

MARKS = TableSchema(
    "marks",
    "One thing that a person said with `oracle mark`. The latest on a decision or a cause counts.",
    None,
    ("position",),
    (
        Column("position", WHOLE, "The order in which the marks were made, from 1."),
        Column("markedAt", TIME, "When it was made."),
        Column("kind", TEXT, "`right`, `wrong`, `missed`, `mute`, `unmute`, `ask_again` or `deployed`."),
        Column("causeSig", TEXT, "The cause's signature; null for a missed fault."),
        Column(CONVERSATION_ID.name, TEXT, "The conversation; null for a mark on a cause."),
        Column(TURN_ID.name, TEXT, "The turn; null for a mark on a cause or a whole call."),
        Column("digest", TEXT, "The decision that was judged, as in `decision_history`."),
        Column("row", TEXT, "That decision's row of the decision table."),
        Column("bucket", TEXT, "That decision's kind of cause."),
        Column("shouldBe", TEXT, "The kind of cause that it should have been, where the person said."),
    ),
)
