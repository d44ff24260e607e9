"""Picking, among the near matches, the person whom a request is about."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from governance.permissions import Permission
from memsteward.accounts.freshness import signed_in_recently
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.people.linking import preview_of
from memsteward.web.forms import Form, render_form
from memsteward.web.pages import FORM, POST
from workflows.compliance.privacy import approval, candidates
from workflows.compliance.requests import matching
from workflows.compliance.requests.access import access_request
from workflows.models.privacy import Candidate, PrivacyRequest


class PickForm(Form):
    may_delete = forms.IntegerField(widget=forms.HiddenInput, required=False)


@staff_page(Permission.REQUESTS_WRITE, FORM)
@signed_in_recently
def pick(request: StaffRequest, id: UUID, candidate: UUID) -> HttpResponse:
    shown, form = access_request(request.actor, id), PickForm(request)
    row = matching.access_candidate(shown, candidate)
    if form.is_valid():
        with form.showing_refusals():
            decision = Candidate.Decision.PICKED
            return _decided(
                request, candidates.decide(request.actor, id, candidate, decision, **form.cleaned_data)
            )
    pair, undecided = candidates.merge_of(shown, row.subject), matching.undecided(shown)
    return render_form(
        request,
        "console/compliance/privacy/pick.html",
        form,
        shown=shown,
        candidate=row,
        others=undecided.count() - undecided.contains(row),
        starts=approval.needs_no_approval(shown),
        **(preview_of(request, *pair) if pair else {}),
    )


@staff_page(Permission.REQUESTS_WRITE, POST)
def dismiss(request: StaffRequest, id: UUID, candidate: UUID) -> HttpResponse:
    return _decided(request, candidates.decide(request.actor, id, candidate, Candidate.Decision.DISMISSED))


@staff_page(Permission.REQUESTS_WRITE, POST)
def dismiss_rest(request: StaffRequest, id: UUID) -> HttpResponse:
    return _decided(request, candidates.dismiss_rest(request.actor, id))


def _decided(request: StaffRequest, decided: PrivacyRequest) -> HttpResponse:
    if decided.awaits_match:
        messages.success(request, _("That is recorded. The request still waits."))
    elif not decided.is_open:
        messages.info(request, _("The request is closed."))
    elif decided.has_started:
        messages.success(request, _("That is recorded, and the request has started."))
    elif decided.runs_at:
        messages.success(request, _("That is recorded. The erasure starts by itself."))
    else:
        messages.success(request, _("That is recorded. The request now waits for approval."))
    return redirect("console:request", decided.id)
