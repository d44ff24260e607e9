from dataclasses import asdict
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.agents.api_keys import keys_of
from governance.auth.safeguards import approvers
from governance.people.subjects import MAX_EXTERNAL_ID
from governance.people.teams import all_teams, teams_among
from governance.permissions import Permission, Role
from governance.staff import invitations, members, offboarding, operators
from governance.staff.members import Duties
from memsteward.accounts.freshness import signed_in_recently
from memsteward.console.core.frame import StaffRequest, render_plain_form, staff_page
from memsteward.web import links
from memsteward.web.forms import ChangeForm, Checkboxes, Form, options, render_form
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import page_of

_ROLES = [
    (Role.ADMIN, gettext_lazy("Admin: connects agents, manages staff and decides any review")),
    (Role.REVIEWER, gettext_lazy("Reviewer: decides the reviews of their teams")),
    (Role.COMPLIANCE, gettext_lazy("Compliance: reads the audit trail and looks after jobs")),
    (Role.AUDITOR, gettext_lazy("Auditor: reads what compliance reads, and changes nothing")),
]


class DutiesForm(ChangeForm):
    roles = Checkboxes(label=gettext_lazy("Roles"), choices=_ROLES)
    teams = Checkboxes(label=gettext_lazy("As a reviewer, decides for"), required=False)
    subject = forms.CharField(
        label=gettext_lazy("Their own id, if agents work for them"),
        required=False,
        max_length=MAX_EXTERNAL_ID,
        help_text=gettext_lazy("This stops them from approving what an agent proposed on their behalf."),
    )

    def offer_teams(self) -> None:
        if teams := options(all_teams()):
            self.offer("teams", teams)
        else:
            del self.fields["teams"]


class InvitationForm(DutiesForm):
    email = forms.EmailField(label=gettext_lazy("Email address"), max_length=254)

    field_order = ["email"]


@staff_page(Permission.SETUP_READ)
def member(request: StaffRequest, id: UUID) -> HttpResponse:
    membership = members.access_staff(request.actor, id)
    context = {
        "membership": membership,
        "teams": teams_among(membership.team_ids),
        "page": page_of(keys_of(membership), request.GET.get("cursor"), 10),
    }
    return render(request, "console/governance/staff.html", context)


@staff_page(Permission.SETUP_WRITE, FORM)
@signed_in_recently
def edit(request: StaffRequest, id: UUID) -> HttpResponse:
    membership = members.access_staff(request.actor, id)
    form = DutiesForm(request, initial=asdict(Duties.of(membership)))
    form.offer_teams()
    if form.is_valid():
        with form.showing_refusals():
            members.update_staff(request.actor, id, Duties(**form.cleaned_data))
            messages.success(request, _("Saved."))
            return redirect("console:overview") if id == request.actor.id else redirect("console:staff", id)
    return render_plain_form(request, form, _("Duties of %s") % membership, _("Save"))


@staff_page(Permission.SETUP_WRITE, FORM)
def remove(request: StaffRequest, id: UUID) -> HttpResponse:
    membership, form = members.access_staff(request.actor, id), Form(request)
    operator_membership = operators.membership_that_ends_with(membership)
    if form.is_valid():
        with form.showing_refusals():
            members.remove_staff(request.actor, id)
            messages.success(request, _("Removed %s from the staff.") % membership)
            if operator_membership:
                messages.info(request, _("Their role as an operator of this installation has ended too."))
            return redirect("console:teams")
    return render_form(
        request,
        "console/grants/remove_staff.html",
        form,
        agents=offboarding.agents_with_keys_seen_by(request.actor, id),
        operator_membership=operator_membership,
        successor=operator_membership and operators.successor_to(membership, request.actor),
        last_second=approvers.applies_to_everyone() and not approvers.applies_to_everyone(without=membership),
        title=_("Remove %s from the staff?") % membership,
        consequence=_(
            "Their sessions, keys, grants and invitations end at once. The audit trail keeps their name."
        ),
        verb=_("Remove from the staff"),
    )


@staff_page(Permission.SETUP_WRITE, FORM)
@signed_in_recently
def invite(request: StaffRequest) -> HttpResponse:
    form = InvitationForm(request)
    form.offer_teams()
    if form.is_valid():
        with form.showing_refusals():
            issued = invitations.invite_staff(
                request.actor, form.cleaned_data.pop("email"), Duties(**form.cleaned_data)
            )
            url = links.absolute("accounts:invitation", issued.token)
            return render(
                request, "console/governance/invited.html", {"invitation": issued.invitation, "url": url}
            )
    return render_plain_form(request, form, _("Invite a colleague"), _("Make an invitation link"))


@staff_page(Permission.SETUP_WRITE, POST)
def withdraw(request: StaffRequest, id: UUID) -> HttpResponse:
    invitations.withdraw_invitation(request.actor, id)
    messages.success(request, _("Withdrawn. The link no longer works."))
    return redirect("console:teams")
