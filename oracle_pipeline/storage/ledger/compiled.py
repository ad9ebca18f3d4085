"""The compiled statements that a process's SQLite ledgers share.

Every run and tick opens a ledger of its own, and compiling a statement takes longer than running it.
"""

from typing import Any

import sqlalchemy as sa

COMPILED: sa.util.LRUCache[Any, Any] = sa.util.LRUCache(1_000)

# SQLAlchemy files them under the dialect object, which learns SQLite's version from its first connection.
with sa.create_engine("sqlite://", poolclass=sa.NullPool).connect() as _first:
    SQLITE_DIALECT = _first.dialect
