"""The `causes` table."""

from oracle_pipeline.storage.schemas import (
    FLAG,
    NUMBER,
    SPEAKER,
    TEXT,
    TEXTS,
    TIME,
    WHOLE,
    Column,
    TableSchema,
)

CAUSES = TableSchema(
    "causes",
    "One cause: all the explained turns with one signature, and how far its fix has got.",
    None,
    ("causeSig",),
    (
        Column("causeSig", TEXT, "The cause's signature."),
        Column("bucket", TEXT, "The kind of cause."),
        Column(
            "status", TEXT, "`open`, `proposed`, `declined`, `merged`, `verified`, `regressed` or `muted`."
        ),
        Column("statusSince", TIME, "When it took that status; null if muted."),
        Column("turns", WHOLE, "How many turns have this cause."),
        Column("pointsLost", WHOLE, "The sum, over those turns, of 10 minus the grade."),
        Column("firstSeen", TIME, "When the first of its conversations began."),
        Column("lastSeen", TIME, "When the last of its conversations began."),
        Column("properties", TEXTS, "The ids of the properties at which it was seen."),
        Column("row", TEXT, "The row of the decision table that most of its turns matched."),
        Column("checkKey", TEXT, "The check that decided, if one did."),
        Column("followedBy", TEXT, "The kind of call that followed the turn."),
        SPEAKER,
        Column("fixLayer", TEXT, "Where a fix goes."),
        Column("fixTarget", TEXT, "What a fix changes."),
        Column("pr", FLAG, "Whether this kind of cause gets a pull request."),
        Column(
            "fixState",
            TEXT,
            "Its latest fix: `queued`, `waiting`, `proposed`, `not_held`, `merged`, `declined` or `failed`.",
        ),
        Column("fixDetail", TEXT, "What is wrong with that fix, if anything."),
        Column("branch", TEXT, "The branch of its latest proposed fix."),
        Column("prUrl", TEXT, "That fix's pull request; null for a local branch."),
        Column("proposedAt", TIME, "When that fix was proposed."),
        Column("mergedAt", TIME, "When a fix was last merged."),
        Column(
            "turnsBefore", WHOLE, "The chances for its behaviour in the baseline, before that fix was live."
        ),
        Column("rateBefore", NUMBER, "The share of those that had the behaviour, under any cause."),
        Column("turnsAfter", WHOLE, "The chances in conversations begun once it was live."),
        Column("rateAfter", NUMBER, "The share of those that had the behaviour, under any cause."),
        Column("turnsNeeded", WHOLE, "How many later chances, with no recurrence, verify the fix."),
        Column("turnsCounted", TEXT, "Whose turns, and which of them, count as chances."),
        Column(
            "liveBy", TEXT, "What says when it went live: `mark`, `prompt`, `version` or only the `merge`."
        ),
        Column("liveAt", TIME, "That time; null by the merge, and while calls show only the old version."),
        Column("markedRight", WHOLE, "How many of its turns a person has marked right."),
        Column("markedWrong", WHOLE, "How many wrong. With none right, the cause starts no fix."),
    ),
)
