"""Deciding a group, of proposals or of conflicts."""

from contextlib import suppress
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from governance import reviews
from governance.permissions import Permission
from memories.access import availability
from memories.conflicts.groups import members, of_conflicts, of_proposals
from memories.models import Conflict
from memories.review import approval
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.review import panel
from memsteward.console.review.queue import TEMPLATE, back, onward, page_context
from memsteward.web.forms import Form, render_form
from memsteward.web.pages import FORM


class GroupForm(Form):
    """Each member is a hidden `seen`. A wording's own button keeps that one, whatever is ticked."""

    reason = forms.CharField(required=False, max_length=reviews.MAX_REASON)

    def __init__(self, request: StaffRequest) -> None:
        super().__init__(request)
        seen = (each.partition(":") for each in request.POST.getlist("seen"))
        self.digests: dict[UUID, str] = {}
        for member_id, _colon, digest in seen:
            with suppress(ValueError):
                self.digests[UUID(member_id)] = digest
        self.rejects_all = "reject" in request.POST
        self.ticked = [each for each in self.digests if str(each) in request.POST.getlist("keep")]
        pressed = [each for each in self.digests if str(each) == request.POST.get("only")]
        self.keep = [] if self.rejects_all else pressed or self.ticked

    def clean(self) -> None:
        if self.rejects_all and not self.cleaned_data.get("reason"):
            self.add_error("reason", _("Say why you are rejecting them."))
        elif not (self.keep or self.rejects_all):
            self.add_error(None, _("Tick those that you want to keep."))


@staff_page(Permission.REVIEWS_DECIDE, FORM)
def of_proposal(request: StaffRequest, id: UUID) -> HttpResponse:
    review, form = reviews.access_review(request.actor, id), GroupForm(request)
    if form.is_valid():
        with form.showing_refusals():
            if review.group_id is None:
                raise members.changed()
            reason = form.cleaned_data["reason"]
            _tell(
                request, of_proposals.decide(request.actor, review.group_id, form.digests, form.keep, reason)
            )
            return onward(request, review)
    context = page_context(request, id, as_group=True)
    if "group" in context:
        return render_form(request, TEMPLATE, form, **context)
    for error in form.non_field_errors():
        messages.error(request, str(error))
    return back(request, "console:review", id)


@staff_page(Permission.REVIEWS_DECIDE, FORM)
def of_conflict(request: StaffRequest, id: UUID) -> HttpResponse:
    form = GroupForm(request)
    if form.is_valid():
        with form.showing_refusals():
            lost = of_conflicts.decide(request.actor, id, form.digests, form.keep)
            kept = ngettext("You kept %d memory.", "You kept %d memories.", len(form.keep)) % len(form.keep)
            messages.success(request, " ".join([kept, *_losses(lost)]))
            return redirect("console:conflicts")
    if group := of_conflicts.find_group(request.actor, id):
        return render_form(
            request, "console/memories/conflict_group.html", form, **panel.of_group(request, group)
        )
    for error in form.non_field_errors():
        messages.error(request, str(error))
    return redirect("console:conflict", id)


def _tell(request: StaffRequest, decided: of_proposals.Decided) -> None:
    if decided.endorsed:
        messages.warning(
            request, _("Your approval is noted. The rest waits for a second person, whose choice settles it.")
        )
    approved, rejected = len(decided.approved), len(decided.rejected)
    parts = [
        approved and ngettext("You approved %d proposal.", "You approved %d proposals.", approved) % approved,
        rejected and ngettext("You rejected %d proposal.", "You rejected %d proposals.", rejected) % rejected,
        *_losses(decided.lost),
    ]
    if said := " ".join(each for each in parts if each):
        messages.success(request, said)
    for obstacle in filter(None, map(availability.obstacle, approval.memories_of(decided.approved).values())):
        messages.warning(request, obstacle)


def _losses(lost: list[Conflict]) -> list[str]:
    excepted = sum(each.is_exception for each in lost)
    aside = len(lost) - excepted
    parts = {
        ngettext("%d memory is set aside.", "%d memories are set aside.", aside): aside,
        ngettext(
            "%d wider memory still holds for everyone else.",
            "%d wider memories still hold for everyone else.",
            excepted,
        ): excepted,
    }
    said = [words % count for words, count in parts.items() if count]
    return [*said, _("You can undo that under Conflicts.")] if said else []
