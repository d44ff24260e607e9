"""Who may read the audit trail."""

from uuid import UUID

from django.db.models import QuerySet

from audit.models import Event
from audit.vocabulary import Action
from governance.actors import Actor, PersonActor
from governance.models.base import found
from governance.permissions import Permission


def visible_events(actor: Actor) -> QuerySet[Event]:
    actor.require(Permission.AUDIT_READ)
    return Event.objects.filter(tenant_id=actor.tenant_id)


def access_event(actor: Actor, event_id: UUID) -> Event:
    return found(visible_events(actor).filter(event_id=event_id).first())


def events_about(actor: PersonActor, *actions: Action) -> QuerySet[Event]:
    return Event.objects.filter(tenant_id=actor.tenant_id, subject_id=actor.subject_id, action__in=actions)
