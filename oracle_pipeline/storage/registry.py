"""Every table that analysts can read."""

from difflib import get_close_matches

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage import schemas
from oracle_pipeline.storage.cause_schema import CAUSES
from oracle_pipeline.storage.report_schemas import MARKS, NIGHTLY
from oracle_pipeline.storage.schemas import TableSchema

TABLES = {
    schema.name: schema
    for schema in (
        schemas.TURN_GRADES,
        schemas.DECISIONS,
        schemas.OUTCOMES,
        CAUSES,
        NIGHTLY,
        MARKS,
        schemas.DECISION_HISTORY,
        schemas.COVERAGE,
        schemas.GRADE_ROWS,
        schemas.SCORES,
        schemas.REFUSED,
    )
}


def table_named(name: str) -> TableSchema:
    if name not in TABLES:
        hint = "".join(f" Did you mean {match}?" for match in get_close_matches(name, TABLES, n=1))
        raise OracleError(f"there is no table {name!r}.{hint} The tables are {', '.join(TABLES)}.")
    return TABLES[name]
