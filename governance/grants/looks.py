"""The events that tell a person who has seen their data."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q, QuerySet

from audit.models import Event
from audit.vocabulary import Action, ActorType
from governance.actors import PersonActor
from governance.grants import trail
from governance.models import AccessGrant, ApiKey

BY_STAFF = Action.STAFF_LOOKED, Action.APPROVAL_SHOWN
_CHANGES = Action.MEMORY_UPDATED, Action.MEMORY_SUPPRESSED, Action.MEMORY_RESUMED, Action.MEMORY_DELETED
_USES = (
    Action.MEMORY_USED,
    Action.MEMORY_READ,
    Action.EXTRACTION_SENT,
    Action.SESSION_SENT,
    Action.CONFLICT_SENT,
    Action.KNOWLEDGE_READ,
)
# An agent reads its own chats and tasks all day, so these are listed only if staff could hold its key.
_ROUTINE = (
    Action.PORTAL_LINK_CREATED,  # whoever holds the link sees what the person sees
    Action.SESSION_READ,
    Action.THREAD_READ,
    Action.CONTEXT_BUILT,
    Action.RUN_READ,
    Action.TOOL_READ,
)


def events(actor: PersonActor, *, staff_only: bool) -> QuerySet[Event]:
    uses = trail.events_about(actor, *_USES, also=trail.GAVE_TEXT).exclude(actor_type=ActorType.PERSON)
    # What was done under a grant has an event of its own.
    uses = uses.exclude(actor_type=ActorType.STAFF, approval_id__isnull=False)
    private = Q(action__in=BY_STAFF) | Q(details__scope="user", approval_id__isnull=False)
    by_staff = trail.events_about(actor, *BY_STAFF, *_CHANGES).filter(private, actor_type=ActorType.STAFF)
    by_staff |= (uses | trail.events_about(actor, *_ROUTINE)).filter(details__key_id__in=keys_made_alone())
    by_staff |= trail.events_about(actor, Action.PACKAGE_DOWNLOADED).filter(actor_type=ActorType.AGENT)
    return by_staff if staff_only else uses | by_staff


def keys_made_alone() -> list[str]:
    """Return the agents' keys that one staff member made with no second approver, and could be using."""
    return [str(each) for each in ApiKey.objects.filter(made_alone=True).values_list("id", flat=True)]


def grant_purposes(events: Iterable[Event]) -> dict[UUID, str]:
    grants = AccessGrant.objects.filter(id__in=[event.approval_id for event in events if event.approval_id])
    return dict(grants.values_list("id", "purpose"))
