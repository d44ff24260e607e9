"""Which tenants a sweep goes through, so that its cost does not grow with those in which nothing happens.

It takes each that has lately stirred, and two of the others, for what falls due only because time passes.
"""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.db.models import F, Q
from django.utils import timezone

from audit import queue
from governance.models import Tenant
from workflows.models.rounds import Round

AWAKE = timedelta(seconds=10)


def next_tenant_ids() -> set[UUID]:
    now, rounds = timezone.now(), Round.before_entry
    unseen = Tenant.objects.exclude(id__in=rounds.values("tenant_id")).values_list("id", flat=True)
    awake = rounds.filter(Q(stirred_at__gt=F("made_at") - AWAKE)).values_list("tenant_id", flat=True)
    chosen = {*unseen, *awake, *queue.waiting_tenant_ids()}
    if idle := list(rounds.exclude(tenant_id__in=chosen).values_list("tenant_id", "made_at", "stirred_at")):
        longest = min(idle, key=lambda each: each[1])
        # What was set up a minute ago may be due in seconds. What was set up last week can wait minutes.
        likeliest = max(idle, key=lambda each: (now - each[1]) / max(now - each[2], AWAKE))
        chosen |= {longest[0], likeliest[0]}
    return chosen


def note_made() -> None:
    """Call this as the sweep enters the tenant."""
    now = timezone.now()
    Round.objects.bulk_create(
        [Round(made_at=now, stirred_at=now)],
        update_conflicts=True,
        unique_fields=["tenant"],
        update_fields=["made_at"],
    )


def note_stirring(tenant_ids: Collection[UUID]) -> None:
    if tenant_ids:
        Round.before_entry.filter(tenant_id__in=tenant_ids).update(stirred_at=timezone.now())


def begin_anew() -> None:
    """A new release, or new settings, can make work due in any tenant."""
    Round.before_entry.all().delete()
