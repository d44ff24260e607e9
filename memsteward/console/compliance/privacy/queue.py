from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.errors import Invalid
from governance.languages import Language
from governance.people.subjects import MAX_EXTERNAL_ID, access_subject
from governance.permissions import Permission
from governance.policy.purposes import purposes_of
from memsteward.console.compliance.privacy.fields import PastDay, Words
from memsteward.console.core.frame import StaffRequest, render_plain_form, staff_page
from memsteward.console.core.listing import listing
from memsteward.web import searches
from memsteward.web.downloads import csv_download
from memsteward.web.filters import RequestFilter
from memsteward.web.forms import Checkboxes, Form, options
from memsteward.web.pages import FORM
from workflows.compliance.privacy import approval
from workflows.compliance.requests import access, register, settings, twins
from workflows.compliance.requests.intake import MAX_REFERENCE, Filing
from workflows.compliance.requests.timing import timing_of
from workflows.models.privacy import PrivacyRequest, Regime


class ParticularsForm(Form):
    received_on = PastDay(
        label=gettext_lazy("Received on"),
        help_text=gettext_lazy(
            "The day it first reached anyone in your organisation. The clock runs from then."
        ),
    )
    regime = forms.ChoiceField(label=gettext_lazy("Law"), choices=Regime.choices)
    reference = forms.CharField(
        label=gettext_lazy("Your reference (optional)"),
        required=False,
        max_length=MAX_REFERENCE,
        help_text=gettext_lazy("Such as a ticket’s number. It outlives an erasure, so name no one."),
    )
    contact = forms.CharField(
        label=gettext_lazy("Their email address (optional)"),
        required=False,
        widget=forms.EmailInput(attrs={"autocomplete": "off"}),
        help_text=gettext_lazy("Letters about the request go there. It is dropped once it has served."),
    )
    locale = forms.ChoiceField(
        label=gettext_lazy("Language of the letters"), choices=Language, required=False
    )


class RequestForm(ParticularsForm):
    subject = forms.CharField(
        label=gettext_lazy("The person’s id"),
        max_length=MAX_EXTERNAL_ID,
        help_text=gettext_lazy(
            "As your agents know them, or the address or number that they gave. If no one has it, "
            "we look for near matches."
        ),
    )
    type = forms.ChoiceField(label=gettext_lazy("Type"), choices=PrivacyRequest.Type.choices)
    details = Words(label=gettext_lazy("What they ask (optional)"), required=False)
    purposes = Checkboxes(
        label=gettext_lazy("For an objection, the purposes"),
        required=False,
        help_text=gettext_lazy("With none ticked, they object to all."),
    )

    field_order = ["subject", "type", "received_on", "regime", "details", "purposes"]


@staff_page(Permission.REQUESTS_READ, FORM)
def requests(request: StaffRequest) -> HttpResponse:
    """With nothing chosen this is the queue: what is open, soonest first. Otherwise it is the register."""
    query = searches.words(request)
    is_queue = not query and request.GET.keys() <= {"cursor"}
    rows = access.open_requests(request.actor) if is_queue else access.search(request.actor, query)
    listed = listing(request, rows, RequestFilter, "due_on" if is_queue else "-created_at")
    for name in ("received_from", "received_until"):
        listed.form.fields[name].widget = PastDay.widget
    people, desk = register.names(listed.page.rows), settings.current()
    context = {
        "listing": listed,
        "rows": [(each, people[each.id], timing_of(each, desk)) for each in listed.page.rows],
        "twins": twins.twins_of(access.visible_requests(request.actor), listed.page.rows),
        "figures": register.figures(request.actor),
        "is_queue": is_queue,
        "query": query,
    }
    return render(request, "console/compliance/privacy/requests.html", context)


@staff_page(Permission.REQUESTS_WRITE, FORM)
def new(request: StaffRequest) -> HttpResponse:
    desk = settings.current()
    form = RequestForm(
        request, initial={"subject": _named(request), "received_on": desk.today, "regime": desk.regime}
    )
    form.offer("purposes", options(purposes_of(request.actor)))
    if form.is_valid():
        with form.showing_refusals():
            filed = approval.file(request.actor, Filing(**form.cleaned_data))
            messages.success(request, _("The request is in the register."))
            return redirect("console:request", filed.id)
    return render_plain_form(request, form, _("Enter a request"), _("Enter it"))


@staff_page(Permission.REQUESTS_READ, FORM)
def export(request: StaffRequest) -> StreamingHttpResponse:
    chosen = RequestFilter(request.GET, access.search(request.actor, searches.words(request)))
    if not chosen.is_valid():
        raise Invalid("filters", _("One of the filters cannot be read. Go back and mend it."))
    return csv_download("privacy-requests", register.export(request.actor, chosen.qs))


def _named(request: StaffRequest) -> str:
    """A person's page links here with our id for them, since theirs is content and stays out of URLs."""
    try:
        return access_subject(request.actor, UUID(request.GET.get("subject_id", ""))).external_id
    except ValueError:
        return ""
