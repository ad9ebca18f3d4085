"""Other people's scores, and what their findings point at."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "oracle_scores",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("score_id", sa.Text(), nullable=False),
        sa.Column("conversation_id", sa.Text(), nullable=False, index=True),
        sa.Column("turn_key", sa.Text()),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value_json", sa.Text(), nullable=False),
        sa.Column("graded_at", sa.DateTime(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False, index=True),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("failed", sa.Boolean()),
        sa.Column("judged_by", sa.Text(), nullable=False),
        sa.Column("current", sa.Boolean(), nullable=False),
        sa.Column("stale", sa.Integer(), nullable=False, index=True),
        sa.UniqueConstraint("score_id", name="oracle_scores_once"),
    )
    op.create_index("ix_oracle_scores_judged", "oracle_scores", ["name", "judged_by"])
    op.create_table(
        "oracle_pointers",
        sa.Column("conversation_id", sa.Text(), primary_key=True),
        sa.Column("row_id", sa.Text(), primary_key=True),
        sa.Column("pairs", sa.JSON(), nullable=False),
    )
