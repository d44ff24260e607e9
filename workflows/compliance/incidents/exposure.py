"""Every agent, person and answer that a suspect version reached, according to the audit events."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from celery.utils.functional import chunks
from django.db.models import Count, Q, QuerySet

from audit.models import Appearance
from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor
from governance.db.streaming import BATCH, in_order
from governance.events import record
from governance.grants import trail
from governance.models import Agent, Subject
from governance.outbound.spreadsheets import csv_chunks
from governance.permissions import Permission
from governance.tenancy import INSTALLATION_ID, current_tenant_id, in_tenant
from memories.access import uses
from memories.access.uses import Delivery
from memories.models import Memory, Trace
from workflows.models.incidents import Incident, IncidentItem

_COLUMNS = (
    "time",
    "person",
    "person_id",
    "agent",
    "trace_id",
    "correlation_id",
    "answer_id",
    "memory_id",
    "version",
    "used",
    "action",
    "event_id",
)


@dataclass(frozen=True)
class Reach:
    """How far the words got. For a global memory, this covers every organisation."""

    recalls: int
    reads: int  # by any other route
    people: int
    unnamed_reads: int  # in which the agent did not say whom it worked for
    people_elsewhere: int  # those of `people` who belong to other organisations
    trail_has_gaps: bool  # events of the period have been dropped or lost, so each figure may be too low


@dataclass(frozen=True)
class Exposure(Delivery):
    person_id: UUID | None  # their present id, or None if the event names no one
    person: Subject | None  # None also once they have been erased


def reach_of(items: Sequence[IncidentItem], since: datetime) -> Reach:
    own, others = _count(items, since), []
    with in_tenant(INSTALLATION_ID):
        everywhere = Memory.objects.only("id").in_bulk([item.memory_id for item in items])
    if everywhere:
        for tenant_id in set(uses.reading_tenants()) - {current_tenant_id()}:
            with in_tenant(tenant_id):
                others.append(_count([item for item in items if item.memory_id in everywhere], since))
    return Reach(
        recalls=sum(each.recalls for each in (own, *others)),
        reads=sum(each.reads for each in (own, *others)),
        people=sum(each.people for each in (own, *others)),
        unnamed_reads=sum(each.unnamed_reads for each in (own, *others)),
        people_elsewhere=sum(each.people for each in others),
        trail_has_gaps=any(each.trail_has_gaps for each in (own, *others)),
    )


def _count(items: Sequence[IncidentItem], since: datetime) -> Reach:
    counts = uses_of(items).values_list("subject_id", "action").annotate(Count("event", distinct=True))
    people, by_action, unnamed = set(), Counter[str](), 0
    for subject_id, kind, count in counts:
        by_action[kind] += count
        if subject_id:
            people.add(subject_id)
        else:
            unnamed += count
    return Reach(
        recalls=by_action[Action.MEMORY_USED],
        reads=by_action.total() - by_action[Action.MEMORY_USED],
        people=len(set(trail.present_ids(people).values())),
        unnamed_reads=unnamed,
        people_elsewhere=0,
        trail_has_gaps=trail.has_gaps_since(since),
    )


def uses_of(items: Iterable[IncidentItem]) -> QuerySet[Appearance]:
    """Return the present tenant's uses of the suspect versions."""
    suspect = uses.in_this_tenant().filter(_any_of(items))
    # The installation's log repeats what agents' writes did to global memories. Their own tenants count that.
    return suspect.exclude(tenant_id=INSTALLATION_ID).select_related("event")


def latest_uses(items: Iterable[IncidentItem], count: int) -> list[Appearance]:
    return list(uses_of(items).order_by("-timestamp")[:count])


def answers_exposed(items: Iterable[IncidentItem]) -> int:
    """Count the answers that were given the memories, as far as their traces and events are still kept."""
    recalls = uses_of(items).filter(action=Action.MEMORY_USED)
    traces = Trace.objects.filter(id__in=recalls.values("event__resource_id"))
    return traces.exclude(answer_digest=None).values("answer_digest").distinct().count()


def _any_of(items: Iterable[IncidentItem]) -> Q:
    """Memories with the same suspect versions share one condition, which keeps the query short."""
    alike = defaultdict(list)
    for item in items:
        alike[tuple(item.numbers)].append(item.memory_id)
    suspect = Q(pk__in=[])
    for numbers, memory_ids in alike.items():
        suspect |= Q(given__overlap=list(numbers), memory_id__in=memory_ids)
    return suspect


def describe(actor: Actor, incident: Incident, rows: Sequence[Appearance]) -> list[Exposure]:
    items = incident.items.filter(memory_id__in={row.memory_id for row in rows})
    numbers = dict(items.values_list("memory_id", "numbers"))
    present = trail.present_ids({row.subject_id for row in rows if row.subject_id})
    people = Subject.objects.in_bulk(set(present.values()))
    return [
        Exposure(
            row.event,
            row.memory_id,
            max(set(row.given) & set(numbers[row.memory_id])),
            delivery.trace,
            present[row.subject_id] if row.subject_id else None,
            people.get(present[row.subject_id]) if row.subject_id else None,
        )
        for row, delivery in zip(rows, uses.deliveries(actor, rows), strict=True)
    ]


@action(Permission.INCIDENTS_READ)
def export(actor: Actor, incident: Incident) -> Iterator[bytes]:
    record(actor, Action.INCIDENT_EXPORTED, incident)
    return csv_chunks(_COLUMNS, _rows(actor, incident))


def _rows(actor: Actor, incident: Incident) -> Iterator[list[object]]:
    agents = dict(Agent.objects.values_list("id", "slug"))
    for batch in chunks(in_order(uses_of(incident.items.all()), "timestamp"), BATCH):
        for each in describe(actor, incident, batch):
            event = each.event
            yield [
                event.timestamp,
                each.person.external_id if each.person else "",
                each.person_id,
                agents.get(event.agent_id) if event.agent_id else None,
                event.resource_id if each.is_recall else None,
                event.correlation_id,
                each.trace and each.trace.answer_id,
                each.memory_id,
                each.version,
                each.recalled and each.recalled.used,
                event.action,
                event.event_id,
            ]
