"""Creating and locking the owners of memories."""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.db.models import QuerySet

from audit.inserting import Statement
from governance.db import rows
from governance.errors import Merged
from governance.models import Owner, Subject
from governance.models.base import found
from governance.tenancy import current_tenant_id, current_work
from governance.vault import keys
from governance.vocabulary import Scope

# Without NO KEY, the lock would also hold up every insert that merely refers to the owner.
_LOCK = (
    f'SELECT {rows.columns(Owner)} FROM "governance_owner" WHERE id = ANY(%s) ORDER BY id FOR NO KEY UPDATE'
)


def create(scope: Scope, owner_id: UUID) -> Owner:
    keys.create(current_tenant_id(), owner_id)
    return Owner.objects.create(id=owner_id, scope=scope)


def lock(owner_id: UUID) -> Owner:
    """Wait for other writers of this owner's memories. Read their state after this, not before."""
    owner = lock_all([owner_id]).get(owner_id)
    if owner is None:
        refuse_if_merged(owner_id)
    return found(owner)


def refuse_if_merged(subject_id: UUID) -> None:
    if merged_into([subject_id]).exists():
        raise Merged


def merged_into(subject_ids: Iterable[UUID]) -> QuerySet[Subject]:
    """Return the people who have taken in any of these."""
    return Subject.objects.exclude(merged_ids=[]).filter(merged_ids__overlap=list(subject_ids))


def lock_all(owner_ids: Iterable[UUID]) -> dict[UUID, Owner]:
    """Lock those that exist, in one order."""
    current_tenant_id()  # outside a tenant, row security would answer that none exists
    locked = (rows.instance(Owner, row) for row in rows.fetch(_LOCK, list(set(owner_ids))))
    return {owner.id: owner for owner in locked}


def advance(owner: Owner) -> int:
    """Count a change to a locked owner's memories, which makes every cache of them out of date."""
    sql, owner_ids = advancing([owner])
    # The database has the last word: a nested action may have advanced another copy of this row.
    owner.generation = int(rows.fetch(f"{sql} RETURNING generation", owner_ids)[0][0])
    return owner.generation


def advancing(locked: Collection[Owner]) -> Statement:
    """Like `advance`, but the caller sends the statement, together with its inserts."""
    for owner in locked:
        owner.generation += 1
        current_work().changed_owners.add(owner.id)
    sql = "UPDATE governance_owner SET generation = generation + 1 WHERE id = ANY(%s)"
    return Statement(sql, [owner.id for owner in locked])
