"""Which memories and versions the holds keep. Whatever removes a version's text filters through here."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance import holds
from governance.models import Hold
from governance.subjects import selves
from governance.vocabulary import Scope
from memories.models import Memory, Version


def covered(memory: str = "") -> Q:
    """Match the memories under a hold, or the rows whose field `memory` is one.

    A hold on a person covers their own memories, and the shared ones that they had a hand in.
    """
    key, scope = (f"{memory}_id", f"{memory}__scope") if memory else ("id", "scope")
    from_them = Version.objects.filter(memory_id=OuterRef(key), worked_for_id__in=holds.held_subject_ids())
    return (
        Q(owner_id__in=holds.held_subject_ids())
        | Q(**{f"{key}__in": holds.held_memory_ids()})
        | (~Q(**{scope: Scope.USER}) & Q(Exists(from_them)))
    )


def is_held(memory_id: UUID) -> bool:
    return Memory.objects.filter(covered(), id=memory_id).exists()


def hidden_for(subject_id: UUID) -> QuerySet[Memory]:
    """Return the person's memories that are deleted or expired, and exist only because of a hold."""
    return Memory.objects.filter(covered(), owner_id__in=selves(subject_id), head=None, purged_at=None)


def kept_by(hold: Hold) -> QuerySet[Memory]:
    """Return the memories that this hold covers and whose text exists."""
    if not hold.is_on_a_person:
        return Memory.objects.filter(id__in=hold.memory_ids, purged_at=None)
    from_them = Version.objects.filter(worked_for_id__in=hold.subject_ids).values("memory_id")
    return Memory.objects.filter(id__in=from_them)
