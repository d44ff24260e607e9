from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from governance import errors
from governance.agents.registry import agents_by_id
from memories.access import conflicts
from memories.conflicts import resolving
from memsteward.portal.cards import origin_of
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.web.conflict_pages import ResolutionForm
from memsteward.web.forms import render_form
from memsteward.web.pages import FORM, POST


@person_page(FORM)
def conflict(request: PersonRequest, id: UUID) -> HttpResponse:
    shown, known = conflicts.access_conflict(request.actor, id), agents_by_id()
    form = ResolutionForm(request, shown)
    if form.carry_out(request.actor):
        return redirect("portal:conflict", id)
    sides = [
        (memory, _("Shared with others") if memory.is_shared else origin_of(memory.shown, known).words)
        for memory in shown.sides
    ]
    is_open = conflicts.open_conflicts(request.actor).contains(shown)
    return render_form(
        request, "portal/memories/conflict.html", form, conflict=shown, sides=sides, is_open=is_open
    )


@person_page(POST)
def undo(request: PersonRequest, id: UUID) -> HttpResponse:
    resolving.undo(request.actor, id)
    return redirect("portal:conflict", id)


@person_page(POST)
def undo_update(request: PersonRequest, id: UUID) -> HttpResponse:
    try:
        resolving.undo(request.actor, id, only_updates=True)
    except errors.Conflict:
        messages.warning(request, _("That had been undone or changed already."))
    else:
        messages.success(
            request, _("Undone. Both are kept, and no update will set the earlier one aside again.")
        )
    return redirect("portal:memories")
