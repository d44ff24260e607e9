"""Asking to be erased, and the status page, which opens by a signed link since erasure ends the visit."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from governance.auth import portal_links
from governance.errors import Conflict
from memsteward.portal.entry import COOKIE, PersonRequest, person_page
from memsteward.portal.following import opened
from memsteward.portal.privacy import ContactForm
from memsteward.web.downloads import receipt_download
from memsteward.web.forms import render_form
from memsteward.web.pages import FORM, POST
from workflows.compliance.erasure import links, preview, progress
from workflows.compliance.privacy import answers
from workflows.compliance.requests import access, intake, settings
from workflows.models.privacy import PrivacyRequest

_ERASURE = PrivacyRequest.Type.ERASURE


@person_page(FORM)
def erase(request: PersonRequest) -> HttpResponse:
    form = ContactForm(request)
    if form.is_valid():
        with form.showing_refusals():
            filed = intake.receive(request.actor, intake.Filing(type=_ERASURE, **form.cleaned_data))
            return redirect(links.path_of(filed.id))
    if pending := access.pending_erasure(request.person):
        return redirect(links.path_of(pending.id))
    context = {
        "preview": preview.of_person(request.person.id),
        "desk": settings.current(),
        "earlier": [(each, links.path_of(each.id)) for each in access.earlier_erasures(request.person)[:10]],
    }
    return render_form(request, "portal/erasure/ask.html", form, **context)


@person_page()
def erasure(request: PersonRequest, id: UUID) -> HttpResponse:
    return redirect(links.path_of(preview.access_erasure_request(request.actor, id).id))


@person_page(POST)
def cancel(request: PersonRequest, id: UUID) -> HttpResponse:
    answers.cancel(request.actor, preview.access_erasure_request(request.actor, id).id)
    messages.success(request, _("Cancelled. Nothing has been erased."))
    return redirect("portal:memories")


@require_safe
def erased(request: HttpRequest, token: str) -> HttpResponse:
    visit = portal_links.find_visit(request.COOKIES.get(COOKIE, ""))
    with opened(request, token) as asked:
        if not asked.is_erasure:
            raise Http404
        context = {
            "asked": asked,
            "state": progress.status_of(asked.id),
            "signed_in": visit is not None and visit.subject_id == asked.subject_id,
            "is_due": asked.runs_at and asked.runs_at <= timezone.now() and not asked.awaits_match,
            "token": token,
            "contact": settings.current().contact,
            "complaint_route": settings.complaint_route(),
        }
        return render(request, "portal/erasure/status.html", context)


@require_safe
def receipt(request: HttpRequest, token: str) -> HttpResponse:
    with opened(request, token) as asked:
        try:
            return receipt_download(asked)
        except Conflict:
            return redirect("portal:erased", token)


urlpatterns = [
    path("data/erase", erase, name="erase"),
    path("data/erase/<uuid:id>", erasure, name="erasure"),
    path("data/erase/<uuid:id>/cancel", cancel, name="cancel_erasure"),
    path("erased/<slug:token>", erased, name="erased"),
    path("erased/<slug:token>/receipt", receipt, name="erased_receipt"),
]
