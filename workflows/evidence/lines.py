"""Reads the stored log as the lines that the verifier checks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from celery.utils.functional import chunks
from django.db.models import QuerySet

from audit.models import Event, Leaf
from audit.tree import SealedTree, Tree, sealed_leaves
from audit.verifier.lines import Entry, Line, Retention, Signed
from audit.vocabulary import Action
from governance.db.streaming import in_order
from governance.grants.trail import with_time

BATCH = 1000


def stretch(tree: Tree, start: int, stop: int) -> Iterator[Line]:
    """Yield the entries in order, each checkpoint after those that it signs."""
    for low in range(start, stop, BATCH):
        high = min(low + BATCH, stop)
        found = tree.between(low, high)
        # Read after the events, so that whatever retention has just dropped is accounted for.
        if any(event is None for _leaf, event in found):
            yield from _retention(tree, low, high)
        seals = tree.seals.filter(size__gt=low, size__lte=high).values_list("size", "checkpoint")
        placed: list[tuple[int, Line]] = [(size, Signed(checkpoint)) for size, checkpoint in seals]
        placed += [(leaf.index, _entry(tree, leaf, event)) for leaf, event in found]
        yield from (line for _place, line in sorted(placed, key=lambda each: each[0]))


def proven(trees: Sequence[SealedTree], events: QuerySet[Event]) -> Iterator[Entry]:
    """Yield those of the events that are sealed, oldest first, each with its proof."""
    for batch in chunks(in_order(with_time(events), "at"), BATCH):
        by_id = {event.event_id: event for event in batch}
        leaves = list(sealed_leaves(trees).filter(event_id__in=by_id))
        entries = {}
        for tree in trees:
            own = [leaf for leaf in leaves if leaf.log == tree.log.number]
            paths = tree.audit_paths([leaf.index for leaf in own], tree.seal.size)
            for leaf, path in zip(own, paths, strict=True):
                entries[leaf.event_id] = replace(_entry(tree, leaf, by_id[leaf.event_id]), proof=path)
        yield from (entries[event_id] for event_id in by_id if event_id in entries)


def _entry(tree: Tree, leaf: Leaf, event: Event | None) -> Entry:
    record = event.as_record() if event else None
    return Entry(tree.log.origin, leaf.index, str(leaf.event_id), bytes(leaf.hash), leaf.stamp, record)


def _retention(tree: Tree, start: int, stop: int) -> Iterator[Retention]:
    drops = Event.objects.filter(
        tenant_id=tree.log.tenant_id,
        action=Action.BODIES_DROPPED,
        details__claims__origin=tree.log.origin,
        details__first__lt=stop,
        details__last__gte=start,
    )
    for details in drops.values_list("details", flat=True):
        yield Retention({name: details.get(name) for name in ("claims", "signature")})
