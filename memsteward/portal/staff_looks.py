"""What staff saw or changed, as rows of "Who looked"."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.models import Event
from audit.vocabulary import Action, ActorType
from governance.actors import PersonActor
from governance.grants import trail
from governance.grants.reveals import Shown
from governance.models import ApiKey
from governance.models.grants import AccessGrant, AccessPurpose

_LOOKS = Action.STAFF_LOOKED, Action.APPROVAL_SHOWN
_THROUGH_A_KEY = (
    Action.PORTAL_LINK_CREATED,  # whoever holds the link sees what the person sees
    Action.SESSION_READ,
    Action.THREAD_READ,
    Action.CONTEXT_BUILT,
    Action.RUN_READ,
    Action.TOOL_READ,
)
_CHANGES = {
    Action.MEMORY_UPDATED.value: gettext_lazy("Our staff corrected a memory"),
    Action.MEMORY_SUPPRESSED.value: gettext_lazy("Our staff paused a memory"),
    Action.MEMORY_RESUMED.value: gettext_lazy("Our staff resumed a memory"),
    Action.MEMORY_DELETED.value: gettext_lazy("Our staff deleted a memory"),
}


@dataclass(frozen=True)
class StaffLook:
    words: str
    purpose: str
    times: int
    special: bool


def events(actor: PersonActor) -> QuerySet[Event]:
    """Return what staff did under a grant, and the one thing that they see without."""
    acts = trail.events_about(actor, *_LOOKS, *map(Action, _CHANGES))
    private = Q(action__in=_LOOKS) | Q(details__scope="user", approval_id__isnull=False)
    return acts.filter(private, actor_type=ActorType.STAFF)


def keys_made_alone() -> list[str]:
    """Return the agents' keys that one staff member made with no second approver, and could be using."""
    return [str(each) for each in ApiKey.objects.filter(made_alone=True).values_list("id", flat=True)]


def other_looks(actor: PersonActor, key_ids: list[str]) -> QuerySet[Event]:
    """An assistant reads its own chats and tasks all day, which is news only if staff could hold its key."""
    return trail.events_about(actor, *_THROUGH_A_KEY).filter(details__key_id__in=key_ids)


def rows(page: Sequence[Event]) -> list[tuple[Event, StaffLook | None]]:
    """Pair each of staff's events with its words. Opening page after page reads as one look, with a count."""
    grants = AccessGrant.objects.filter(id__in=[event.approval_id for event in page if event.approval_id])
    purposes = dict(grants.values_list("id", "purpose"))
    paired: list[tuple[Event, StaffLook | None]] = []
    for _key, alike in groupby(page, _occasion):
        latest, *earlier = alike
        purpose = latest.approval_id and purposes.get(latest.approval_id, latest.details.get("purpose"))
        paired.append((latest, _worded(latest, purpose or "", 1 + len(earlier))))
    return paired


def _occasion(event: Event) -> object:
    if event.action not in _LOOKS:
        return event.id
    return event.approval_id, event.details, timezone.localdate(event.timestamp)


def _worded(event: Event, purpose: str, times: int) -> StaffLook | None:
    if event.actor_type != ActorType.STAFF:
        return None
    if event.action == Action.APPROVAL_SHOWN:
        words = _("Our staff saw what an assistant wanted to do for you")
        return StaffLook(words, _("To approve or refuse it"), times, special=False)
    if event.action == Action.STAFF_LOOKED:
        words = _("Our staff looked at %s") % Shown(event.details["shown"]).label
    elif event.action in _CHANGES:
        words = str(_CHANGES[event.action])
    else:
        return None
    label = dict(AccessPurpose.choices).get(purpose, "")
    return StaffLook(words, str(label), times, bool(event.details.get("special")))
