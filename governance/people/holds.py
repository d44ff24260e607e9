"""What the holds in force cover.

A hold never stops a deletion or an expiry from taking effect: what it keeps is still put beyond every reader.
It stops the removal that would follow. So code that removes or overwrites content asks here, after locking
the owner, and placing a hold takes the same locks.

Global memories are in the installation's tenant, where the holds of every tenant apply.
"""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import Func, Max, QuerySet, UUIDField

from governance.models import AppliedEntry, Hold, Subject, Tenant
from governance.tenancy import INSTALLATION_ID, current_tenant_id, within
from governance.vault.models import JournalEntry

PLACED = "hold.placed"


def in_force() -> QuerySet[Hold]:
    return Hold.objects.filter(released_at=None)


def of_every_tenant() -> list[Hold]:
    """Return the holds that can cover a global memory. What they say in words is for their own tenant."""
    holds: list[Hold] = []
    for tenant_id in Tenant.objects.values_list("id", flat=True):
        with within(tenant_id):
            holds += in_force().defer("matter", "reason")
    return holds


def coverage(without: Hold | None = None) -> tuple[Iterable[UUID], Iterable[UUID]]:
    """Return the people and the chosen memories that are held in the present tenant.

    In the installation they are read at once, not when the caller's query runs. So ask after locking.
    """
    left_out = [without.id] if without else []
    if current_tenant_id() != INSTALLATION_ID:
        return held_subject_ids().exclude(id__in=left_out), held_memory_ids().exclude(id__in=left_out)
    holds = [hold for hold in of_every_tenant() if hold.id not in left_out]
    return (
        [each for hold in holds for each in hold.subject_ids],
        [each for hold in holds for each in hold.memory_ids],
    )


def held_subject_ids() -> QuerySet[Any, UUID]:
    """Return the people of whom everything is to be kept."""
    return _members("subject_ids")


def held_memory_ids() -> QuerySet[Any, UUID]:
    """Return the memories that were chosen one by one. `memories.held` adds those of held people."""
    return _members("memory_ids")


def spared_subject_ids() -> QuerySet[Any, UUID]:
    """Return the people whom removal by age has to pass over: the held and the restricted."""
    return held_subject_ids().union(restricted_subject_ids(), all=True)


def on_person(subject_id: UUID) -> QuerySet[Hold]:
    return in_force().filter(subject_ids__contains=[subject_id])


def is_held(subject_id: UUID) -> bool:
    return on_person(subject_id).exists()


def are_current(tenant_id: UUID | None = None) -> bool:
    """Return whether the database knows the newest holds. After a restore, it does not until the replay."""
    tenant_id = tenant_id or current_tenant_id()
    placed = JournalEntry.objects.filter(kind=PLACED)
    if tenant_id != INSTALLATION_ID:
        placed = placed.filter(tenant_id=tenant_id)
    last = placed.order_by().values("tenant_id").annotate(last=Max("position")).values("last")
    newest = list(placed.filter(position__in=last).values_list("id", flat=True))
    return AppliedEntry.objects.filter(entry_id__in=newest).count() == len(newest)


def _members(column: str) -> QuerySet[Any, UUID]:
    each = Func(column, function="unnest", output_field=UUIDField())
    return in_force().annotate(member=each).values_list("member", flat=True)


def restricted_subject_ids() -> QuerySet[Subject, UUID]:
    """Return those whose data a privacy request has restricted to storage, for retention jobs to exclude.

    Unlike people under a hold, they can still delete what they like.
    """
    return Subject.objects.exclude(restricted_by=[]).values_list("id", flat=True)
