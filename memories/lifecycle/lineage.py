"""What derives from what, and what follows when a source stops being good."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from uuid import UUID

from django.db.models import F

from audit.vocabulary import Action, Decision
from governance.actors import Actor, SystemActor
from governance.events import NewEvent, record_all
from governance.people import owners
from governance.vault.keys import KeyDestroyed
from memories.access.loaders import live, may_read, reachable, reading_context
from memories.models import Derivation, Memory, Version
from memories.versions import proposals
from memories.vocabulary import State

SOURCE_CHANGED = "source_changed"
_DRAWN_DEPTH, _DRAWN_WIDTH = 3, 12


def link(version: Version) -> None:
    links = [Derivation(parent_id=parent, child_id=version.memory_id) for parent in version.derived_from]
    Derivation.objects.bulk_create(links, ignore_conflicts=True)


def descendants(memory_ids: Collection[UUID]) -> list[Memory]:
    """Return the living memories that derive from these, at any distance. A cycle ends the walk."""
    seen, found = set(memory_ids), []
    generation = set(memory_ids)
    while generation:
        children = [child for child in _children(generation) if child.id not in seen]
        generation = {child.id for child in children}
        seen |= generation
        found += children
    return found


def _children(parent_ids: Collection[UUID]) -> Iterator[Memory]:
    linked = live().filter(id__in=Derivation.objects.filter(parent_id__in=parent_ids).values("child_id"))
    for child in linked.select_related("pending"):
        # A link outlives a rewrite that no longer names the parent.
        named = {*child.shown.derived_from, *(child.pending.derived_from if child.pending else ())}
        if not named.isdisjoint(parent_ids):
            yield child


def unsettle(actor: Actor, memory_ids: Collection[UUID]) -> None:
    """Send what derives from these corrected or deleted memories back to review."""
    system = SystemActor(tenant_id=actor.tenant_id, correlation_id=actor.correlation_id)
    for child in sorted(descendants(memory_ids), key=lambda memory: memory.owner_id):
        owner = owners.lock(child.owner_id)
        head = Version.objects.select_related("memory").filter(memory=child, memory__head=F("id"))
        version = head.first()
        if version and version.state in {State.CURRENT, State.PENDING} and not version.memory.is_superseded:
            try:
                proposals.send_back(system, owner, version, [SOURCE_CHANGED])
            except KeyDestroyed:
                continue  # a restore has brought back an erased person, whom the replay is about to remove
            new_event = NewEvent(
                Action.MEMORY_WITHHELD, child, child.subject_id, Decision.HOLD, details=child.event_details
            )
            record_all(system, [new_event])


@dataclass(frozen=True)
class Node:
    id: UUID
    scope: str
    text: str | None  # None where it is gone, or not the reader's to see
    is_gone: bool
    is_serving: bool
    beyond: list["Node"]


@dataclass(frozen=True)
class Graph:
    parents: list[Node]
    children: list[Node]


def graph(actor: Actor, memory: Memory) -> Graph:
    return Graph(
        _branch(actor, memory, _DRAWN_DEPTH, upward=True), _branch(actor, memory, _DRAWN_DEPTH, upward=False)
    )


def _branch(actor: Actor, memory: Memory, depth: int, *, upward: bool) -> list[Node]:
    if not depth or memory.head is None:
        return []
    relatives = (
        Memory.objects.filter(id__in=memory.head.derived_from).select_related("head")
        if upward
        else _children([memory.id])
    )
    confined = actor.subject_id is not None
    theirs = [
        each for each in relatives if each.is_shared or not confined or each.owner_id == actor.subject_id
    ][:_DRAWN_WIDTH]
    in_reach = set(reachable(actor).filter(id__in=[each.id for each in theirs]).values_list("id", flat=True))
    context = reading_context(actor, theirs)
    return [
        Node(
            id=each.id,
            scope=each.scope,
            text=each.shown.content.text
            if each.id in in_reach and may_read(actor, each, each.shown, context)
            else None,
            is_gone=each.head is None,
            is_serving=each.is_serving,
            beyond=_branch(actor, each, depth - 1, upward=upward),
        )
        for each in theirs
    ]
