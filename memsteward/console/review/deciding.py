"""Deciding one proposal."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import reviews
from governance.errors import Conflict, NotFound
from governance.models import Review
from governance.permissions import Permission
from memories.access import availability
from memories.review import approval, rejections
from memories.vocabulary import Outcome, Status
from memories.writing import writes
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.review.queue import TEMPLATE, back, onward, page_context
from memsteward.web.forms import Form, MemoryText, render_form
from memsteward.web.pages import FORM, POST
from workflows.state.runs import approvals


class DigestForm(Form):
    digest = forms.CharField(widget=forms.HiddenInput)


class RejectionForm(DigestForm):
    reason = forms.CharField(
        label=gettext_lazy("Why are you rejecting it?"),
        help_text=gettext_lazy("An agent that proposes the same again is refused, and told this."),
        max_length=reviews.MAX_REASON,
        widget=forms.Textarea(attrs={"rows": 2, "autofocus": True}),
    )


class ResubmissionForm(DigestForm):
    text = MemoryText(
        label=gettext_lazy("Your wording"),
        help_text=gettext_lazy("Once you edit it, someone else has to approve it."),
    )


@staff_page(Permission.REVIEWS_DECIDE, POST)
def approve(request: StaffRequest, id: UUID) -> HttpResponse:
    form = DigestForm(request)
    try:
        review = reviews.approve_review(
            request.actor, id, form.cleaned_data["digest"] if form.is_valid() else ""
        )
    except Conflict as conflict:
        messages.error(request, conflict.message)
        return back(request, "console:review", id)
    if review.status == Review.Status.OPEN:
        messages.success(request, _("Your approval is noted. It needs a second one before agents use it."))
    elif review.kind == approvals.KIND:
        messages.success(request, _("Approved. The agent may do exactly this, once."))
    else:
        memory = approval.memories_of([review])[review.id]
        level = messages.WARNING if availability.obstacle(memory) else messages.SUCCESS
        messages.add_message(request, level, f"{_('Approved.')} {availability.describe(memory)}")
    return onward(request, review)


@staff_page(Permission.REVIEWS_DECIDE, FORM)
def reject(request: StaffRequest, id: UUID) -> HttpResponse:
    form = RejectionForm(request, initial={"digest": reviews.access_review(request.actor, id).digest})
    if form.is_valid():
        with form.showing_refusals():
            review = reviews.reject_review(request.actor, id, **form.cleaned_data)
            messages.success(request, _rejected(review))
            return onward(request, review)
    context = page_context(request, id)
    form.send_next("digest", context["review"].digest)
    return render_form(request, TEMPLATE, form, verb=_("Reject"), **context)


def _rejected(review: Review) -> str:
    if review.kind == approvals.KIND:
        return _("Rejected. The agent is told your reason.")
    if approval.memories_of([review])[review.id].status == Status.ACTIVE:
        return _("Rejected. The current version stays as it is, until it expires.")
    return _("Rejected. No agent will use it.")


@staff_page(Permission.REVIEWS_DECIDE, FORM)
def resubmit(request: StaffRequest, id: UUID) -> HttpResponse:
    context = page_context(request, id)
    if context["card"]:
        raise NotFound
    text = context["item"].content.text if context.get("item") else ""
    form = ResubmissionForm(request, initial={"digest": context["review"].digest, "text": text})
    if form.is_valid():
        with form.showing_refusals():
            admission = writes.resubmit(request.actor, id, form.cleaned_data.pop("digest"), form.cleaned_data)
            if admission.outcome == Outcome.DUPLICATE:
                form.add_error("text", _("This is the same as the proposal. Change it, or cancel."))
            if form.accepts(admission):
                if admission.outcome == Outcome.PENDING_CONSENT:
                    messages.success(
                        request, _("Resubmitted. It comes back here once its person has agreed.")
                    )
                    return back(request, "console:reviews")
                messages.success(request, _("Resubmitted. Someone else can now approve it."))
                return back(request, "console:review", id)
    form.send_next("digest", context["review"].digest)
    return render_form(request, TEMPLATE, form, verb=_("Resubmit"), **context)


@staff_page(Permission.REVIEWS_DECIDE, POST)
def lift(request: StaffRequest, id: UUID) -> HttpResponse:
    try:
        rejections.lift(request.actor, id)
        messages.success(request, _("Lifted. If it is proposed again, it comes to review like any other."))
    except Conflict as conflict:
        messages.error(request, conflict.message)
    return back(request, "console:review", id)
