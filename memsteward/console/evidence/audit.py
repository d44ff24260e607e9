from collections.abc import Iterator
from datetime import timedelta
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from audit.models import Event
from audit.notes import Unverified
from audit.vocabulary import Decision
from governance import reviews
from governance.agents.registry import all_agents
from governance.errors import Conflict
from governance.grants import trail
from governance.permissions import Permission
from governance.staff.members import all_memberships
from governance.vault.keys import signer
from memories.access.uses import traces_by_id
from memsteward.console.core.chart import Chart, Column, Series
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.names import Names
from memsteward.console.core.sentences import sentences
from memsteward.console.people import people
from memsteward.templatetags.pages import exactly
from memsteward.web.filters import EventFilter
from memsteward.web.forms import options
from memsteward.web.pages import FORM
from memsteward.web.searches import PARAMETER, words
from workflows.evidence import proving, searches
from workflows.evidence.exports import Format
from workflows.evidence.status import status_of
from workflows.evidence.timeline import MOST_EVENTS, Timeline, timeline_of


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
    spread, chosen = timeline_of(listed.matching), _chosen(request)
    context = {
        "listing": listed,
        "sentences": sentences(request.actor, listed.page.rows),
        "chips": list(_chips(request, listed.form)),
        "timeline": _chart(request, spread),
        "timeline_covers": MOST_EVENTS if spread.is_partial else None,
        "panel": chosen and _facts(request, chosen),
        "query": query,
        "status": status,
        "formats": Format.choices,
    }
    return render(request, "console/evidence/events.html", context)


def _chosen(request: StaffRequest) -> Event | None:
    try:
        return trail.access_event(request.actor, UUID(request.GET.get("event", "")))
    except ValueError:
        return None


def _with(request: StaffRequest, **changes: str) -> str:
    query = request.GET.dict() | {"cursor": "", "event": ""} | changes
    return reverse("console:events", query={name: value for name, value in query.items() if value})


def _chips(request: StaffRequest, form: forms.Form) -> Iterator[tuple[forms.BoundField, str, str]]:
    """Yield the filters that have no control of their own, each with its words and the URL without it."""
    for name, value in form.cleaned_data.items():
        if name == "subject_id" and value:
            words: str = Names(request.actor, [value]).person(value)
        elif name in {"since", "until"} and value and "T" in request.GET[name]:  # from the timeline
            words = exactly(value)
        elif name in {"correlation_id", "resource_id", "memory_id"} and value:
            words = Truncator(str(value)).chars(14)
        else:
            continue
        yield form[name], words, _with(request, **{name: ""})


def _chart(request: StaffRequest, spread: Timeline) -> Chart:
    tones = {Decision.ALLOW: "good", Decision.HOLD: "warn", Decision.DENY: "bad"}
    columns = []
    for span in spread.spans:
        since, until = (each.strftime("%Y-%m-%dT%H:%M:%SZ") for each in (span.start, span.end))
        form = _("j M, H:i") if span.end - span.start < timedelta(days=1) else _("j M Y")
        label, counts = (
            date_format(timezone.localtime(span.start), form),
            [span.decisions[each] for each in tones],
        )
        columns.append(Column(label, counts, _with(request, since=since, until=until), (since, until)))
    return Chart([Series(each.label, tone) for each, tone in tones.items()], columns, width=1060, height=84)


@staff_page(Permission.AUDIT_READ)
def event(request: StaffRequest, event_id: UUID) -> HttpResponse:
    shown = trail.access_event(request.actor, event_id)
    together = sentences(request.actor, list(trail.correlated(request.actor, shown.correlation_id)[:20]))
    context = {"facts": _facts(request, shown), "together": together, "record": shown.as_record().items()}
    return render(request, "console/evidence/event.html", context | {"event": shown} | _proof(shown))


def _facts(request: StaffRequest, shown: Event) -> dict[str, object]:
    actor = request.actor
    names = Names(actor, [shown.subject_id])
    return {
        "sentence": sentences(actor, [shown])[0],
        "event": shown,
        "actor": names.actor(shown.actor_type, shown.actor_id),
        "person": shown.subject_id and names.person(shown.subject_id),
        "purpose": shown.details.get("purpose") and names.purpose(shown.details["purpose"]),
        "policy": shown.policy_version and names.policy(shown.policy_version),
        "trace": traces_by_id(actor, [shown.resource_id]).get(shown.resource_id),
        "has_review": reviews.is_visible(actor, shown.approval_id),
    }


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
