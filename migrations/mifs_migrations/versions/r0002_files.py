"""The tables that a job made."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "files",
        sa.Column("job_id", sa.String(32)),
        sa.Column("name", sa.Text),
        sa.Column("upload_id", sa.String(32), nullable=False),
        sa.PrimaryKeyConstraint("job_id", "name", name="pk_files"),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], "fk_files_job_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["upload_id"], ["uploads.id"], "fk_files_upload_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_files_upload_id", "files", ["upload_id"])
