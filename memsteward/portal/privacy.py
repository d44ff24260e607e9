"""The tab "Your data": downloads, and making and following requests."""

from uuid import UUID

from django import forms
from django.conf import settings as site
from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.policy.purposes import purposes_of
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.web.downloads import package_download
from memsteward.web.forms import Checkboxes, Form, options, render_form
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import page_of
from workflows.compliance.privacy import answers, handling, replies
from workflows.compliance.privacy.packages import downloads, storage
from workflows.compliance.requests import access, identity, intake, lifecycle, restriction, settings
from workflows.compliance.requests.wording import MAX_WORDS
from workflows.models.packages import Package
from workflows.models.privacy import PrivacyRequest

Type = PrivacyRequest.Type

# Portability needs no one's help, and erasure has pages of its own.
OFFERS = {
    Type.ACCESS: (
        gettext_lazy("Ask for a full copy"),
        gettext_lazy("We also search what is remembered about others for mentions of you."),
    ),
    Type.CORRECTION: (
        gettext_lazy("Ask us to correct something"),
        gettext_lazy("For what you cannot put right yourself under Memories."),
    ),
    Type.RESTRICTION: (
        gettext_lazy("Ask us to restrict your data"),
        gettext_lazy("We keep it and stop using it, such as while you dispute it."),
    ),
    Type.OBJECTION: (
        gettext_lazy("Object to how we use it"),
        gettext_lazy("We stop, and delete those memories. Under Choices you can do that at once."),
    ),
}
_WORDS = forms.Textarea(attrs={"rows": 4, "dir": "auto"})


class ContactForm(Form):
    contact = forms.CharField(
        label=gettext_lazy("Email me about this at (optional)"),
        help_text=gettext_lazy("We keep the address only until we have told you the outcome."),
        required=False,
        widget=forms.EmailInput(attrs={"autocomplete": "email"}),
    )

    def __init__(self, request: PersonRequest) -> None:
        super().__init__(request, initial={"contact": request.visit.address})
        if not site.EMAIL_HOST:
            del self.fields["contact"]


class RequestForm(ContactForm):
    field_order = ["purposes", "details"]

    purposes = Checkboxes(label=gettext_lazy("What do you object to?"))
    details = forms.CharField(
        label=gettext_lazy("Anything that we should know (optional)"),
        help_text=gettext_lazy("Our privacy staff read this."),
        required=False,
        max_length=MAX_WORDS,
        widget=_WORDS,
    )


class AnswerForm(Form):
    answer = forms.CharField(label=gettext_lazy("Your answer"), max_length=MAX_WORDS, widget=_WORDS)


@person_page()
def data(request: PersonRequest) -> HttpResponse:
    context = {
        "page": page_of(access.visible_requests(request.actor), request.GET.get("cursor"), 20),
        "offers": [(f"portal:ask_for_{kind}", *words) for kind, words in OFFERS.items()],
        "contact": settings.current().contact,
        "complaint_route": settings.complaint_route(),
    }
    return render(request, "portal/privacy/data.html", context)


@person_page(POST)
def download(request: PersonRequest, kind: str) -> StreamingHttpResponse:
    return package_download(downloads.at_once(request.actor, kind))


@person_page(FORM)
def ask(request: PersonRequest, kind: Type) -> HttpResponse:
    form = RequestForm(request)
    form.offer("purposes", options(purposes_of(request.actor)))
    if kind != Type.OBJECTION:
        del form.fields["purposes"]
    if kind == Type.CORRECTION:
        form.fields["details"].label, form.fields["details"].required = (
            _("What is wrong, and what is right?"),
            True,
        )
    if form.is_valid():
        with form.showing_refusals():
            filed = intake.receive(request.actor, intake.Filing(type=kind, **form.cleaned_data))
            return redirect("portal:request", filed.id)
    title, about = OFFERS[kind]
    return render_form(request, "portal/privacy/ask.html", form, title=title, about=about)


@person_page(FORM)
def one_request(request: PersonRequest, id: UUID) -> HttpResponse:
    shown, form = access.access_request(request.actor, id), AnswerForm(request)
    has_news = shown.clarification_asked_on or shown.extended_on or shown.awaits_proof
    if shown.is_erasure and shown.is_open and not has_news:
        return redirect("portal:erasure", id)
    if form.is_valid():
        with form.showing_refusals():
            handling.clarify(request.actor, id, form.cleaned_data["answer"])
            messages.success(request, _("Thank you. We have your answer."))
            return redirect("portal:request", id)
    return render_form(
        request,
        "portal/privacy/request.html",
        form,
        shown=shown,
        reply=replies.reply(shown),
        history=[step for step in shown.steps.all() if not step.is_internal],
        package=storage.package_of(shown),
        in_doubt=identity.in_doubt(shown),
        restricts=restriction.in_force(shown),
        can_cancel=lifecycle.can_move(shown, lifecycle.Status.CANCELLED),
    )


@person_page(POST)
def package(request: PersonRequest, id: UUID) -> StreamingHttpResponse:
    return package_download(downloads.of_request(request.actor, id))


@person_page(POST)
def cancel(request: PersonRequest, id: UUID) -> HttpResponse:
    answers.cancel(request.actor, id)
    return redirect("portal:request", id)


@person_page(POST)
def lift(request: PersonRequest, id: UUID) -> HttpResponse:
    restriction.give_up(request.actor, id)
    return redirect("portal:request", id)


urlpatterns = [
    path("data", data, name="data"),
    *(
        path(f"data/download/{kind}", download, {"kind": kind}, name=f"download_{kind}")
        for kind in Package.Kind
    ),
    *(path(f"data/ask/{kind}", ask, {"kind": kind}, name=f"ask_for_{kind}") for kind in OFFERS),
    path("data/requests/<uuid:id>", one_request, name="request"),
    path("data/requests/<uuid:id>/package", package, name="request_package"),
    path("data/requests/<uuid:id>/cancel", cancel, name="request_cancel"),
    path("data/requests/<uuid:id>/lift", lift, name="request_lift"),
]
