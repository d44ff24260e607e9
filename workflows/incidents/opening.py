from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import owners
from governance.acting import action
from governance.actors import Actor
from governance.errors import Invalid
from governance.events import record
from governance.models.base import found
from governance.naming import name_for
from governance.permissions import Permission
from memories import lineage, restrictions
from memories.access import live
from memories.models import Memory, Version
from memories.vocabulary import State
from workflows.incidents.exposure import exposures
from workflows.models.incidents import Incident, IncidentItem


@dataclass(frozen=True, kw_only=True)
class Suspicion:
    """A version is suspect if it meets all that is given."""

    since: datetime
    until: datetime | None = None
    agent_id: UUID | None = None
    key_id: UUID | None = None
    source: str = ""
    source_ref: str | None = None  # the start of a reference, so that a whole site or folder can be named

    def versions(self) -> list[Version]:
        if not (self.agent_id or self.key_id or self.source or self.source_ref):
            raise Invalid("agent_id", _("Name an agent, a key or a source."))
        if self.since > (self.until or timezone.now()):
            raise Invalid("since", _("The start has to lie before the end, and in the past."))
        given = {"author_id": self.agent_id, "author_key_id": self.key_id, "source": self.source}
        written = Version.objects.filter(
            created_at__range=(self.since, self.until or timezone.now()),
            **{name: value for name, value in given.items() if value},
        ).defer("embedding", *([] if self.source_ref else ["content"]))
        return [
            each
            for each in written
            if not self.source_ref or (each.content.source_ref or "").startswith(self.source_ref)
        ]


@dataclass(frozen=True)
class Preview:
    memories: int
    derived: int
    shared: int
    recalls: int
    people: int


def visible_incidents(actor: Actor) -> QuerySet[Incident]:
    actor.require(Permission.INCIDENTS_READ)
    return Incident.objects.all()


def access_incident(actor: Actor, incident_id: UUID) -> Incident:
    return found(visible_incidents(actor).filter(id=incident_id).first())


@action(Permission.INCIDENTS_WRITE)
def preview(actor: Actor, suspicion: Suspicion) -> Preview:
    items = _items(suspicion)
    held, uses = [item for item in items if not item.outcome], exposures(items)
    if suspicion.source_ref:
        # This compares private references with a guess, so it is not done unseen.
        record(actor, Action.INCIDENT_PREVIEWED, matches=len(items))
    return Preview(
        memories=len(held),
        derived=sum(item.derived for item in held),
        shared=sum(item.memory.is_shared for item in held),
        recalls=len({use.trace_id for use in uses}),
        people=len({use.trace.subject_id for use in uses}),
    )


@action(Permission.INCIDENTS_WRITE)
def open_incident(actor: Actor, title: str, suspicion: Suspicion) -> Incident:
    """Quarantine whatever matches now: a bad source may have written on since the preview."""
    now = timezone.now()
    locked = {
        owner_id: owners.lock(owner_id)
        for owner_id in sorted({item.memory.owner_id for item in _items(suspicion)})
    }
    incident = Incident.objects.create(
        **vars(suspicion) | {"until": min(suspicion.until or now, now)},
        title=name_for("incident", title),
        opened_by_id=actor.id,
    )
    items, by_owner = _items(suspicion), defaultdict(list)
    for item in items:
        item.incident = incident
        if not item.outcome:
            by_owner[item.memory.owner_id].append(item.memory_id)
    IncidentItem.objects.bulk_create(items, batch_size=1000)
    record(actor, Action.INCIDENT_OPENED, incident, count=sum(map(len, by_owner.values())))
    for owner_id, memory_ids in by_owner.items():
        owner = locked.get(owner_id) or owners.lock(owner_id)
        restrictions.set_quarantined(actor, owner, list(live().filter(id__in=memory_ids)), True)
    if not by_owner:
        incident.closed_at = now
        incident.save(update_fields=["closed_at"])
    return incident


def _items(suspicion: Suspicion) -> list[IncidentItem]:
    suspects: dict[UUID, list[Version]] = defaultdict(list)
    for version in suspicion.versions():
        suspects[version.memory_id].append(version)
    items = []
    for memory in Memory.objects.filter(id__in=suspects):
        in_play = memory.head_id and any(
            each.state in {State.CURRENT, State.PENDING} for each in suspects[memory.id]
        )
        numbers = [each.number for each in suspects[memory.id]]
        items.append(
            IncidentItem(
                memory=memory, numbers=numbers, outcome="" if in_play else IncidentItem.Outcome.OVERTAKEN
            )
        )
    derived = lineage.descendants(suspects.keys())
    return [
        *items,
        *(IncidentItem(memory=each, numbers=_derived_numbers(each), derived=True) for each in derived),
    ]


def _derived_numbers(memory: Memory) -> list[int]:
    return list(memory.versions.exclude(derived_from=[]).values_list("number", flat=True))
