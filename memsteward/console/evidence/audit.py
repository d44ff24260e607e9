from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _

from audit.models import Event
from audit.notes import Unverified
from governance import reviews
from governance.agents.registry import all_agents
from governance.errors import Conflict
from governance.grants import trail
from governance.permissions import Permission
from governance.staff.members import all_memberships
from governance.vault.keys import signer
from memories.access.uses import traces_by_id
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.names import Names
from memsteward.console.core.sentences import sentences
from memsteward.console.people import people
from memsteward.web.filters import EventFilter
from memsteward.web.forms import options
from memsteward.web.pages import FORM
from memsteward.web.searches import PARAMETER, words
from workflows.evidence import proving, searches
from workflows.evidence.exports import Format
from workflows.evidence.status import status_of


@staff_page(Permission.AUDIT_READ, FORM)
def events(request: StaffRequest) -> HttpResponse:
    query = words(request)
    if subject := people.find(request, query):
        # The host's id of a person is content, so the URL gets ours.
        kept = {
            name: value for name, value in request.GET.dict().items() if name not in {"cursor", PARAMETER}
        }
        return redirect(reverse("console:events", query=kept | {"subject_id": str(subject.id)}))
    if query:
        messages.error(request, _("No one has exactly that id."))
    visible = trail.with_time(trail.visible_events(request.actor))
    listed = listing(
        request,
        visible.none() if query else visible,
        EventFilter,
        "-at",
        agent_id=options(all_agents(), "id"),
        actor_id=options(all_memberships(), "id"),
    )
    status = status_of(request.actor)
    searches.note_search(
        request.actor, listed.form.cleaned_data | ({"subject_id": "unknown"} if query else {})
    )
    subject_id = listed.form.cleaned_data.get("subject_id")
    context = {
        "listing": listed,
        "sentences": sentences(request.actor, listed.page.rows),
        "person": subject_id and Names(request.actor, [subject_id]).person(subject_id),
        "query": query,
        "status": status,
        "formats": Format.choices,
    }
    return render(request, "console/evidence/events.html", context)


@staff_page(Permission.AUDIT_READ)
def event(request: StaffRequest, event_id: UUID) -> HttpResponse:
    actor = request.actor
    shown = trail.access_event(actor, event_id)
    related = trail.correlated(actor, shown.correlation_id)
    sentence, *together = sentences(actor, [shown, *related[:20]])
    names = Names(actor, [shown.subject_id])
    context = {
        "sentence": sentence,
        "event": shown,
        "together": together,
        "actor": names.actor(shown.actor_type, shown.actor_id),
        "person": shown.subject_id and names.person(shown.subject_id),
        "purpose": shown.details.get("purpose") and names.purpose(shown.details["purpose"]),
        "policy": shown.policy_version and names.policy(shown.policy_version),
        "trace": traces_by_id(actor, [shown.resource_id]).get(shown.resource_id),
        "has_review": reviews.is_visible(actor, shown.approval_id),
        "record": shown.as_record().items(),
        **_proof(shown),
    }
    return render(request, "console/evidence/event.html", context)


def _proof(shown: Event) -> dict[str, object]:
    """Check the proof as a reader of the download would."""
    try:
        place = proving.place_of(shown)
        proof = proving.inclusion_at(place, shown)
    except Conflict as conflict:
        return {"unproven": conflict}
    try:
        holds = bool(proof.verify(signer(shown.tenant_id).verifier))
    except Unverified:
        holds = False
    return {"place": place, "proof": proof.as_json(), "proof_holds": holds}


urlpatterns = [
    path("audit", events, name="events"),
    path("audit/<uuid:event_id>", event, name="event"),
]
