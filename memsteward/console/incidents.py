from datetime import timedelta
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.models import Agent, ApiKey
from governance.models.base import found
from governance.naming import MAX_NAME
from governance.permissions import Permission
from governance.vocabulary import CLAIMABLE_SOURCES
from memories.access import may_read, reachable
from memsteward.console.frame import StaffRequest, staff_page
from memsteward.console.names import Names
from memsteward.downloads import csv_download
from memsteward.forms import Form, render_form
from memsteward.pages import FORM
from memsteward.paging import page_of
from workflows.incidents import closing, exposure, opening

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
    rows = opening.visible_incidents(request.actor).annotate(
        count=Count("items"), undecided=Count("items", filter=Q(items__outcome=""))
    )
    return render(request, "console/incidents.html", {"page": page_of(rows, request.GET.get("cursor"), 30)})


@staff_page(Permission.INCIDENTS_WRITE, FORM)
def new(request: StaffRequest) -> HttpResponse:
    form = IncidentForm(
        request,
        initial={"since": timezone.now() - timedelta(days=1), "agent_id": request.GET.get("agent_id")},
    )
    form.offer("agent_id", [_ANY, *Agent.objects.order_by("name").values_list("id", "name")])
    keys = ApiKey.objects.exclude(agent=None).select_related("agent").order_by("agent__name", "-created_at")
    form.offer("key_id", [_ANY, *((key.id, f"{key.agent} …{key.hint}") for key in keys)])
    preview = None
    if form.is_valid():
        with form.showing_refusals():
            suspicion = opening.Suspicion(
                **{name: value for name, value in form.cleaned_data.items() if name != "title"}
            )
            # The button carries the terms that were previewed, so changing one asks for a new preview.
            if request.POST.get("previewed") == repr(suspicion):
                return redirect(
                    "console:incident",
                    opening.open_incident(request.actor, form.cleaned_data["title"], suspicion).id,
                )
            preview = opening.preview(request.actor, suspicion), repr(suspicion)
    return render_form(request, "console/incident_form.html", form, preview=preview)


@staff_page(Permission.INCIDENTS_READ)
def incident(request: StaffRequest, id: UUID) -> HttpResponse:
    actor, shown = request.actor, opening.access_incident(request.actor, id)
    items = page_of(shown.items.select_related("memory__head"), request.GET.get("cursor"), 30, "created_at")
    exposed = exposure.exposures_of(shown)
    latest = list(exposed.order_by("-created_at")[:20])
    names = Names(
        actor, [*(each.memory.subject_id for each in items.rows), *(use.trace.subject_id for use in latest)]
    )
    in_reach = set(reachable(actor).filter(id__in=[each.memory_id for each in items.rows]))
    context = {
        "incident": shown,
        "agent": shown.agent_id and names.agent(shown.agent_id),
        "key": ApiKey.objects.filter(id__in=[shown.key_id]).first(),
        "page": items,
        "items": [
            (
                each,
                each.memory in in_reach
                and may_read(actor, each.memory, each.memory.shown)
                and each.memory.shown.content.text,
                names.audience(each.memory.scope, each.memory.owner_id)
                if each.memory.is_shared
                else names.person(each.memory.owner_id),
                not each.outcome and closing.last_good_version(each.memory),
            )
            for each in items.rows
        ],
        "undecided": shown.items.filter(outcome="").count(),
        "figures": exposed.aggregate(
            recalls=Count("trace", distinct=True),
            people=Count("trace__subject", distinct=True),
            answers=Count("trace__answer_digest", distinct=True),
        ),
        "exposures": [
            (use, names.agent(use.trace.agent_id), names.person(use.trace.subject_id)) for use in latest
        ],
    }
    return render(request, "console/incident.html", context)


@staff_page(Permission.INCIDENTS_WRITE, FORM)
def decide(request: StaffRequest, id: UUID, decision: str, item: UUID | None = None) -> HttpResponse:
    undecided, outcome = (
        opening.access_incident(request.actor, id).items.filter(outcome=""),
        found(closing.DECISIONS.get(decision)),
    )
    if request.method == "POST":
        results = closing.decide(request.actor, id, outcome, [item] if item else None)
        if count := results.total() - results[""]:
            messages.success(request, f"{outcome.label}: {count}.")
        if results[""]:
            messages.warning(request, _("%d had no earlier version. Release or delete those.") % results[""])
        return redirect("console:incident", id)
    verb, consequence = {
        "release": (_("Release"), _("Agents get them again at once.")),
        "roll_back": (
            _("Roll back"),
            _("Each returns to its last good version, and its suspect ones are removed."),
        ),
        "delete": (
            _("Delete"),
            _("They go with all of their versions, unless corrected since. This cannot be undone."),
        ),
    }[decision]
    count = (undecided.filter(id=item) if item else undecided).count()
    title = _("%(verb)s %(count)d of the quarantined memories?") % {"verb": verb, "count": count}
    return render(request, "console/confirm.html", {"title": title, "consequence": consequence, "verb": verb})


@staff_page(Permission.INCIDENTS_READ)
def export(request: StaffRequest, id: UUID) -> StreamingHttpResponse:
    return csv_download(
        f"exposures-{id}", exposure.export(request.actor, opening.access_incident(request.actor, id))
    )
