from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor
from governance.db.slugs import name_for
from governance.events import record
from governance.journal import records
from governance.models import Owner
from governance.models.base import found
from governance.people import owners
from governance.permissions import Permission
from governance.tenancy import INSTALLATION_ID, current_tenant_id, within
from memories.access.loaders import live
from memories.lifecycle import restrictions
from memories.models import Memory
from memories.versions import transitions
from workflows.compliance.incidents import exposure, suspects
from workflows.compliance.incidents.suspects import Suspect, Suspicion
from workflows.models.incidents import Incident, IncidentItem

Outcome = IncidentItem.Outcome


@dataclass(frozen=True)
class Preview:
    memories: int
    derived: int
    shared: int
    reach: exposure.Reach


@records.register
class IncidentRecord(records.Record[Incident]):
    """A quarantine outlives a restore, and only its incident can end it."""

    model = Incident
    parts = {IncidentItem: "incident"}
    unchanged_by = {Action.INCIDENT_EXPORTED}


def visible_incidents(actor: Actor) -> QuerySet[Incident]:
    actor.require(Permission.INCIDENTS_READ)
    return Incident.objects.all()


def access_incident(actor: Actor, incident_id: UUID) -> Incident:
    return found(visible_incidents(actor).filter(id=incident_id).first())


def open_incidents(actor: Actor) -> QuerySet[Incident]:
    return visible_incidents(actor).filter(closed_at=None)


def with_counts(incidents: QuerySet[Incident]) -> QuerySet[Incident]:
    return incidents.annotate(count=Count("items"), undecided=Count("items", filter=Q(items__outcome="")))


def living(memory_ids: Collection[UUID]) -> dict[UUID, Memory]:
    """Return those of an incident's memories that have not ended, global ones included."""
    ours = live().in_bulk(memory_ids)
    with within(INSTALLATION_ID):
        return ours | live().in_bulk(set(memory_ids) - ours.keys())


def is_anothers(actor: Actor, memory: Memory) -> bool:
    """Whether it is a global memory that another organisation proposed, and that this one has only edited."""
    return actor.tenant_id not in {memory.tenant_id, memory.origin_tenant_id}


@action(Permission.INCIDENTS_WRITE)
def preview(actor: Actor, suspicion: Suspicion) -> Preview:
    touched = suspects.find(suspicion)
    held = [each for each in touched if each.in_play]
    if suspicion.source_ref:
        # This compares private references with a guess, so it is not done unseen.
        record(actor, Action.INCIDENT_PREVIEWED, matches=len(touched))
    return Preview(
        memories=len(held),
        derived=sum(each.derived for each in held),
        shared=sum(found(each.in_play).is_shared for each in held),
        reach=exposure.reach_of([_item(each) for each in touched], suspicion.since),
    )


@action(Permission.INCIDENTS_WRITE)
def open_incident(actor: Actor, title: str, suspicion: Suspicion) -> Incident:
    """Quarantine whatever matches now: a bad source may have written on since the preview."""
    now = timezone.now()
    lock_owners(each.memory for each in suspects.find(suspicion) if each.memory)
    incident = Incident.objects.create(
        **vars(suspicion) | {"until": min(suspicion.until or now, now)},
        title=name_for("incident", title),
        opened_by_id=actor.id,
    )
    touched = suspects.find(suspicion)
    locked = lock_owners(each.in_play for each in touched if each.in_play)
    items, by_owner = [], defaultdict(list)
    for suspect in touched:
        items.append(item := _item(suspect, incident))
        if memory := suspect.in_play:
            if _withdraw_edit(actor, locked[memory.owner_id], memory, suspect):
                item.outcome = Outcome.ROLLED_BACK
            else:
                by_owner[locked[memory.owner_id]].append(memory.id)
    IncidentItem.objects.bulk_create(items, batch_size=1000)
    record(actor, Action.INCIDENT_OPENED, incident, count=sum(map(len, by_owner.values())))
    for owner, memory_ids in by_owner.items():
        with within(owner.tenant_id):
            restrictions.set_quarantined(actor, owner, list(live().filter(id__in=memory_ids)), True)
    if not by_owner:
        incident.closed_at = now
        incident.save(update_fields=["closed_at"])
    return incident


def lock_owners(memories: Iterable[Memory]) -> dict[UUID, Owner]:
    """Lock in one order, with the installation last, so that two incidents cannot wait for each other."""
    locked = {}
    homes = {memory.owner_id: memory.tenant_id for memory in memories}
    for owner_id in sorted(homes, key=lambda each: (homes[each] != current_tenant_id(), each)):
        with within(homes[owner_id]):
            locked[owner_id] = owners.lock(owner_id)
    return locked


def _item(suspect: Suspect, incident: Incident | None = None) -> IncidentItem:
    return IncidentItem(
        incident_id=incident.id if incident else None,
        memory_id=suspect.memory_id,
        numbers=sorted(suspect.numbers),
        derived=suspect.derived,
        outcome="" if suspect.in_play else Outcome.OVERTAKEN,
    )


def _withdraw_edit(actor: Actor, owner: Owner, memory: Memory, suspect: Suspect) -> bool:
    """Proposing an edit must not let one organisation take another's global memory out of use."""
    edit = next((each for each in suspect.versions if each.id == memory.pending_id), None)
    if (
        edit is None
        or not is_anothers(actor, memory)
        or any(each.id == memory.head_id for each in suspect.versions)
    ):
        return False
    with within(memory.tenant_id):
        transitions.discard(owner, edit)
        record(actor, Action.MEMORY_ROLLED_BACK, memory, version=memory.shown.number, **memory.event_details)
    return True
