"""Who may read the audit trail, and how to find a person or a memory in it."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db.models import F, Q, QuerySet

from audit.models import Event
from audit.vocabulary import Action, ActorType
from governance.actors import Actor, PersonActor
from governance.models import AccessGrant, Subject
from governance.models.base import found
from governance.people import owners
from governance.permissions import Permission
from governance.tenancy import current_tenant_id

# The events in which an agent got the text of a memory, by whichever route.
GAVE_TEXT = Q(actor_type=ActorType.AGENT, details__memories__0__has_key="version")


def visible_events(actor: Actor) -> QuerySet[Event]:
    actor.require(Permission.AUDIT_READ)
    return Event.objects.filter(tenant_id=actor.tenant_id)


def access_event(actor: Actor, event_id: UUID) -> Event:
    return found(visible_events(actor).filter(event_id=event_id).first())


def latest(
    actor: Actor,
    *,
    by: UUID | None = None,
    about: Subject | None = None,
    without: Collection[Action] = (),
    only: Collection[Action] = (),
) -> QuerySet[Event]:
    events = visible_events(actor).exclude(action__in=without).order_by("-timestamp", "-id")
    events = events.filter(action__in=only) if only else events
    events = events.filter(actor_id=by) if by else events
    return events.filter(subject_id__in=about.all_ids) if about else events


def correlated(actor: Actor, correlation_id: str, without: Collection[Action] = ()) -> QuerySet[Event]:
    events = visible_events(actor).filter(correlation_id=correlation_id)
    return events.exclude(action__in=without).order_by("timestamp", "id")


def under_grant(actor: Actor, grant: AccessGrant) -> QuerySet[Event]:
    return visible_events(actor).filter(subject_id__in=all_ids_of(grant.subject_id), approval_id=grant.id)


def events_about(actor: PersonActor, *actions: Action, also: Q | None = None) -> QuerySet[Event]:
    theirs = Event.objects.filter(tenant_id=actor.tenant_id, subject_id__in=all_ids_of(actor.subject_id))
    return theirs.filter(Q(action__in=actions) | (also or Q()))


def people_in_request(actor: Actor) -> set[UUID] | None:
    """Return whom the events of the actor's present request concern, or None if it has recorded none."""
    events = Event.objects.filter(tenant_id=actor.tenant_id, correlation_id=actor.correlation_id)
    named = set(events.values_list("subject_id", flat=True).distinct())
    return {each for each in named if each} if named else None


def with_time(events: QuerySet[Event]) -> QuerySet[Event]:
    """Add `at`, the time by which to sort and page, unless `naming` has."""
    return events if "at" in events.query.annotations else events.annotate(at=F("timestamp"))


def naming(events: QuerySet[Event], memory_id: UUID) -> QuerySet[Event]:
    """Sorted by the appearance's copy of the time, a page is read straight from its index, however old."""
    return events.filter(appearances__memory_id=memory_id).annotate(at=F("appearances__timestamp"))


def names_memory(actor: Actor, memory_id: UUID) -> bool:
    return naming(visible_events(actor), memory_id).exists()


def has_gaps_since(moment: datetime) -> bool:
    """Return whether retention has dropped, or a restore has lost, events that may lie after this moment."""
    dropped = Q(action=Action.BODIES_DROPPED, details__claims__before__gte=moment.date().isoformat())
    lost = Q(action=Action.LOG_RESTARTED)  # it can count only the events that had been sealed
    return Event.objects.filter(dropped | lost, tenant_id=current_tenant_id(), timestamp__gt=moment).exists()


def all_ids_of(subject_id: UUID) -> list[UUID]:
    """Return every id by which events name this person, the present one first."""
    merges = _merges_around({subject_id})
    return [_last_in(merges, subject_id), *merges]


def present_ids(subject_ids: Collection[UUID]) -> dict[UUID, UUID]:
    """Return, for each id in an event, the id that its person has today, or had when they were erased."""
    merges = _merges_around(set(subject_ids))
    return {each: _last_in(merges, each) for each in subject_ids}


def _last_in(merges: dict[UUID, UUID], subject_id: UUID) -> UUID:
    while subject_id in merges:
        subject_id = merges[subject_id]
    return subject_id


def _merges_around(subject_ids: set[UUID]) -> dict[UUID, UUID]:
    """Return whom each earlier id of these people went into. After an erasure, only the events know."""
    people = dict(Subject.objects.filter(id__in=subject_ids).values_list("id", "merged_ids"))
    if others := subject_ids - people.keys():
        people.update(owners.merged_into(others).values_list("id", "merged_ids"))
    merges = {former: person for person, merged_ids in people.items() for former in merged_ids}
    seen, erased = set(subject_ids), others - merges.keys()
    while erased:
        events = Event.objects.filter(
            Q(subject_id__in=erased) | Q(details__merged_id__in=list(map(str, erased))),
            tenant_id=current_tenant_id(),
            action=Action.SUBJECT_MERGED,
        )
        pairs = events.values_list("details__merged_id", "resource_id")
        recorded = {UUID(former): person for former, person in pairs if person}
        merges |= recorded
        erased = {*recorded, *recorded.values()} - seen
        seen |= erased
    return merges
