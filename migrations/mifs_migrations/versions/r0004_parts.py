"""The parts of a job."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("part_count", sa.Integer))
    op.create_table(
        "parts",
        sa.Column("job_id", sa.String(32)),
        sa.Column("number", sa.Integer),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("crashes", sa.Integer, nullable=False),
        sa.Column("lease_ends_at", sa.DateTime(timezone=True)),
        sa.Column("is_overdue", sa.Boolean, nullable=False),
        sa.Column("seconds", sa.Float, nullable=False),
        sa.Column("upload_id", sa.String(32)),
        sa.Column("piece", sa.LargeBinary),
        sa.PrimaryKeyConstraint("job_id", "number", name="pk_parts"),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], "fk_parts_job_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["upload_id"], ["uploads.id"], "fk_parts_upload_id"),
    )
    op.create_index("ix_parts_upload_id", "parts", ["upload_id"])
