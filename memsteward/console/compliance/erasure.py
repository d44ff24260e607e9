"""The preview of an erasure, the decisions that it asks for, and its receipt."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.errors import Conflict
from governance.permissions import Permission
from memsteward.accounts.freshness import signed_in_recently
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.names import Names
from memsteward.web.downloads import receipt_download
from memsteward.web.forms import Form, MemoryText, render_form
from memsteward.web.pages import FORM
from workflows.compliance.erasure import preview, progress, receipts, rulings
from workflows.compliance.privacy import approval
from workflows.compliance.requests.access import locked
from workflows.models.erasure import KEEPING_GROUNDS, Ruling


class RewriteForm(Form):
    text = MemoryText(label=gettext_lazy("The same lesson, without the person"))


class KeepForm(Form):
    ground = forms.ChoiceField(label=gettext_lazy("Ground"), choices=list(KEEPING_GROUNDS.items()))
    reason = forms.CharField(
        label=gettext_lazy("Why that applies"),
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text=gettext_lazy(
            "This record outlives the erasure, so name no one. The receipt gives the ground."
        ),
    )


@staff_page(Permission.REQUESTS_READ)
def erasure(request: StaffRequest, id: UUID) -> HttpResponse:
    asked = preview.access_erasure_request(request.actor, id)
    if asked.status != asked.Status.RECEIVED:
        return redirect("console:request", id)
    shown = preview.show(request.actor, asked)
    names = Names(request.actor, [shown.subject_id])
    context = {
        "asked": asked,
        "preview": shown,
        "person": names.person(shown.subject_id),
        "contributions": [
            (each, names.audience(each.memory.scope, each.memory.owner_id)) for each in shown.decide
        ],
        "rule": receipts.shared_rule(),
        "records": receipts.records(),
        "beyond_reach": receipts.beyond_reach(shown.all_ids, [each.memory.id for each in shown.decide]),
    }
    return render(request, "console/compliance/erasure/preview.html", context)


@staff_page(Permission.REQUESTS_WRITE, FORM)
def decide(request: StaffRequest, id: UUID, memory_id: UUID, choice: Ruling.Choice) -> HttpResponse:
    asked = preview.access_erasure_request(request.actor, id)
    memory = rulings.contribution(asked, memory_id)
    kinds: dict[str, type[Form]] = {Ruling.Choice.REWRITE: RewriteForm, Ruling.Choice.KEEP: KeepForm}
    form = kinds.get(choice, Form)(request, initial={"text": memory.shown.content.text})
    if form.is_valid():
        with form.showing_refusals():
            rulings.decide(request.actor, id, memory_id, rulings.Decision(choice=choice, **form.cleaned_data))
            return redirect("console:request" if preview.has_begun(asked) else "console:erasure", id)
    title, verb = {
        Ruling.Choice.ERASE: (_("Erase this shared memory"), _("Erase it")),
        Ruling.Choice.REWRITE: (_("Rewrite this shared memory"), _("Send it to review")),
        Ruling.Choice.KEEP: (_("Keep this shared memory"), _("Keep it")),
    }[choice]
    return render_form(
        request,
        "console/compliance/erasure/decide.html",
        form,
        memory=memory,
        title=title,
        verb=verb,
        choice=choice,
    )


@staff_page(Permission.REQUESTS_WRITE, FORM)
@signed_in_recently
def confirm(request: StaffRequest, id: UUID) -> HttpResponse:
    asked, form = preview.access_erasure_request(request.actor, id), Form(request)
    if preview.has_begun(asked):
        return redirect("console:request", id)
    if form.is_valid():
        with form.showing_refusals():
            if request.POST.get("previewed") != preview.for_request(request.actor, locked(id)).digest:
                raise Conflict(_("What it would erase has changed since the preview. Look at it again."))
            approved = approval.approve(request.actor, id)
            if approved.awaits_match:
                messages.warning(request, _("Nothing is erased yet: first say who is meant."))
            elif not approved.has_started:
                messages.success(request, _("You have approved it. It starts once a second officer has."))
            return redirect("console:request", id)
    if asked.status != asked.Status.RECEIVED:
        return redirect("console:request", id)
    shown = preview.show(request.actor, asked)
    context = {
        "unruled": [each for each in shown.decide if each.ruling is None],
        "asked": asked,
        "preview": shown,
        "person": Names(request.actor, [shown.subject_id]).person(shown.subject_id),
        "previewed": request.GET.get("previewed", shown.digest),
    }
    return render_form(request, "console/compliance/erasure/confirm.html", form, **context)


@staff_page(Permission.REQUESTS_READ)
def watch(request: StaffRequest, id: UUID) -> HttpResponse:
    """Answer the page's poll. Reload the whole page when the erasure moves on, since its status changes."""
    state = progress.status_of(preview.access_erasure_request(request.actor, id).id)
    response = render(request, "console/compliance/erasure/_panel.html", {"request_id": id})
    if state and not (state.waits_for_stores if "waiting" in request.GET else state.is_moving):
        response["HX-Refresh"] = "true"
    return response


@staff_page(Permission.REQUESTS_READ)
def receipt(request: StaffRequest, id: UUID) -> HttpResponse:
    return receipt_download(preview.access_erasure_request(request.actor, id))


urlpatterns = [
    path("requests/<uuid:id>/erasure", erasure, name="erasure"),
    path("requests/<uuid:id>/erasure/confirm", confirm, name="confirm_erasure"),
    path("requests/<uuid:id>/progress", watch, name="erasure_progress"),
    path("requests/<uuid:id>/receipt", receipt, name="erasure_receipt"),
    *(
        path(
            f"requests/<uuid:id>/erasure/<uuid:memory_id>/{choice}",
            decide,
            {"choice": choice},
            f"{choice}_shared",
        )
        for choice in Ruling.Choice
    ),
]
