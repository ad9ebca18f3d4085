"""An empty ledger gets a key for hashing ids. One in use notes its ids, which must stay as they are."""

import hashlib
import secrets

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_IDS_IN_USE = """
    SELECT conversation_id FROM oracle_conversations UNION SELECT property_id FROM oracle_conversations
    UNION SELECT conversation_id FROM oracle_row_days UNION SELECT conversation_id FROM oracle_turns
    UNION SELECT property_id FROM oracle_turns UNION SELECT turn_key FROM oracle_turns
"""


def upgrade() -> None:
    keys = op.create_table("oracle_id_key", sa.Column("key", sa.Text(), primary_key=True))
    earlier = op.create_table(
        "oracle_earlier_ids",
        sa.Column("hashed", sa.Text(), primary_key=True),
        sa.Column("id", sa.Text(), nullable=False),
    )
    rows = [
        {"hashed": "id_" + hashlib.sha256(one.encode()).hexdigest()[:20], "id": one}
        for one in filter(None, op.get_bind().scalars(sa.text(_IDS_IN_USE)))
    ]
    if rows:
        op.bulk_insert(earlier, rows)
    else:
        op.bulk_insert(keys, [{"key": secrets.token_hex(32)}])
