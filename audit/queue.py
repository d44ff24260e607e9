"""Gives events their places in a tree, in the order in which they are found committed.

Going by `id > last` would miss an event whose transaction commits after that of a later one.
"""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Max

from audit.merkle import leaf_hash
from audit.models import Event, Leaf, PendingEvent
from audit.records import canonical, stamp
from audit.tree import Tree

BATCH = 2000


def waiting_tenant_ids() -> set[UUID]:
    return set(PendingEvent.objects.values_list("tenant_id", flat=True).distinct())


def place_pending(tree: Tree) -> bool:
    """Place one batch, and return whether more may be waiting. The caller holds the sealer's lock."""
    queued = PendingEvent.objects.filter(tenant_id=tree.log.tenant_id)
    ids = list(queued.order_by("id").values_list("id", flat=True)[:BATCH])
    events = list(Event.objects.filter(id__in=ids).order_by("id"))
    # Loading events from a dump with the trigger in place queues them a second time.
    placed = Leaf.objects.filter(event_id__in=[event.event_id for event in events])
    known = set(placed.values_list("event_id", flat=True))
    place(tree, [event for event in events if event.event_id not in known])
    queued.filter(id__in=ids).delete()
    return len(ids) == BATCH


def carry_over(ended: Tree, tree: Tree) -> None:
    """Place again what an ended log had placed, but never signed."""
    seal = ended.seals.last()
    unsigned = ended.leaves.filter(index__gte=seal.size if seal else 0).values("event_id")
    place(tree, list(Event.objects.filter(event_id__in=unsigned).order_by("id")))


def place(tree: Tree, events: Sequence[Event]) -> None:
    if not events:
        return
    start = tree.leaves.aggregate(last=Max("index", default=-1))["last"] + 1
    hashes = {event.event_id: leaf_hash(canonical(event.as_record())) for event in events}
    Leaf.objects.bulk_create(
        Leaf(
            tenant_id=tree.log.tenant_id,
            log=tree.log.number,
            index=index,
            event_id=event_id,
            hash=value,
            stamp=stamp(tree.log.origin, index, value),
        )
        for index, (event_id, value) in enumerate(hashes.items(), start)
    )
