"""API keys and their owners. Only a key's hash is stored."""

import hashlib
import secrets
from dataclasses import dataclass

from sqlalchemy import Connection, Engine, insert, select, update

from mifs.base.errors import quote
from mifs.jobs.database import Now
from mifs.jobs.refusals import NotFoundError
from mifs.jobs.schema import Key
from mifs.jobs.tables import api_keys, owners

FIRST_OWNER = 1
"""Owns all that is made without a key. The first key gives it a name, which it never loses."""


@dataclass(frozen=True)
class Keys:
    engine: Engine

    def are_required(self) -> bool:
        with self.engine.connect() as connection:
            return connection.scalar(select(owners.c.name).filter_by(id=FIRST_OWNER)) is not None

    def owner_of(self, key: str) -> int | None:
        query = select(api_keys.c.owner_id).filter_by(hash=_hash(key), revoked_at=None)
        with self.engine.connect() as connection:
            owner: int | None = connection.scalar(query)
        return owner

    def create(self, owner_name: str) -> str:
        key_id = secrets.token_hex(4)
        key = f"mifs_{key_id}_{secrets.token_hex(32)}"
        with self.engine.begin() as connection:
            lock_owner(connection, FIRST_OWNER)
            connection.execute(
                update(owners).filter_by(id=FIRST_OWNER, name=None).values(name=owner_name)
            )
            owner = connection.scalar(select(owners.c.id).filter_by(name=owner_name))
            owner = owner or connection.scalar(
                insert(owners).values(name=owner_name).returning(owners.c.id)
            )
            new = {"id": key_id, "owner_id": owner, "hash": _hash(key), "created_at": Now()}
            connection.execute(insert(api_keys).values(new))
        return key

    def all(self) -> list[Key]:
        query = select(api_keys, owners.c.name.label("owner")).join(owners).order_by("created_at")
        with self.engine.connect() as connection:
            return [Key.model_validate(row._asdict()) for row in connection.execute(query)]

    def revoke(self, key_id: str) -> None:
        revoked = update(api_keys).filter_by(id=key_id, revoked_at=None).values(revoked_at=Now())
        with self.engine.begin() as connection:
            if not connection.execute(revoked).rowcount:
                raise NotFoundError(
                    f"No key in use has the id {quote(key_id, 8)}. See: mifs keys list"
                )


def lock_owner(transaction: Connection, owner: int) -> None:
    """Wait for, and then hold off, the owner's other transactions that do this."""
    transaction.execute(update(owners).filter_by(id=owner).values(name=owners.c.name))


def _hash(key: str) -> str:
    """A key has 256 random bits, so it needs no salt and no slow hash."""
    return hashlib.sha256(key.encode()).hexdigest()
