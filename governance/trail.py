"""Who may read the audit trail, and how to find a person or a memory in it."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import F, Q, QuerySet

from audit.models import Event
from audit.vocabulary import Action, ActorType
from governance.actors import Actor, PersonActor
from governance.models import Subject
from governance.models.base import found
from governance.permissions import Permission

# The events in which an agent got the text of a memory, by whichever route.
GAVE_TEXT = Q(actor_type=ActorType.AGENT, details__memories__0__has_key="version")


def visible_events(actor: Actor) -> QuerySet[Event]:
    actor.require(Permission.AUDIT_READ)
    return Event.objects.filter(tenant_id=actor.tenant_id)


def access_event(actor: Actor, event_id: UUID) -> Event:
    return found(visible_events(actor).filter(event_id=event_id).first())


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


def people_behind(subject_ids: Collection[UUID]) -> dict[UUID, Subject]:
    """Return who each id in an event is today. A merged id gives whom it went into; an erased one, no one."""
    merged = Subject.objects.exclude(merged_ids=[]).filter(merged_ids__overlap=list(subject_ids))
    people = Subject.objects.in_bulk(subject_ids)
    return people | {each: person for person in merged for each in person.merged_ids if each in subject_ids}


def all_ids_of(subject_id: UUID) -> list[UUID]:
    """Return every id by which events name this person."""
    person = people_behind([subject_id]).get(subject_id)
    return person.all_ids if person else [subject_id]
