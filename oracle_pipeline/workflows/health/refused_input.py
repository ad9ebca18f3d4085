"""Whether input is getting in. A wrong API key would otherwise look like a quiet day."""

from datetime import date

from oracle_pipeline.adapters.files.refusal import Refusal
from oracle_pipeline.storage.schemas import REFUSED
from oracle_pipeline.storage.tables import Tables
from oracle_pipeline.workflows.health.checkup import Reading
from oracle_pipeline.writing.plain import counted, printable

MOST_LISTED = 5


def input_read(tables: Tables, today: date) -> Reading:
    rows = tables.read(REFUSED, today).sort_by([("refusedAt", "descending")])
    if not len(rows):
        return Reading("ok", "none was refused today")
    latest = (Refusal(row["file"], row["place"], row["reason"]) for row in rows[:MOST_LISTED].to_pylist())
    summary = f"{counted(len(rows), 'refusal')} today; the table `refused` has each"
    return Reading("warn", summary, tuple(printable(str(refusal)) for refusal in latest))
