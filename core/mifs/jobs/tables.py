"""The database's tables. A change here needs a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)

owners = Table(
    "owners",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, unique=True),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String(8), primary_key=True),
    Column("owner_id", ForeignKey("owners.id"), nullable=False),
    Column("hash", String(64), nullable=False, unique=True),
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("revoked_at", DateTime(timezone=True)),
)

storage = Table(  # It has one row.
    "storage",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("is_outside", Boolean, nullable=False),  # In a folder or a bucket, and not in chunks.
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("owner_id", ForeignKey("owners.id"), nullable=False, index=True),
    Column("size", BigInteger, nullable=False),
    Column("kind", String(8), nullable=False),  # partial, and then job, dataset, file or piece
    Column("touched_at", DateTime(timezone=True), nullable=False),
)

upload_chunks = Table(
    "upload_chunks",
    metadata,
    Column("upload_id", ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", String(32), nullable=False, unique=True),
    Column("owner_id", ForeignKey("owners.id"), nullable=False),
    Column("idempotency_key", Text),
    Column("fingerprint", String(64), nullable=False),
    Column("model", String(64), nullable=False),
    Column("parameters", JSON, nullable=False),
    Column("upload_id", ForeignKey("uploads.id", ondelete="SET NULL"), index=True),
    Column("status", String(16), nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("crashes", Integer, nullable=False),
    Column("progress", JSON(none_as_null=True)),
    Column("error", JSON(none_as_null=True)),
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("published_at", DateTime(timezone=True)),
    Column("started_at", DateTime(timezone=True)),
    Column("lease_ends_at", DateTime(timezone=True)),
    Column("is_overdue", Boolean, nullable=False, default=False),
    Column("finished_at", DateTime(timezone=True), index=True),
    Column("part_count", Integer),  # Null unless it has split.
    Index(None, "status", "number"),
    Index(None, "owner_id", "number"),
    UniqueConstraint("owner_id", "idempotency_key"),
)

parts = Table(  # Of unfinished jobs only.
    "parts",
    metadata,
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("status", String(16), nullable=False),  # queued, running or succeeded
    Column("attempts", Integer, nullable=False),
    Column("crashes", Integer, nullable=False),
    Column("lease_ends_at", DateTime(timezone=True)),
    Column("is_overdue", Boolean, nullable=False),
    Column("seconds", Float, nullable=False),  # Of its latest attempt.
    Column("upload_id", ForeignKey("uploads.id"), index=True),  # A large piece.
    Column("piece", LargeBinary),  # A small one.
)

results = Table(
    "results",
    metadata,
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("document", Text, nullable=False),
)

files = Table(
    "files",
    metadata,
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("upload_id", ForeignKey("uploads.id", ondelete="CASCADE"), nullable=False, index=True),
)

workers = Table(
    "workers",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("alive_until", DateTime(timezone=True), nullable=False),
)
