from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from governance.permissions import Permission
from memories.access.conflicts import access_conflict, listed_conflicts, open_conflicts
from memories.conflicts import checking, resolving
from memories.conflicts.groups.of_conflicts import Groups, find_group
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.names import Names
from memsteward.web.conflict_pages import ResolutionForm
from memsteward.web.filters import ConflictFilter
from memsteward.web.forms import render_form
from memsteward.web.pages import FORM, POST


@staff_page(Permission.REVIEWS_DECIDE)
def conflicts(request: StaffRequest) -> HttpResponse:
    groups = Groups(request.actor)
    listed = listing(request, listed_conflicts(request.actor), ConflictFilter, collapse=groups.one_of_each)
    loaded = groups.load([each.id for each in listed.page.rows])
    context = {
        "listing": listed,
        "rows": [
            (each, group if (group := loaded.get(each.id)) and len(group.members) > 2 else None)
            for each in listed.page.rows
        ],
        "uncompared": checking.uncompared_in_reach(request.actor),
    }
    return render(request, "console/memories/conflicts.html", context)


@staff_page(Permission.REVIEWS_DECIDE, FORM)
def conflict(request: StaffRequest, id: UUID) -> HttpResponse:
    shown = access_conflict(request.actor, id)
    form = ResolutionForm(request, shown)
    if form.carry_out(request.actor):
        return redirect("console:conflict", id)
    person = shown.asked_id or resolving.whom_to_ask(shown)
    names = Names(request.actor, [person])
    return render_form(
        request,
        "console/memories/conflict.html",
        form,
        conflict=shown,
        sides=[
            (each, f"{names.owner(each.scope, each.owner_id)} · {each.shown.get_source_display()}")
            for each in shown.sides
        ],
        group=find_group(request.actor, id),
        is_open=open_conflicts(request.actor).contains(shown),
        person=person and names.person(person),
    )


@staff_page(Permission.REVIEWS_DECIDE, POST)
def undo(request: StaffRequest, id: UUID) -> HttpResponse:
    resolving.undo(request.actor, id)
    return redirect("console:conflict", id)


@staff_page(Permission.REVIEWS_DECIDE, POST)
def ask(request: StaffRequest, id: UUID) -> HttpResponse:
    resolving.ask_person(request.actor, id)
    messages.success(request, _("Asked. It waits for them in the portal, and their answer will show here."))
    return redirect("console:conflict", id)
