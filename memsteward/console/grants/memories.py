"""One person's private memories, for staff who hold a grant."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.actors import StaffActor
from governance.grants import reveals
from governance.grants.reveals import Shown
from governance.models.base import found
from governance.people import subjects
from governance.permissions import Permission
from governance.policy.purposes import purposes_of
from memories.access import browsing, grants, history, searching, uses
from memories.access.loaders import may_read
from memories.lifecycle import deletion, lineage, restrictions
from memories.models import Memory
from memories.vocabulary import Outcome
from memories.writing import writes
from memsteward.console.core.frame import StaffRequest, render_confirmation, render_plain_form, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.names import Names
from memsteward.console.core.sentences import timeline
from memsteward.web import searches
from memsteward.web.filters import MemoryFilter
from memsteward.web.forms import ChangeForm, MemoryText, options
from memsteward.web.pages import FORM, POST


class CorrectionForm(ChangeForm):
    text = MemoryText(
        label=gettext_lazy("What is true"),
        help_text=gettext_lazy("It is screened like any other memory, and recorded under your name."),
    )


@staff_page(Permission.ACCESS_ASK, FORM)
def memories(request: StaffRequest, id: UUID) -> HttpResponse:
    person = subjects.access_subject(request.actor, id)
    actor = reveals.reveal_if_granted(request.actor, id, Shown.MEMORIES)
    if not actor.sees(id):
        return render(request, "console/grants/memories.html", {"person": person})
    query = searches.words(request)
    theirs = searching.narrowed(browsing.private_memories(actor, id), query)
    listed = listing(request, theirs, MemoryFilter, purpose=options(purposes_of(request.actor)))
    rows = [each for each in listed.page.rows if may_read(actor, each, each.shown)]
    used = uses.counts([each.id for each in rows])
    context = {"person": person, "listing": listed, "rows": rows, "uses": used, "query": query}
    return render(request, "console/grants/memories.html", context)


@staff_page(Permission.ACCESS_ASK)
def memory(request: StaffRequest, id: UUID) -> HttpResponse:
    if browsing.reachable_ids(request.actor, [id]):
        return redirect("console:memory", id)  # a private memory's lineage leads to shared ones too
    actor = grants.to_read(request.actor, id)
    shown = _readable(actor, id)
    names = Names(actor, [shown.owner_id])
    latest = uses.deliveries(actor, list(uses.uses_of(actor, shown)[:10]))
    context = {
        "memory": shown,
        "person": names.person(shown.owner_id),
        "purpose": names.purpose(shown.purpose),
        **timeline(actor, names, history.timeline(actor, shown)),
        "uses": [(use, names.agent(use.event.agent_id)) for use in latest],
        "graph": lineage.graph(actor, shown),
    }
    return render(request, "console/grants/memory.html", context)


@staff_page(Permission.ACCESS_ASK, FORM)
def correct(request: StaffRequest, id: UUID) -> HttpResponse:
    actor = grants.to_correct(request.actor, id)
    shown = _readable(actor, id)
    form = CorrectionForm(request, initial={"text": shown.shown.content.text})
    if form.is_valid():
        with form.showing_refusals():
            admission = writes.correct(actor, id, form.cleaned_data)
            if form.accepts(admission):
                return _corrected(request, shown, admission.outcome)
    return render_plain_form(request, form, _("Correct a memory"), _("Save"))


def _corrected(request: StaffRequest, corrected: Memory, outcome: Outcome) -> HttpResponse:
    if outcome in {Outcome.STORED, Outcome.DUPLICATE}:
        messages.success(request, _("Corrected. Agents get the new wording from now on."))
    else:
        messages.warning(request, _("Kept. No agent gets it until the person has accepted it in the portal."))
    return redirect("console:private_memories", corrected.owner_id)


@staff_page(Permission.ACCESS_ASK, POST)
def set_paused(request: StaffRequest, id: UUID, paused: bool) -> HttpResponse:
    actor = grants.to_pause_or_delete(request.actor, id)
    restrictions.set_paused(actor, browsing.access_private(actor, id).id, paused)
    messages.success(request, _("Paused. No agent gets it.") if paused else _("Agents can use it again."))
    return redirect("console:private_memory", id)


@staff_page(Permission.ACCESS_ASK, FORM)
def delete(request: StaffRequest, id: UUID) -> HttpResponse:
    if request.method == "POST":
        actor = grants.to_pause_or_delete(request.actor, id)
        person_id = browsing.access_private(actor, id).owner_id
        deletion.delete_memory(actor, id, block_relearning="block" in request.POST)
        receipt = _("Deleted. In the audit trail, its correlation id is %s.")
        messages.success(request, receipt % actor.correlation_id)
        return redirect("console:private_memories", person_id)
    consequence = _(
        "Agents lose it at once, and the person sees that staff deleted it. This cannot be undone."
    )
    return render_confirmation(
        request,
        _("Delete this memory?"),
        consequence,
        _("Delete this memory"),
        quote=_readable(grants.to_read(request.actor, id), id).shown.content.text,
        can_block=True,
    )


def _readable(actor: StaffActor, memory_id: UUID) -> Memory:
    private = browsing.access_private(actor, memory_id)
    return found(private if may_read(actor, private, private.shown) else None)
