"""The tab "Who looked": each use of the person's data, by an assistant or by staff."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.models import Event
from audit.vocabulary import Action, ActorType
from governance.agents.registry import agents_by_id
from governance.grants.looks import BY_STAFF, events, grant_purposes, keys_made_alone
from governance.grants.reveals import Shown
from governance.models.grants import AccessPurpose
from governance.policy.purposes import access_purpose, all_purposes
from memories.access.uses import traces_by_id
from memories.recall import traces
from memories.vocabulary import Status
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.web import knowledge_pages
from memsteward.web.paging import page_of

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


@person_page()
def looks(request: PersonRequest) -> HttpResponse:
    shown = events(request.actor, staff_only="staff" in request.GET)
    page = page_of(shown, request.GET.get("cursor"), 25, "-timestamp")
    recalls = [event.resource_id for event in page.rows if event.action == Action.MEMORY_USED]
    context = {
        "page": page,
        "made_alone": keys_made_alone(),
        "rows": _rows(page.rows),
        "agents": agents_by_id(),
        "purposes": all_purposes(),
        "traces": traces_by_id(request.actor, recalls),
    }
    return render(request, "portal/looks.html", context)


def _rows(page: Sequence[Event]) -> list[tuple[Event, StaffLook | None]]:
    """Pair each of staff's events with its words. Opening page after page reads as one look, with a count."""
    purposes = grant_purposes(page)
    paired: list[tuple[Event, StaffLook | None]] = []
    for _key, alike in groupby(page, _occasion):
        latest, *earlier = alike
        purpose = latest.approval_id and purposes.get(latest.approval_id, latest.details.get("purpose"))
        paired.append((latest, _worded(latest, purpose or "", 1 + len(earlier))))
    return paired


def _occasion(event: Event) -> object:
    if event.action not in BY_STAFF:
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


@person_page()
def trace(request: PersonRequest, id: UUID) -> HttpResponse:
    explanation = traces.explain(request.actor, id)
    context = {
        "explanation": explanation,
        "with_a_page": [Status.ACTIVE, Status.SUPERSEDED],
        "agent": agents_by_id().get(explanation.trace.agent_id),
        "purpose": access_purpose(explanation.trace.purpose),
    }
    return render(request, "portal/memories/trace.html", context)


@person_page()
def knowledge(request: PersonRequest) -> HttpResponse:
    return render(
        request,
        "portal/memories/knowledge.html",
        knowledge_pages.context(request, request.actor, request.actor.subject_id),
    )
