"""Owners and keys, uploads, jobs and results, and live workers."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_ID = sa.String(32)
_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    _create_owners()
    _create_uploads()
    _create_jobs()
    op.create_table(
        "workers",
        sa.Column("id", _ID),
        sa.Column("alive_until", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_workers"),
    )


def _create_owners() -> None:
    op.create_table(
        "owners",
        sa.Column("id", sa.Integer),
        sa.Column("name", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_owners"),
        sa.UniqueConstraint("name", name="uq_owners_name"),
    )
    op.execute("INSERT INTO owners (name) VALUES (NULL)")
    op.create_table(
        "api_keys",
        sa.Column("id", sa.String(8)),
        sa.Column("owner_id", sa.Integer, nullable=False),
        sa.Column("hash", sa.String(64), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("revoked_at", _TIME),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
        sa.UniqueConstraint("hash", name="uq_api_keys_hash"),
        _reference("api_keys", "owner_id", "owners"),
    )


def _create_uploads() -> None:
    op.create_table(
        "uploads",
        sa.Column("id", _ID),
        sa.Column("owner_id", sa.Integer, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("kind", sa.String(8), nullable=False),
        sa.Column("touched_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_uploads"),
        _reference("uploads", "owner_id", "owners"),
    )
    op.create_index("ix_uploads_owner_id", "uploads", ["owner_id"])
    op.create_table(
        "upload_chunks",
        sa.Column("upload_id", _ID),
        sa.Column("position", sa.Integer),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("upload_id", "position", name="pk_upload_chunks"),
        _reference("upload_chunks", "upload_id", "uploads", on_delete="CASCADE"),
    )
    if op.get_bind().dialect.name == "postgresql":
        # Compressing the chunks makes an upload ten times as slow.
        op.execute("ALTER TABLE upload_chunks ALTER COLUMN content SET STORAGE EXTERNAL")


def _create_jobs() -> None:
    op.create_table(
        "jobs",
        sa.Column("number", sa.Integer),
        sa.Column("id", _ID, nullable=False),
        sa.Column("owner_id", sa.Integer, nullable=False),
        sa.Column("idempotency_key", sa.Text),
        sa.Column("fingerprint", sa.String(64), nullable=False),
        sa.Column("model", sa.String(64), nullable=False),
        sa.Column("parameters", sa.JSON, nullable=False),
        sa.Column("upload_id", _ID),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("crashes", sa.Integer, nullable=False),
        sa.Column("progress", sa.JSON),
        sa.Column("error", sa.JSON),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("published_at", _TIME),
        sa.Column("started_at", _TIME),
        sa.Column("lease_ends_at", _TIME),
        sa.Column("is_overdue", sa.Boolean, nullable=False),
        sa.Column("finished_at", _TIME),
        sa.PrimaryKeyConstraint("number", name="pk_jobs"),
        sa.UniqueConstraint("id", name="uq_jobs_id"),
        sa.UniqueConstraint("owner_id", "idempotency_key", name="uq_jobs_owner_id_idempotency_key"),
        _reference("jobs", "owner_id", "owners"),
        _reference("jobs", "upload_id", "uploads", on_delete="SET NULL"),
    )
    for columns in (["upload_id"], ["finished_at"], ["status", "number"], ["owner_id", "number"]):
        op.create_index(f"ix_jobs_{'_'.join(columns)}", "jobs", columns)
    op.create_table(
        "results",
        sa.Column("job_id", _ID),
        sa.Column("document", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("job_id", name="pk_results"),
        _reference("results", "job_id", "jobs", on_delete="CASCADE"),
    )


def _reference(
    table: str, column: str, parent: str, on_delete: str | None = None
) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=name, ondelete=on_delete)
