"""Uploads, jobs and results."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    time = sa.DateTime(timezone=True)
    op.create_table(
        "uploads",
        sa.Column("id", sa.String(32)),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("is_sealed", sa.Boolean, nullable=False),
        sa.Column("touched_at", time, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_uploads"),
    )
    op.create_table(
        "upload_chunks",
        sa.Column("upload_id", sa.String(32)),
        sa.Column("position", sa.Integer),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("upload_id", "position", name="pk_upload_chunks"),
        sa.ForeignKeyConstraint(
            ["upload_id"], ["uploads.id"], name="fk_upload_chunks_upload_id", ondelete="CASCADE"
        ),
    )
    if op.get_bind().dialect.name == "postgresql":
        # Compressing the chunks makes an upload ten times as slow.
        op.execute("ALTER TABLE upload_chunks ALTER COLUMN content SET STORAGE EXTERNAL")
    op.create_table(
        "jobs",
        sa.Column("id", sa.String(32)),
        sa.Column("model", sa.String(64), nullable=False),
        sa.Column("parameters", sa.JSON, nullable=False),
        sa.Column("upload_id", sa.String(32)),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("crashes", sa.Integer, nullable=False),
        sa.Column("stage", sa.Text),
        sa.Column("fraction", sa.Float),
        sa.Column("error", sa.JSON),
        sa.Column("created_at", time, nullable=False),
        sa.Column("published_at", time),
        sa.Column("started_at", time),
        sa.Column("lease_ends_at", time),
        sa.Column("finished_at", time),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sa.ForeignKeyConstraint(["upload_id"], ["uploads.id"], name="fk_jobs_upload_id"),
    )
    op.create_index("ix_jobs_upload_id", "jobs", ["upload_id"])
    op.create_index("ix_jobs_status_created_at", "jobs", ["status", "created_at"])
    op.create_table(
        "results",
        sa.Column("job_id", sa.String(32)),
        sa.Column("document", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("job_id", name="pk_results"),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_results_job_id", ondelete="CASCADE"
        ),
    )
