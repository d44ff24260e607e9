"""Drops events that are older than the policy keeps. Their hashes stay, so the log still verifies.

Each batch signs a list of what it dropped, which is how a verifier tells retention from a deletion.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from uuid import UUID

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext_lazy

from audit import records
from audit.models import Appearance, Event, Leaf
from audit.tree import SealedTree, sealed_leaves, sealed_trees
from audit.vocabulary import Action
from governance import jobs, policy
from governance.actors import SystemActor
from governance.events import record
from governance.models import Job, Subject
from governance.people import holds, owners
from governance.tenancy import current_tenant_id
from governance.vault.keys import signer
from memories.models import Memory
from memories.versions import held

BATCH = 2000
# The verifier needs these for good. They name no one who is remembered.
_KEPT = (Action.LOG_RESTARTED, Action.LOSS_ACKNOWLEDGED, Action.BODIES_DROPPED)
# The database's own function refuses younger events, by its own clock.
_SHORTEST = timedelta(days=policy.RULES["audit_days"].least)


def cutoff() -> datetime:
    """A midnight, so that the job runs once a day."""
    today = timezone.now().astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    return today - timedelta(days=policy.active().rules.audit_days)


def past_retention() -> QuerySet[Event]:
    old = Event.objects.filter(tenant_id=current_tenant_id(), timestamp__lt=cutoff())
    return old.filter(timestamp__lt=Now() - _SHORTEST).exclude(action__in=_KEPT)


def overdue() -> QuerySet[Event]:
    """Return the events that are past their retention and that no hold keeps."""
    merged = Subject.objects.filter(id__in=holds.spared_subject_ids()).exclude(merged_ids=[])
    held_memories = Memory.objects.filter(held.covered()).values("id")
    under_hold = (
        Q(subject_id__in=holds.spared_subject_ids())
        | Q(subject_id__in=[each for person in merged for each in person.merged_ids])
        | Q(Exists(Appearance.objects.filter(memory_id__in=held_memories, event_id=OuterRef("id"))))
        | Q(resource_id__in=holds.in_force().values("id"))
        | Q(Exists(Memory.objects.filter(held.covered(), id=OuterRef("resource_id"))))
    )
    return past_retention().exclude(under_hold)


def is_due() -> bool:
    return past_retention().exists() and _droppable(sealed_trees(current_tenant_id())).exists()


@jobs.job_kind("audit.retain", gettext_lazy("Drop old audit events"))
def drop_old_events(actor: SystemActor, job: Job) -> jobs.Progress:
    if not holds.are_current():
        return jobs.Progress("waiting for the holds", wait=timedelta(minutes=1))
    trees = sealed_trees(actor.tenant_id)
    batch = list(_droppable(trees).order_by("timestamp")[:BATCH])
    # Placing a hold takes these locks too, so one that is placed meanwhile is seen below.
    memories = Memory.objects.filter(id__in={event.resource_id for event in batch})
    people = {event.subject_id for event in batch if event.subject_id}
    owners.lock_all(people.union(memories.values_list("owner_id", flat=True)))
    free = overdue().filter(id__in=[event.id for event in batch]).values_list("event_id", flat=True)
    dropped = _drop(list(free))
    leaves = list(sealed_leaves(trees).filter(event_id__in=dropped))
    for tree in trees:
        if indexes := sorted(leaf.index for leaf in leaves if leaf.log == tree.log.number):
            _account_for(actor, tree, indexes)
    return jobs.Progress("dropping", len(dropped), int(bool(dropped) and _droppable(trees).exists()))


def _droppable(trees: Sequence[SealedTree]) -> QuerySet[Event]:
    sealed: QuerySet[Leaf] = sealed_leaves(trees).filter(event_id=OuterRef("event_id"))
    return overdue().filter(Exists(sealed))


def _drop(event_ids: list[UUID]) -> list[UUID]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT audit_drop_bodies(%s::uuid[])", [event_ids])
        return [event_id for (event_id,) in cursor.fetchall()]


def _account_for(actor: SystemActor, tree: SealedTree, indexes: Sequence[int]) -> None:
    spans: list[list[int]] = []
    for index in indexes:
        if spans and spans[-1][1] == index - 1:
            spans[-1][1] = index
        else:
            spans.append([index, index])
    signed = records.statement(
        signer(actor.tenant_id),
        records.DROPPED,
        origin=tree.log.origin,
        entries=spans,
        before=cutoff().date().isoformat(),
    )
    record(
        actor, Action.BODIES_DROPPED, None, count=len(indexes), first=indexes[0], last=indexes[-1], **signed
    )
