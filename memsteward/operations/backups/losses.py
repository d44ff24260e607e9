"""What a restore has lost, as far as the vault and the replaced database can tell."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import DatabaseError
from django.db.models import Count, QuerySet

from audit.models import Event
from audit.vocabulary import Action
from governance.journal import records
from governance.models import Review, TeamMember, Tenant
from governance.tenancy import in_tenant
from governance.vault.models import LogHead
from memories.conflicts import reinstating
from memories.models import Memory
from memories.vocabulary import Restriction
from workflows import replay
from workflows.models.imports import Import
from workflows.models.privacy import PrivacyRequest
from workflows.models.runs import Run
from workflows.models.sessions import Session, Turn
from workflows.models.threads import Thread
from workflows.models.webhooks import Webhook

# A row is dated when its transaction makes it, which can be a while before the backup could see it.
_MARGIN = timedelta(hours=1)
_MADE_SINCE: dict[str, Callable[[datetime], QuerySet[Any]]] = {
    "memories": lambda since: Memory.objects.filter(created_at__gt=since, head__isnull=False),
    "approvals of proposals and actions": lambda since: Review.objects.filter(
        decided_at__gt=since, status=Review.Status.APPROVED
    ),
    "sessions": lambda since: Session.objects.filter(created_at__gt=since),
    "turns": lambda since: Turn.objects.filter(created_at__gt=since),
    "threads": lambda since: Thread.objects.filter(created_at__gt=since),
    "runs": lambda since: Run.objects.filter(created_at__gt=since),
    "imports": lambda since: Import.objects.filter(created_at__gt=since),
    "team memberships": lambda since: TeamMember.objects.filter(created_at__gt=since),
    "webhooks": lambda since: Webhook.objects.filter(created_at__gt=since),
    # The journal brings these back, unless they are from before it kept them.
    "privacy requests": lambda since: PrivacyRequest.objects.filter(created_at__gt=since),
}

Recent = Mapping[UUID, Mapping[str, set[UUID]]]  # by tenant and kind of row


@dataclass(frozen=True)
class Loss:
    """One organisation's."""

    slug: str
    rows: dict[str, int] = field(default_factory=dict)
    events: int = 0  # that had been sealed
    withheld: int = 0
    set_aside: int = 0  # for a memory that is not there any more
    conflicting: dict[str, int] = field(default_factory=dict)  # journal entries, by kind


@dataclass(frozen=True)
class Losses:
    by_tenant: list[Loss]
    tenants: int  # that the vault knows and the database lacks
    rows_were_counted: bool

    def lines(self) -> Iterator[str]:
        for loss in self.by_tenant:
            counts = loss.rows | {"sealed audit events": loss.events}
            if lost := [f"  {name}: {count:,}" for name, count in counts.items() if count]:
                yield from (f"Lost in {loss.slug}:", *lost)
            if loss.withheld:
                yield f"Memories in {loss.slug} that are withheld until corrected again: {loss.withheld:,}."
            if loss.set_aside:
                yield f"Memories in {loss.slug} that stay set aside for one that is gone: {loss.set_aside:,}."
            for kind, count in loss.conflicting.items():
                name = records.plural_name(kind)
                yield f"Not put back in {loss.slug}, as the backup has others of the name: {count:,} {name}."
        if self.tenants:
            yield f"Organisations that are lost whole: {self.tenants:,}."
        if not self.rows_were_counted:
            yield (
                "Memories, sessions, runs and the like that were written after the backup are lost. They "
                "could not be counted, because the database that was replaced was empty or unreadable."
            )
        elif not self.tenants and not any(each.rows for each in self.by_tenant):
            yield f"Of these, the replaced database had none that is lost: {', '.join(_MADE_SINCE)}."


def recent_rows(taken_at: datetime) -> Recent:
    """Return nothing for a database that cannot be read, which is a common reason to restore."""
    recent = {}
    try:
        for tenant_id in Tenant.objects.values_list("id", flat=True):
            with in_tenant(tenant_id):
                recent[tenant_id] = {
                    name: set(rows(taken_at - _MARGIN).values_list("id", flat=True))
                    for name, rows in _MADE_SINCE.items()
                }
    except DatabaseError:
        return {}
    return recent


def measure(before: Recent, taken_at: datetime, began: datetime) -> Losses:
    """Call this after the replay. `before` is what `recent_rows` returned before the restore `began`."""
    after, by_tenant = recent_rows(taken_at), []
    for tenant_id, slug in Tenant.objects.order_by("slug").values_list("id", "slug"):
        lost = {name: len(ids - after[tenant_id][name]) for name, ids in before.get(tenant_id, {}).items()}
        with in_tenant(tenant_id):
            by_tenant.append(_loss(tenant_id, slug, {name: n for name, n in lost.items() if n}, began))
    known = {*LogHead.objects.values_list("tenant_id", flat=True), *before}
    return Losses(by_tenant, len(known - after.keys()), rows_were_counted=bool(before))


def _loss(tenant_id: UUID, slug: str, rows: dict[str, int], began: datetime) -> Loss:
    events = Event.objects.filter(tenant_id=tenant_id, timestamp__gte=began)
    restart = events.filter(action=Action.LOG_RESTARTED).order_by("timestamp").last()
    conflicting = events.filter(action=Action.JOURNAL_REPLAYED, result=replay.CONFLICTING)
    withheld = Memory.objects.filter(head__isnull=False, restrictions__contains=[Restriction.WITHHELD])
    beaten = Memory.objects.filter(reinstating.BEATEN, updated_at__gte=began).values_list("id", flat=True)
    return Loss(
        slug,
        rows,
        events=restart.details["lost"] if restart else 0,
        withheld=withheld.filter(updated_at__gte=began).count(),
        set_aside=len(reinstating.without_a_winner(list(beaten))),
        conflicting=dict(conflicting.values_list("details__kind").annotate(Count("id"))),
    )
