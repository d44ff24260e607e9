"""Which holds stand in the way of an erasure."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from governance import holds
from governance.models import Hold
from memories import held
from memories.models import Memory, Version


@dataclass(frozen=True)
class Keeping:
    hold: Hold
    memories: int


def holds_on(subject_id: UUID | None, shared_ids: Collection[UUID] = ()) -> list[Keeping]:
    """`shared_ids` are memories that came from the person, whether or not a wording of theirs is left."""
    if subject_id is None:
        return []
    theirs = Version.objects.filter(worked_for_id=subject_id).values("memory_id")
    found = []
    for hold in holds.in_force().order_by("created_at"):
        count = held.kept_by(hold).filter(Q(id__in=theirs) | Q(id__in=shared_ids)).count()
        if count or subject_id in hold.subject_ids:
            found.append(Keeping(hold, count))
    return found


def purged_among(shared_ids: Collection[UUID]) -> int:
    """Count those that no hold keeps. The erasure has confirmed that their text is gone."""
    return len(shared_ids) - Memory.objects.filter(id__in=shared_ids, purged_at=None).count()
