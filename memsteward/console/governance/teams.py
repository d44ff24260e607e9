from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.db.slugs import MAX_NAME, new_slug
from governance.models import Team
from governance.people import groups, teams
from governance.people.subjects import MAX_EXTERNAL_ID
from governance.permissions import Permission
from governance.staff import invitations, members, operators
from memories.access import counts
from memsteward.console.core.frame import StaffRequest, render_plain_form, staff_page
from memsteward.web.forms import ChangeForm, Form, Lines, render_form
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import page_of
from workflows.people import index


class TeamForm(ChangeForm):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=MAX_NAME)


class GroupsForm(ChangeForm):
    groups = Lines(
        label=gettext_lazy("Groups of your people’s identity provider"),
        help_text=gettext_lazy(
            "One on each line, exactly as the provider sends it. Whoever signs in there joins this team if "
            "they are in one of these, and leaves it if not, also if you added them by hand."
        ),
    )


class MemberForm(Form):
    subject = forms.CharField(
        label=gettext_lazy("Add a person"),
        max_length=MAX_EXTERNAL_ID,
        help_text=gettext_lazy("Their id in your application, exactly as agents send it."),
    )


@staff_page(Permission.SETUP_READ)
def teams_and_staff(request: StaffRequest) -> HttpResponse:
    page = page_of(teams.visible_teams(request.actor), request.GET.get("cursor"), 50, "created_at")
    context = {
        "page": page,
        "tallies": counts.tallies([team.id for team in page.rows]),
        "staff": members.visible_staff(request.actor),
        "invitations": invitations.open_invitations(request.actor),
    }
    if request.actor.can(Permission.SETUP_WRITE):
        context["operators"] = operators.visible_operators(request.actor)
    return render(request, "console/governance/teams.html", context)


@staff_page(Permission.SETUP_READ, FORM)
def team(request: StaffRequest, slug: str) -> HttpResponse:
    shown, form = teams.access_team(request.actor, slug), MemberForm(request)
    if form.is_valid():
        with form.showing_refusals():
            _add(request, slug, form.cleaned_data["subject"])
            return redirect("console:team", slug)
    page = page_of(teams.members_of(shown), request.GET.get("cursor"), 30)
    reviewers = members.reviewers_of(request.actor, shown)
    return render_form(
        request, "console/governance/team.html", form, team=shown, page=page, reviewers=reviewers
    )


def _add(request: StaffRequest, slug: str, external_id: str) -> None:
    member = teams.add_member(request.actor, slug, external_id)
    if member.created_at < request.actor.started_at:
        messages.info(request, _("They are in this team already."))
    elif member.subject.created_at < request.actor.started_at:
        messages.success(request, _("Added. Agents can recall this team’s memories for them."))
    else:
        messages.success(request, _("Added, as someone new: no agent has used that id yet."))
        if similar := [each for each in index.people_like(external_id) if each != member.subject]:
            names = ", ".join(each.external_id for each in similar)
            messages.warning(
                request, _("If you meant someone who is known already, these come close: %s") % names
            )


@staff_page(Permission.SETUP_WRITE, FORM)
def save_team(request: StaffRequest, slug: str | None = None) -> HttpResponse:
    existing = teams.access_team(request.actor, slug) if slug else None
    form = TeamForm(request, initial={"name": existing and existing.name})
    if form.is_valid():
        name = form.cleaned_data["name"]
        with form.showing_refusals():
            save = teams.rename_team if existing else teams.create_team
            saved = save(request.actor, slug or new_slug(name, Team), name)
            return redirect("console:team", saved.slug)
    title = _("Rename %s") % existing.name if existing else _("Create a team")
    return render_plain_form(request, form, title, _("Save"))


@staff_page(Permission.SETUP_WRITE, FORM)
def set_groups(request: StaffRequest, slug: str) -> HttpResponse:
    shown = teams.access_team(request.actor, slug)
    form = GroupsForm(request, initial={"groups": shown.groups})
    if form.is_valid():
        with form.showing_refusals():
            groups.set_groups(request.actor, slug, form.cleaned_data["groups"])
            messages.success(request, _("Saved. It counts for each person from their next sign-in."))
            return redirect("console:team", slug)
    return render_plain_form(request, form, _("Groups that %s follows") % shown.name, _("Save"))


@staff_page(Permission.SETUP_WRITE, POST)
def remove_member(request: StaffRequest, slug: str, subject_id: UUID) -> HttpResponse:
    teams.remove_member(request.actor, slug, subject_id)
    messages.success(request, _("Removed. This team’s memories are no longer recalled for them."))
    return redirect("console:team", slug)
