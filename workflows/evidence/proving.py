"""Checkpoints and proofs, for a caller who is inside the tenant and may read its trail."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.utils.translation import gettext as _

from audit.models import Event
from audit.proofs import Consistency, Inclusion
from audit.records import canonical
from audit.tree import Damaged, SealedTree, sealed_leaves, sealed_trees
from governance.errors import Conflict, Invalid
from governance.models.base import found


@dataclass(frozen=True)
class Place:
    tree: SealedTree
    index: int

    @property
    def sealed_at(self) -> datetime:
        return self.tree.seals.filter(size__gt=self.index).values_list("signed_at", flat=True)[0]


def latest(tenant_id: UUID, origin: str | None = None) -> SealedTree:
    """Return the log that is being written, or the one with this origin."""
    trees = sealed_trees(tenant_id)
    if origin:
        return found(next((tree for tree in trees if tree.log.origin == origin), None))
    if not trees:
        raise _not_sealed()
    return trees[-1]


def place_of(event: Event) -> Place:
    trees = {tree.log.number: tree for tree in sealed_trees(event.tenant_id)}
    for leaf in sealed_leaves(trees.values()).filter(event_id=event.event_id):
        return Place(trees[leaf.log], leaf.index)
    raise _not_sealed()


def inclusion(tenant_id: UUID, event_id: UUID) -> Inclusion:
    event = found(Event.objects.filter(tenant_id=tenant_id, event_id=event_id).first())
    return inclusion_at(place_of(event), event)


def inclusion_at(place: Place, event: Event) -> Inclusion:
    with _reporting_damage():
        (path,) = place.tree.audit_paths([place.index], place.tree.seal.size)
    return Inclusion(canonical(event.as_record()), place.index, path, place.tree.seal.checkpoint)


def consistency(tree: SealedTree, old_size: int) -> Consistency:
    if old_size > tree.seal.size:
        message = _("This log has only %d entries. Is the checkpoint from another origin?") % tree.seal.size
        raise Invalid("old_size", message)
    with _reporting_damage():
        return Consistency(old_size, tree.consistency_path(old_size, tree.seal.size), tree.seal.checkpoint)


def _not_sealed() -> Conflict:
    return Conflict(_("This has not been sealed yet. Sealing takes a few seconds."), code="not_sealed")


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except Damaged:
        message = _("Hashes that this proof needs are missing from the database. Verify the log.")
        raise Conflict(message, code="log_damaged") from None
