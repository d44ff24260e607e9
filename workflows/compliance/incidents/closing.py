"""Deciding each quarantined memory. The incident closes with the last."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import reviews
from governance.actions import action
from governance.actors import Actor
from governance.db.changes import assign
from governance.errors import Conflict
from governance.events import record
from governance.journal import records
from governance.models import Owner, Tenant
from governance.models.base import found
from governance.permissions import Permission
from governance.tenancy import within
from governance.vocabulary import Scope
from memories.access.loaders import live
from memories.conflicts import reinstating
from memories.lifecycle import deletion, lineage, restrictions
from memories.models import Memory, Version
from memories.versions import provenance, transitions
from memories.vocabulary import Status
from workflows.compliance.incidents import wording
from workflows.compliance.incidents.opening import (
    access_incident,
    is_anothers,
    living,
    lock_owners,
    visible_incidents,
)
from workflows.models.incidents import Incident, IncidentItem

Outcome = IncidentItem.Outcome
DECISIONS = {"release": Outcome.RELEASED, "roll_back": Outcome.ROLLED_BACK, "delete": Outcome.DELETED}


@dataclass
class Tally:
    """What became of the memories, which is not always what was asked."""

    outcomes: Counter[str] = field(default_factory=Counter)
    undecided: int = 0  # they have no good version to go back to
    held: Counter[str] = field(default_factory=Counter)  # those of `outcomes` that another incident holds

    @property
    def still_quarantined(self) -> int:
        return self.held.total()

    @property
    def decided(self) -> int:
        return self.outcomes.total()


@action(Permission.INCIDENTS_WRITE)
def decide(
    actor: Actor, incident_id: UUID, outcome: Outcome, item_ids: Collection[UUID] | None = None
) -> Tally:
    """Decide these items, or all that remain."""
    incident = found(visible_incidents(actor).select_for_update().filter(id=incident_id).first())
    chosen = list(undecided(incident, item_ids))
    seen, tally = living([item.memory_id for item in chosen]), Tally()
    locked = lock_owners(seen.values())
    for item in chosen:
        with within(seen[item.memory_id].tenant_id if item.memory_id in seen else actor.tenant_id):
            # Loaded one by one, since deciding one memory changes those that derive from it.
            if memory := live().filter(id=item.memory_id).first():
                item.numbers = sorted(_suspect_numbers(memory, [item]))
                item.outcome = _carry_out(actor, locked[memory.owner_id], memory, item, outcome)
                if item.outcome in {Outcome.RELEASED, Outcome.ROLLED_BACK}:
                    tally.held[item.outcome] += not _lift(actor, locked[memory.owner_id], memory, item)
            else:
                item.outcome = Outcome.OVERTAKEN
        item.save(update_fields=["numbers", "outcome"])
        if item.outcome:
            tally.outcomes[item.outcome] += 1
        else:
            tally.undecided += 1
    records.keep(Incident, [incident.id])
    if not undecided(incident).exists() and assign(incident, closed_at=incident.closed_at or timezone.now()):
        record(actor, Action.INCIDENT_CLOSED, incident)
    return tally


def undecided(incident: Incident, item_ids: Collection[UUID] | None = None) -> QuerySet[IncidentItem]:
    items = incident.items.filter(outcome="")
    return items if item_ids is None else items.filter(id__in=item_ids)


def in_quarantine(incident: Incident) -> int:
    """Count what is held at this moment, by any incident. An undecided memory may have been deleted since."""
    memories = living(list(incident.items.values_list("memory_id", flat=True)))
    return sum(memory.is_quarantined for memory in memories.values())


def last_good_version(memory: Memory) -> Version | None:
    suspected = [item for item in _items_on(memory) if item.outcome != Outcome.RELEASED]
    with within(memory.tenant_id):
        clean = memory.versions.filter(served_from__isnull=False, awaits=[], expires_at__gt=timezone.now())
        return clean.exclude(number__in=_suspect_numbers(memory, suspected)).order_by("-number").first()


def set_aside(incident: Incident) -> list[Memory]:
    """Return the memories that lost a conflict to words which this incident has removed.

    So do those that lost to a shared memory which was deleted first. A person's own deletion revives nothing.
    """
    items = incident.items.values_list("memory_id", flat=True)
    shared = Memory.objects.filter(id__in=items.filter(outcome=Outcome.OVERTAKEN)).exclude(scope=Scope.USER)
    removed = items.filter(outcome__in=[Outcome.DELETED, Outcome.ROLLED_BACK])
    return reinstating.beaten_by({*removed, *shared.values_list("id", flat=True)}, since=incident.since)


@action(Permission.INCIDENTS_WRITE)
def reinstate(actor: Actor, incident_id: UUID, memory_ids: Collection[UUID] | None = None) -> list[Memory]:
    """Bring back these of the memories that are on offer, or all of them."""
    incident = access_incident(actor, incident_id)
    locked = lock_owners(set_aside(incident))
    offered = {memory.id: memory for memory in set_aside(incident) if memory.owner_id in locked}
    if not offered.keys() >= set(memory_ids or ()):
        message = _("This incident does not offer that memory back. It may be back already.")
        raise Conflict(message, code="not_set_aside")
    chosen = [memory for memory in offered.values() if memory_ids is None or memory.id in memory_ids]
    for memory in chosen:
        reinstating.bring_back(actor, locked[memory.owner_id], memory)
    return chosen


def _items_on(memory: Memory) -> list[IncidentItem]:
    """Any organisation can have an incident about a global memory."""
    is_global = memory.scope == Scope.GLOBAL
    items: list[IncidentItem] = []
    for tenant_id in Tenant.objects.values_list("id", flat=True) if is_global else [memory.tenant_id]:
        with within(tenant_id):
            items += IncidentItem.objects.filter(memory_id=memory.id).select_related("incident")
    return items


def _suspect_numbers(memory: Memory, items: Iterable[IncidentItem]) -> set[int]:
    """A quarantine does not stop writes, so the words may have been edited or copied since it began."""
    life, numbers = provenance.lives_of([memory.id])[memory.id], set()
    for item in items:
        numbers.update(item.numbers)
        if key_id := item.incident.key_id:
            later = memory.versions.filter(author_key_id=key_id, created_at__gt=item.incident.created_at)
            numbers.update(later.values_list("number", flat=True))
    return wording.follow(life, numbers)


def _carry_out(actor: Actor, owner: Owner, memory: Memory, item: IncidentItem, outcome: Outcome) -> str:
    if outcome == Outcome.RELEASED:
        return outcome
    good = last_good_version(memory)
    # Only the suspect versions go if it has been put right since, or is not this organisation's to delete.
    if good and (outcome == Outcome.ROLLED_BACK or good == memory.shown or is_anothers(actor, memory)):
        _roll_back(actor, owner, memory, good, item.numbers)
        return Outcome.ROLLED_BACK
    if outcome == Outcome.ROLLED_BACK:
        return ""
    deletion.delete_locked(actor, owner, [memory])
    return outcome


def _lift(actor: Actor, owner: Owner, memory: Memory, item: IncidentItem) -> bool:
    if any(other.id != item.id and not other.outcome for other in _items_on(memory)):
        return False
    restrictions.set_quarantined(actor, owner, [live().get(id=memory.id)], False)
    return True


def _roll_back(actor: Actor, owner: Owner, memory: Memory, good: Version, numbers: list[int]) -> None:
    if good.id != memory.head_id:
        was_set_aside = memory.is_superseded
        transitions.append(memory, transitions.copy_of(good, actor))
        if was_set_aside:
            memory.status = Status.SUPERSEDED  # only undoing that decision brings it back
        transitions.save(owner, memory)
        reviews.withdraw_reviews([memory.id])
        lineage.unsettle(actor, [memory.id])
    for suspect in memory.versions.filter(number__in=numbers):
        transitions.discard(owner, suspect)
    record(
        actor,
        Action.MEMORY_ROLLED_BACK,
        memory,
        subject_id=memory.subject_id,
        version=good.number,
        **memory.event_details,
    )
