"""How many memories there are, which staff may know without reading any."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Max, Q
from django.utils import timezone

from memories.models import Memory
from memories.vocabulary import Status


@dataclass(frozen=True)
class Tally:
    active: int = 0
    paused: int = 0
    waiting: int = 0
    last_change: datetime | None = None


def tallies(owner_ids: Collection[UUID]) -> dict[UUID, Tally]:
    rows = (
        Memory.objects.filter(owner_id__in=owner_ids, head__isnull=False, expires_at__gt=timezone.now())
        .values_list("owner_id")
        .annotate(
            active=Count("id", filter=Q(status=Status.ACTIVE, restrictions=[])),
            paused=Count("id", filter=Q(status=Status.ACTIVE) & ~Q(restrictions=[])),
            waiting=Count("pending"),
            last_change=Max("updated_at"),
        )
    )
    return dict.fromkeys(owner_ids, Tally()) | {owner_id: Tally(*figures) for owner_id, *figures in rows}
