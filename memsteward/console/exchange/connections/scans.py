from uuid import UUID

from django import forms
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from governance.permissions import Permission
from governance.policy.purposes import purposes_of
from memories.admission.reasons import THINGS
from memories.vocabulary import Outcome
from memsteward.console.core.frame import StaffRequest, render_plain_form, staff_page
from memsteward.web.downloads import csv_download
from memsteward.web.forms import Form, options
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import page_of
from workflows.exchange.connections import flags, scans, setup
from workflows.exchange.connections.scanning import Concern
from workflows.models.connections import Pass

_OUTCOMES: dict[str, StrOrPromise] = {
    Outcome.STORED: gettext_lazy("Stored"),
    Outcome.PENDING_CONSENT: gettext_lazy("Waiting for the person"),
    Outcome.PENDING_REVIEW: gettext_lazy("Waiting for review"),
    Outcome.DUPLICATE: gettext_lazy("Here already"),
    Outcome.OUTDATED: gettext_lazy("Outdated by what is here"),
    Outcome.REJECTED: gettext_lazy("Left out"),
}
_REASONS: dict[str, StrOrPromise] = {
    Concern.SECRET: gettext_lazy("Secret"),
    Concern.IDENTIFIER: gettext_lazy("Identifier"),
    Concern.SPECIAL_CATEGORY: gettext_lazy("Special category"),
    Concern.CRIMINAL_OFFENCE: gettext_lazy("Criminal offence"),
    Concern.CHILD: gettext_lazy("Child"),
    Concern.UNSCREENED: gettext_lazy("Not fully screened"),
    Concern.INSTRUCTION: gettext_lazy("Instruction"),
    Concern.DUPLICATE: gettext_lazy("Duplicate"),
    Concern.STALE: gettext_lazy("Stale"),
    Concern.NO_PERSON: gettext_lazy("Names no person"),
    "wrong_namespace": gettext_lazy("Another label names its person"),
    "no_text": gettext_lazy("No text"),
    "out_of_use": gettext_lazy("Expired or deleted there"),
    "declined": gettext_lazy("Declined by its person"),
    "forgotten": gettext_lazy("Deleted or erased here"),
}


class ScanForm(Form):
    stale_days = forms.IntegerField(
        label=gettext_lazy("Count an item as stale after this many days"),
        initial=scans.DEFAULT_STALE_DAYS,
        min_value=1,
        max_value=scans.MAX_STALE_DAYS,
    )


class ImportForm(Form):
    purpose = forms.ChoiceField(label=gettext_lazy("Purpose"))


@staff_page(Permission.SETUP_WRITE, FORM)
def scan(request: StaffRequest, id: UUID) -> HttpResponse:
    connection, form = setup.access_connection(request.actor, id), ScanForm(request)
    if form.is_valid():
        with form.showing_refusals():
            return redirect("console:pass", scans.start_scan(request.actor, id, **form.cleaned_data).id)
    lead = _("Every item is read and screened. Nothing there is changed, and no text is kept here.")
    title = _("Scan %s") % connection
    return render_plain_form(request, form, title, _("Scan"), lead)


@staff_page(Permission.SETUP_WRITE, FORM)
def take_in(request: StaffRequest, id: UUID) -> HttpResponse:
    connection, form = setup.access_connection(request.actor, id), ImportForm(request)
    form.offer("purpose", options(purposes_of(request.actor)))
    if form.is_valid():
        with form.showing_refusals():
            return redirect("console:pass", scans.start_import(request.actor, id, **form.cleaned_data).id)
    lead = _(
        "Every item goes through admission, and becomes a private memory of its person if it passes. "
        "Nothing there is changed, and importing again adds only what is new."
    )
    title = _("Import %s") % connection
    return render_plain_form(request, form, title, _("Import"), lead)


@staff_page(Permission.SETUP_READ)
def report(request: StaffRequest, id: UUID) -> HttpResponse:
    run, chosen = scans.access_pass(request.actor, id), request.GET.get("reason", "")
    is_scan = run.aim == Pass.Aim.SCAN
    reason = chosen if chosen in Concern.values else ""
    page = page_of(flags.of(run, reason), request.GET.get("cursor"), 30, "created_at")
    labels = dict(Concern.choices) if is_scan else _OUTCOMES
    context = {
        "run": run,
        "is_scan": is_scan,
        "tallies": [(code, label, run.counts.get(code, 0)) for code, label in labels.items()],
        "reason": reason and Concern(reason),
        "page": page,
        "flags": [
            (
                flag,
                [_REASONS.get(code) or code.replace("_", " ").capitalize() for code in flag.reasons],
                [THINGS.get(name) or name.replace("_", " ") for name in flag.types],
            )
            for flag in page.rows
        ],
    }
    return render(request, "console/exchange/connections/pass.html", context)


@staff_page(Permission.SETUP_WRITE, POST)
def stop(request: StaffRequest, id: UUID) -> HttpResponse:
    scans.stop_pass(request.actor, id)
    return redirect("console:pass", id)


@staff_page(Permission.SETUP_READ)
def export(request: StaffRequest, id: UUID) -> StreamingHttpResponse:
    run = scans.access_pass(request.actor, id)
    return csv_download(f"{run.aim}-{id}", flags.export(request.actor, run))
