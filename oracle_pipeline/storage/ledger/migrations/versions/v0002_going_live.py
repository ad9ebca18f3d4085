"""When a fix went live, whether its verdict was corrected, and what later conversations show of it."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("oracle_fixes", sa.Column("live_by", sa.Text()))
    op.add_column("oracle_fixes", sa.Column("live_at", sa.DateTime()))
    op.add_column("oracle_fixes", sa.Column("not_live_in", sa.JSON(none_as_null=True)))
    op.add_column("oracle_fixes", sa.Column("corrections", sa.Integer(), nullable=False, server_default="0"))
    op.create_table(
        "oracle_readings",
        sa.Column("claim_key", sa.Text(), primary_key=True),
        sa.Column("conversation_id", sa.Text(), primary_key=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("chances", sa.JSON(), nullable=False),
        sa.Column("faults", sa.JSON(), nullable=False),
        sa.Column("other_faults", sa.JSON(), nullable=False),
        sa.Column("has_change", sa.Boolean()),
        sa.Column("agent_version", sa.Text()),
    )
