from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.humanize.templatetags.humanize import intcomma
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance.actors import StaffActor
from governance.agents import api_keys
from governance.agents.registry import all_agents
from governance.db.slugs import MAX_NAME
from governance.errors import Conflict
from governance.models.base import found
from governance.permissions import Permission
from governance.vocabulary import CLAIMABLE_SOURCES
from memories.access import availability
from memories.access.loaders import may_read
from memories.models import Memory
from memsteward.console.core.frame import StaffRequest, render_confirmation, staff_page
from memsteward.console.core.names import Names
from memsteward.web.downloads import csv_download
from memsteward.web.forms import Form, options, render_form
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import page_of
from workflows.compliance.incidents import closing, exposure, opening
from workflows.compliance.incidents.suspects import Suspicion

_ANY = ("", gettext_lazy("Any"))
_MINUTE = forms.DateTimeInput(attrs={"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")


class IncidentForm(Form):
    title = forms.CharField(
        label=gettext_lazy("What happened"), max_length=MAX_NAME, help_text=gettext_lazy("Name no one here.")
    )
    agent_id = forms.TypedChoiceField(
        label=gettext_lazy("Agent"), required=False, coerce=UUID, empty_value=None
    )
    key_id = forms.TypedChoiceField(label=gettext_lazy("Key"), required=False, coerce=UUID, empty_value=None)
    source = forms.ChoiceField(
        label=gettext_lazy("Source"),
        required=False,
        choices=[_ANY, *((each.value, each.label) for each in CLAIMABLE_SOURCES)],
    )
    source_ref = forms.CharField(
        label=gettext_lazy("Source reference starts with"), required=False, empty_value=None, max_length=2000
    )
    since = forms.DateTimeField(label=gettext_lazy("Written from"), widget=_MINUTE)
    until = forms.DateTimeField(label=gettext_lazy("Until, if not now"), required=False, widget=_MINUTE)


@staff_page(Permission.INCIDENTS_READ)
def incidents(request: StaffRequest) -> HttpResponse:
    rows = opening.with_counts(opening.visible_incidents(request.actor))
    return render(
        request,
        "console/compliance/incidents/incidents.html",
        {"page": page_of(rows, request.GET.get("cursor"), 30)},
    )


@staff_page(Permission.INCIDENTS_WRITE, FORM)
def new(request: StaffRequest) -> HttpResponse:
    form = IncidentForm(
        request,
        initial={"since": timezone.now() - timedelta(days=1), "agent_id": request.GET.get("agent_id")},
    )
    form.offer("agent_id", [_ANY, *options(all_agents(), "id")])
    form.offer("key_id", [_ANY, *((key.id, f"{key.agent} …{key.hint}") for key in api_keys.agent_keys())])
    preview = None
    if form.is_valid():
        with form.showing_refusals():
            suspicion = Suspicion(
                **{name: value for name, value in form.cleaned_data.items() if name != "title"}
            )
            # The button carries the terms that were previewed, so changing one asks for a new preview.
            if request.POST.get("previewed") == repr(suspicion):
                return redirect(
                    "console:incident",
                    opening.open_incident(request.actor, form.cleaned_data["title"], suspicion).id,
                )
            figures = opening.preview(request.actor, suspicion)
            preview = figures, repr(suspicion), _people(figures.reach)
    return render_form(request, "console/compliance/incidents/incident_form.html", form, preview=preview)


@dataclass(frozen=True)
class Shown:
    """A memory on an incident's page. Staff decide without seeing private text."""

    memory: Memory
    text: str | None
    whose: SafeString


@staff_page(Permission.INCIDENTS_READ)
def incident(request: StaffRequest, id: UUID) -> HttpResponse:
    actor, shown = request.actor, opening.access_incident(request.actor, id)
    items = list(shown.items.all())
    reach = exposure.reach_of(items, shown.since)
    page = page_of(shown.items.all(), request.GET.get("cursor"), 30, "created_at")
    living, set_aside = opening.living([each.memory_id for each in page.rows]), closing.set_aside(shown)
    latest = exposure.describe(actor, shown, exposure.latest_uses(items, 20))
    memories = [*living.values(), *set_aside]
    names = Names(actor, [*(each.subject_id for each in memories), *(each.person_id for each in latest)])
    described = {memory.id: _describe(actor, names, memory) for memory in memories}
    context = {
        "incident": shown,
        "agent": shown.agent_id and names.agent(shown.agent_id),
        "key": api_keys.find_key(shown.key_id),
        "page": page,
        "items": [
            (
                each,
                described.get(each.memory_id),
                not each.outcome
                and each.memory_id in living
                and closing.last_good_version(living[each.memory_id]),
            )
            for each in page.rows
        ],
        "undecided": sum(not each.outcome for each in items),
        "in_quarantine": closing.in_quarantine(shown),
        "set_aside": [described[memory.id] for memory in set_aside],
        "reach": reach,
        "people": _people(reach),
        "answers": exposure.answers_exposed(items),
        "exposures": [
            (each, names.agent(each.event.agent_id), names.person(each.person_id)) for each in latest
        ],
    }
    return render(request, "console/compliance/incidents/incident.html", context)


def _people(reach: exposure.Reach) -> str:
    if not (reach.unnamed_reads or reach.trail_has_gaps):
        return intcomma(reach.people)
    return _("At least %s") % intcomma(reach.people) if reach.people else _("Unknown")


def _describe(actor: StaffActor, names: Names, memory: Memory) -> Shown:
    if not memory.is_shared:
        return Shown(memory, None, names.person(memory.owner_id))
    readable = actor.can(Permission.SHARED_READ) and may_read(actor, memory, memory.shown)
    text = memory.shown.content.text if readable else None
    return Shown(memory, text, names.audience(memory.scope, memory.owner_id))


@staff_page(Permission.INCIDENTS_WRITE, FORM)
def decide(request: StaffRequest, id: UUID, decision: str, item: UUID | None = None) -> HttpResponse:
    shown, outcome = opening.access_incident(request.actor, id), found(closing.DECISIONS.get(decision))
    if request.method == "POST":
        _report(request, closing.decide(request.actor, id, outcome, [item] if item else None))
        return redirect("console:incident", id)
    verb, consequence = {
        "release": (
            _("Release"),
            _("This incident stops holding them. Another incident, a pause or a review still can."),
        ),
        "roll_back": (
            _("Roll back"),
            _("Each returns to its last good version, and its suspect ones are removed."),
        ),
        "delete": (
            _("Delete"),
            _("They go with all of their versions, unless corrected since. This cannot be undone."),
        ),
    }[decision]
    count = closing.undecided(shown, [item] if item else None).count()
    title = _("%(verb)s %(count)d of the quarantined memories?") % {"verb": verb, "count": count}
    return render_confirmation(request, title, consequence, verb)


def _report(request: StaffRequest, tally: closing.Tally) -> None:
    for outcome, count in (tally.outcomes - tally.held).items():
        messages.success(request, f"{closing.Outcome(outcome).label}: {count}.")
    if count := tally.still_quarantined:
        held = ngettext(
            "%d memory is decided here, but stays in quarantine: another incident still holds it.",
            "%d memories are decided here, but stay in quarantine: another incident still holds them.",
            count,
        )
        messages.warning(request, held % count)
    if tally.undecided:
        messages.warning(
            request, _("%d had no earlier good version. Release or delete those.") % tally.undecided
        )
    if not (tally.decided or tally.undecided):
        messages.info(request, _("That had been decided already, so nothing changed."))


@staff_page(Permission.INCIDENTS_WRITE, POST)
def reinstate(request: StaffRequest, id: UUID, memory: UUID) -> HttpResponse:
    try:
        (back,) = closing.reinstate(request.actor, id, [memory])
    except Conflict as conflict:
        messages.error(request, conflict.message)
    else:
        messages.success(request, f"{_('Brought back.')} {availability.describe(back)}")
    return redirect("console:incident", id)


@staff_page(Permission.INCIDENTS_READ)
def export(request: StaffRequest, id: UUID) -> StreamingHttpResponse:
    return csv_download(
        f"exposures-{id}", exposure.export(request.actor, opening.access_incident(request.actor, id))
    )
