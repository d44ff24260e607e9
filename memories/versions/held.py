"""Which memories and versions the holds keep. Whatever removes a version's text filters through here."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.models import Hold
from governance.people import holds
from governance.people.subjects import selves
from governance.tenancy import INSTALLATION_ID, current_tenant_id, within
from governance.vocabulary import Scope
from memories.models import Memory, Version


def homes() -> list[UUID]:
    """Return the tenants that a hold or an erasure reaches into: its own, and that of global memories."""
    return list(dict.fromkeys([current_tenant_id(), INSTALLATION_ID]))


def covered(memory: str = "", *, without: Hold | None = None) -> Q:
    """Match the memories under a hold, or the rows whose field `memory` is one.

    A hold on a person covers their own memories, and the shared ones that they had a hand in.
    """
    key, scope = (f"{memory}_id", f"{memory}__scope") if memory else ("id", "scope")
    people, chosen = holds.coverage(without)
    from_them = Version.objects.filter(memory_id=OuterRef(key), worked_for_id__in=people)
    return (
        Q(owner_id__in=people)
        | Q(**{f"{key}__in": chosen})
        | (~Q(**{scope: Scope.USER}) & Q(Exists(from_them)))
    )


def is_held(memory_id: UUID) -> bool:
    memory = Memory.objects.filter(id=memory_id)
    with within(current_tenant_id() if memory.exists() else INSTALLATION_ID):
        return memory.filter(covered()).exists()


def hidden_for(subject_id: UUID) -> QuerySet[Memory]:
    """Return the person's memories that are deleted or expired, and exist only because of a hold."""
    return Memory.objects.filter(covered(), owner_id__in=selves(subject_id), head=None, purged_at=None)


def kept_by(hold: Hold) -> QuerySet[Memory]:
    """Return the present tenant's memories that this hold covers and whose text exists."""
    if not hold.is_on_a_person:
        return Memory.objects.filter(id__in=hold.memory_ids, purged_at=None)
    from_them = Version.objects.filter(worked_for_id__in=hold.subject_ids).values("memory_id")
    return Memory.objects.filter(id__in=from_them)
