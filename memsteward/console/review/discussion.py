from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from governance.errors import Conflict, Invalid
from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.review.queue import TEMPLATE, back, page_context
from memsteward.web.forms import Form
from memsteward.web.pages import POST
from workflows.reviews import discussion


class AssignmentForm(Form):
    assignee = forms.UUIDField(required=False)


class CommentForm(Form):
    text = forms.CharField(max_length=discussion.MAX_COMMENT)


@staff_page(Permission.REVIEWS_DECIDE, POST)
def assign(request: StaffRequest, id: UUID) -> HttpResponse:
    form = AssignmentForm(request)
    try:
        review = discussion.assign_review(
            request.actor, id, form.cleaned_data["assignee"] if form.is_valid() else None
        )
        messages.success(
            request, _("Assigned to %s.") % review.assignee if review.assignee else _("Left to anyone.")
        )
    except (Conflict, Invalid) as refusal:
        messages.error(request, refusal.message)
    return _return(request, id)


@staff_page(Permission.REVIEWS_DECIDE, POST)
def comment(request: StaffRequest, id: UUID) -> HttpResponse:
    form = CommentForm(request)
    if form.is_valid():
        with form.showing_refusals():
            discussion.comment_on(request.actor, id, form.cleaned_data["text"])
            return _return(request, id)
    context = page_context(request, id, as_group="from_group" in request.POST)
    return render(request, TEMPLATE, context | {"comment_form": form}, status=400)


def _return(request: StaffRequest, review_id: UUID) -> HttpResponse:
    return back(
        request, "console:review_group" if "from_group" in request.POST else "console:review", review_id
    )
