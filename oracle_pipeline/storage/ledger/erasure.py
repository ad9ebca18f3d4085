"""The writes that take a forgotten conversation's words out of the ledger."""

from collections.abc import Collection, Mapping
from datetime import datetime

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.decisions import decisions
from oracle_pipeline.storage.ledger.fixes import fixes
from oracle_pipeline.storage.ledger.scores import pointers, scores
from oracle_pipeline.storage.ledger.sends import sends
from oracle_pipeline.storage.ledger.turns import turns


def replace_bundles(ledger: Ledger, turn_id: str, replacements: Mapping[str, str]) -> None:
    """A decision keeps its digest, by which marks name it."""
    ledger.write(
        *(
            table.update()
            .where(table.c.turn_id == turn_id, table.c.bundle_json == old)
            .values(bundle_json=new)
            for old, new in replacements.items()
            for table in (turns, decisions)
        ),
        turns.update().where(turns.c.turn_id == turn_id).values(unpublished=turns.c.unpublished + 1),
    )


def replace_reply(ledger: Ledger, now: datetime, turn_id: str, text: str) -> None:
    written = turns.update().where(turns.c.turn_id == turn_id, turns.c.text.is_not(None))
    ledger.write(
        written.values(text=text, unpublished=turns.c.unpublished + 1),
        _reworded(now, text, sends.c.key == turn_id, sends.c.text != text),
    )


def erase_from_fixes(ledger: Ledger, now: datetime, causes: Collection[str], quotes: Collection[str]) -> None:
    """The first release quoted a call in a pull request's text. A draft that is dropped is made again."""
    for quote in quotes:
        said = f"`{quote}`"
        is_pull_request = sends.c.key.startswith("pull-request-") & sends.c.text.contains(
            said, autoescape=True
        )
        drafts = fixes.update().where(fixes.c.cause_sig.in_(causes))
        ledger.write(
            _reworded(now, sa.func.replace(sends.c.text, said, "[...]"), is_pull_request),
            drafts.where(fixes.c.draft_json.contains(said, autoescape=True)).values(draft_json=None),
        )


def compact(ledger: Ledger) -> bool:
    """Old values linger in free pages and the log. False if a reader kept SQLite's log from being emptied."""
    with ledger.read() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        connection.exec_driver_sql("VACUUM" if connection.dialect.name == "sqlite" else _VACUUM_OURS)
        if connection.dialect.name != "sqlite":
            return True
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()


_VACUUM_OURS = "VACUUM " + ", ".join(
    table.name for table in (turns, decisions, sends, fixes, scores, pointers)
)


def _reworded(now: datetime, text: object, *conditions: sa.ColumnElement[bool]) -> sa.Update:
    """What it said is forgotten too, which also has a posted message edited."""
    due_at = sa.case((sends.c.state == "posted", sa.literal(now, sends.c.due_at.type)), else_=sends.c.due_at)
    return sends.update().where(*conditions).values(text=text, sent_text=None, due_at=due_at)
