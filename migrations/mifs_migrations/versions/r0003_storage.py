"""The database's id, and whether its tables lie outside it. `moving.py` then moves them."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    storage = op.create_table(
        "storage",
        sa.Column("id", sa.String(32)),
        sa.Column("is_outside", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_storage"),
    )
    op.bulk_insert(storage, [{"id": uuid4().hex, "is_outside": False}])
