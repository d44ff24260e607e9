"""What the holds in force cover.

A hold never stops a deletion or an expiry from taking effect: what it keeps is still put beyond every reader.
It stops the removal that would follow. So code that removes or overwrites content asks here, after locking
the owner, and placing a hold takes the same locks.
"""

from typing import Any
from uuid import UUID

from django.db.models import Func, QuerySet, UUIDField

from governance import restricted
from governance.models import AppliedEntry, Hold
from governance.tenancy import current_tenant_id
from governance.vault.models import JournalEntry

PLACED = "hold.placed"


def in_force() -> QuerySet[Hold]:
    return Hold.objects.filter(released_at=None)


def held_subject_ids() -> QuerySet[Any, UUID]:
    """Return the people of whom everything is to be kept."""
    return _members("subject_ids")


def held_memory_ids() -> QuerySet[Any, UUID]:
    """Return the memories that were chosen one by one. `memories.held` adds those of held people."""
    return _members("memory_ids")


def spared_subject_ids() -> QuerySet[Any, UUID]:
    """Return the people whom removal by age has to pass over: the held and the restricted."""
    return held_subject_ids().union(restricted.subject_ids(), all=True)


def on_person(subject_id: UUID) -> QuerySet[Hold]:
    return in_force().filter(subject_ids__contains=[subject_id])


def is_held(subject_id: UUID) -> bool:
    return on_person(subject_id).exists()


def are_current() -> bool:
    """Return whether the database knows the newest hold. After a restore, it does not until the replay."""
    placed = JournalEntry.objects.filter(tenant_id=current_tenant_id(), kind=PLACED)
    newest = placed.order_by("-position").values_list("id", flat=True).first()
    return newest is None or AppliedEntry.objects.filter(entry_id=newest).exists()


def _members(column: str) -> QuerySet[Any, UUID]:
    each = Func(column, function="unnest", output_field=UUIDField())
    return in_force().annotate(member=each).values_list("member", flat=True)
