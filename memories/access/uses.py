"""Each time that an agent got a memory's text, by recall or by any other route.

The answers come from the audit events, so they outlast traces and erasures. A trace only adds detail.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.db import connection
from django.db.models import Count, OuterRef, QuerySet, Subquery

from audit.models import Appearance, Event
from audit.vocabulary import Action
from governance.actors import Actor, AgentActor
from governance.grants import trail
from governance.models import Tenant
from governance.people.subjects import find_subject, leaving_ids
from governance.permissions import Permission
from governance.tenancy import INSTALLATION_ID, current_tenant_id, within
from memories.models import Memory, Trace, Use

# Where the host has not said which memories it used, a standing one is taken to have played no part.
_RATINGS = """
SELECT memory_id, rating, count(*)
FROM memories_trace, jsonb_to_recordset(supplied) AS use (memory_id uuid, standing boolean, used boolean)
JOIN unnest(%s::uuid[], %s::timestamptz[]) asked (memory_id, since) USING (memory_id)
WHERE rated_at IS NOT NULL AND rated_at > since AND coalesce(used, NOT standing)
GROUP BY memory_id, rating
"""


@dataclass(frozen=True)
class Delivery:
    """One memory's text, given to an agent."""

    event: Event
    memory_id: UUID
    version: int  # the latest, where several were given together
    trace: Trace | None  # a recall's, for as long as it is kept

    @cached_property
    def recalled(self) -> Use | None:
        uses = self.trace.uses if self.trace else []
        return next((use for use in uses if use.memory_id == self.memory_id), None)

    @property
    def is_recall(self) -> bool:
        return self.event.action == Action.MEMORY_USED


def in_this_tenant() -> QuerySet[Appearance]:
    return _in(current_tenant_id())


def _in(tenant_id: UUID) -> QuerySet[Appearance]:
    return Appearance.objects.filter(tenant_id=tenant_id, given__len__gt=0)


def uses_of(actor: Actor, memory: Memory) -> QuerySet[Appearance]:
    """An agent sees its own uses, and a key that is bound to a person sees those for that person."""
    actor.require(Permission.MEMORIES_READ, Permission.AUDIT_READ)
    uses = _in(actor.tenant_id).filter(memory_id=memory.id).select_related("event").order_by("-timestamp")
    if actor.subject_id:
        with within(actor.tenant_id):
            uses = uses.filter(subject_id__in=trail.all_ids_of(actor.subject_id))
    return uses.filter(event__agent_id=actor.id) if isinstance(actor, AgentActor) else uses


def deliveries(actor: Actor, uses: Sequence[Appearance]) -> list[Delivery]:
    traces = traces_by_id(actor, set(map(_trace_id, uses)))
    return [Delivery(use.event, use.memory_id, use.given[-1], traces.get(_trace_id(use))) for use in uses]


def _trace_id(use: Appearance) -> UUID | None:
    return use.event.resource_id if use.event.action == Action.MEMORY_USED else None


def counts(memory_ids: Collection[UUID], since: datetime | None = None) -> Counter[UUID]:
    """Count the uses by this organisation's agents or, for the installation's operators, by everyone's."""
    counted: Counter[UUID] = Counter()
    tenant_id = current_tenant_id()
    for reader_id in reading_tenants() if tenant_id == INSTALLATION_ID else [tenant_id]:
        with within(reader_id):
            uses = in_this_tenant().filter(memory_id__in=memory_ids)
            recent = uses.filter(timestamp__gt=since) if since else uses
            counted.update(dict(recent.values_list("memory_id").annotate(times=Count("*"))))
    return counted


def last_used(memories: QuerySet[Memory]) -> dict[UUID, datetime | None]:
    return dict(memories.annotate(at=latest_use("id")).values_list("id", "at"))


def latest_use(memory_id: str) -> Subquery:
    """The time of the last use of the memory whose id is in this column."""
    return Subquery(
        in_this_tenant().filter(memory_id=OuterRef(memory_id)).order_by("-timestamp").values("timestamp")[:1]
    )


def reading_tenants() -> list[UUID]:
    """A global memory's uses are recorded in each reader's tenant. The installation has no agents."""
    return list(Tenant.objects.exclude(id=INSTALLATION_ID).values_list("id", flat=True))


def find_traces(actor: Actor, subject: str | None) -> QuerySet[Trace]:
    traces = visible_traces(actor)
    if subject is None:
        return traces
    person = find_subject(actor, subject)
    return traces.filter(subject=person) if person else traces.none()


def visible_traces(actor: Actor) -> QuerySet[Trace]:
    actor.require(Permission.MEMORIES_READ, Permission.AUDIT_READ)
    traces = Trace.objects.filter(subject_id=actor.subject_id) if actor.subject_id else Trace.objects.all()
    if isinstance(actor, AgentActor):
        return traces.filter(agent_id=actor.id).exclude(subject_id__in=leaving_ids())
    return traces


def traces_by_id(actor: Actor, trace_ids: Collection[UUID | None]) -> dict[UUID | None, Trace]:
    return visible_traces(actor).in_bulk([each for each in trace_ids if each])


def ratings_since(moments: Mapping[UUID, datetime | None]) -> list[tuple[UUID, str, int]]:
    """Count the later ratings of the answers that each memory went into, by memory and rating."""
    with connection.cursor() as cursor:
        cursor.execute(_RATINGS, [list(moments), list(moments.values())])
        return list(cursor.fetchall())
