"""Shared memories. The pages for private ones are in `grants`."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance import reviews
from governance.agents.registry import all_applications
from governance.errors import Conflict
from governance.grants import trail
from governance.models.base import found
from governance.people.teams import all_teams, teams_among
from governance.permissions import Permission
from governance.policy.purposes import purposes_of
from governance.vocabulary import Scope, Source
from memories.access import availability, history, reading, searching, uses
from memories.access.loaders import access_memory, may_read
from memories.access.reach import reach_of
from memories.admission.drafts import Address, Draft
from memories.conflicts import reinstating
from memories.content import Content
from memories.lifecycle import blocks, deletion, lineage, restrictions
from memories.models import Version
from memories.vocabulary import Kind, Outcome, Status
from memories.writing import writes
from memories.writing.outcomes import Admission
from memsteward.console.core.frame import StaffRequest, render_confirmation, render_plain_form, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.names import Names
from memsteward.console.core.sentences import timeline
from memsteward.web import searches
from memsteward.web.filters import MemoryFilter
from memsteward.web.forms import ChangeForm, MemoryText, options
from memsteward.web.pages import FORM, POST
from workflows.reviews.reviewers import Reviewers
from workflows.reviews.upkeep import steward_of


class EditForm(ChangeForm):
    text = MemoryText(
        label=gettext_lazy("What agents should know"),
        help_text=gettext_lazy("It is used once someone else has approved it."),
    )

    def ask_before_replacing(self, waiting: Version, readable: bool) -> None:
        """The field's name holds the version, so a tick does not carry over to a later proposal."""
        self.fields[f"replace_{waiting.number}"] = forms.BooleanField(
            label=_("Replace the change that is waiting"),
            help_text=_("It says: “%s”") % waiting.content.text if readable else "",
            error_messages={
                "required": _("Another change to this memory waits. Yours would take its place.")
            },
        )


class ProposalForm(EditForm):
    audience = forms.ChoiceField(label=gettext_lazy("For"))
    kind = forms.ChoiceField(label=gettext_lazy("Kind"), choices=Kind, initial=Kind.PROCEDURE)
    purpose = forms.ChoiceField(label=gettext_lazy("Purpose"))


@staff_page(Permission.SHARED_READ, FORM)
def memories(request: StaffRequest) -> HttpResponse:
    scope = request.GET.get("scope") if request.GET.get("scope") in Scope.values[1:] else None
    teams, purposes = options(all_teams()), options(purposes_of(request.actor))
    query = searches.words(request)
    with reading.listing(request.actor, None, scope) as shared:
        listed = listing(
            request, searching.narrowed(shared, query), MemoryFilter, team=teams, purpose=purposes
        )
        readable = [memory for memory in listed.page.rows if may_read(request.actor, memory, memory.shown)]
    names, used = Names(request.actor), uses.counts([memory.id for memory in readable])
    context = {
        "listing": listed,
        "rows": [(each, names.owner(each.scope, each.owner_id), used[each.id]) for each in readable],
        "scope": scope,
        "scopes": Scope.choices[1:],
        "query": query,
        "blocks": request.actor.can(Permission.SHARED_DELETE) and blocks.listed_blocks(request.actor),
    }
    return render(request, "console/memories/memories.html", context)


@staff_page(Permission.SHARED_READ)
def memory(request: StaffRequest, id: UUID) -> HttpResponse:
    actor = request.actor
    with access_memory(actor, id) as shown:
        at_home, graph = shown.tenant_id == actor.tenant_id, lineage.graph(actor, shown)
        moments = [each for each in history.timeline(actor, shown) if at_home or each.version]
        review = reviews.open_review_of(id) if at_home else None
    names = Names(actor)
    context = {
        "memory": shown,
        "readable": may_read(actor, shown, shown.shown),
        "at_home": at_home,
        "may_propose": actor.covers(Permission.SHARED_WRITE, shown.owner_id),
        "may_decide": actor.covers(Permission.REVIEWS_DECIDE, shown.owner_id),
        "deletable": actor.can(Permission.SHARED_DELETE)
        and actor.tenant_id in {shown.tenant_id, shown.origin_tenant_id},
        "review": review,
        "steward": at_home and shown.status == Status.ACTIVE and steward_of(shown, Reviewers()),
        "can_come_back": at_home and reinstating.has_outlived_its_winner(shown),
        "audience": names.audience(shown.scope, shown.owner_id),
        "purpose": names.purpose(shown.purpose),
        "reach": reach_of(shown),
        "uses": uses.counts([id])[id],
        "trail_has_gaps": trail.has_gaps_since(shown.created_at),
        "graph": graph,
        **timeline(actor, names, moments),
    }
    return render(request, "console/memories/memory.html", context)


@staff_page(Permission.SHARED_WRITE, FORM)
def propose(request: StaffRequest) -> HttpResponse:
    form, audiences = ProposalForm(request), _audiences(request)
    form.offer("audience", [(key, label) for key, (label, _where) in audiences.items()])
    form.offer("purpose", options(purposes_of(request.actor)))
    if form.is_valid():
        data = form.cleaned_data
        address = Address(purpose=data["purpose"], **audiences[data["audience"]][1])
        with form.showing_refusals(), transaction.atomic():
            admission = writes.remember(
                request.actor, address, Draft(Content(data["text"]), Source.STAFF, data["kind"])
            )
            if form.accepts(admission):
                return _proposed(request, admission)
    return render_plain_form(request, form, _("Propose a shared memory"), _("Send for review"))


def _audiences(request: StaffRequest) -> dict[str, tuple[str, dict[str, Any]]]:
    teams, applications = all_teams(), all_applications()
    wider = (
        [Scope.GLOBAL] if request.frame.membership.tenant.is_installation else [Scope.TENANT, Scope.GLOBAL]
    )
    if (own := request.actor.teams_for(Permission.SHARED_WRITE)) is not None:
        teams, applications, wider = teams_among(own), applications.none(), []
    return {
        **{
            f"team:{each.slug}": (_("%s team") % each.name, {"scope": Scope.TEAM, "team": each.slug})
            for each in teams
        },
        **{
            f"application:{each.slug}": (
                _("%s application") % each.slug,
                {"scope": Scope.APPLICATION, "application": each.slug},
            )
            for each in applications
        },
        **{scope.value: (str(scope.label), {"scope": scope}) for scope in wider},
    }


@staff_page(Permission.SHARED_WRITE, FORM)
def edit(request: StaffRequest, id: UUID) -> HttpResponse:
    content = found(reading.read_memory(request.actor, id).content)
    form = EditForm(request, initial={"text": content.text})
    with access_memory(request.actor, id) as shown:
        if (waiting := shown.pending) and waiting != shown.shown:
            form.ask_before_replacing(waiting, may_read(request.actor, shown, waiting))
    if form.is_valid():
        with form.showing_refusals():
            admission = writes.correct(request.actor, id, {"text": form.cleaned_data["text"]})
            if form.accepts(admission):
                return _proposed(request, admission)
    return render_plain_form(request, form, _("Propose a change"), _("Send for review"))


def _proposed(request: StaffRequest, admission: Admission) -> HttpResponse:
    if admission.outcome == Outcome.DUPLICATE:
        messages.info(request, _("A memory says this already, so nothing was added."))
        return (
            redirect("console:memory", admission.memory_id)
            if admission.memory
            else redirect("console:memories")
        )
    if admission.outcome == Outcome.PENDING_CONSENT:
        messages.success(request, _("It goes to review once the person whom it came from has agreed."))
        return redirect("console:memories")
    messages.success(request, _("Sent for review."))
    return redirect("console:memory", admission.memory_id)


@staff_page(Permission.SHARED_DELETE, POST)
def set_paused(request: StaffRequest, id: UUID, paused: bool) -> HttpResponse:
    changed = restrictions.set_paused(request.actor, id, paused)
    if paused:
        messages.success(request, _("Paused. No agent gets it."))
    elif obstacle := availability.obstacle(changed):
        messages.warning(request, f"{_('Resumed.')} {obstacle}")
    else:
        messages.success(request, _("Agents can use it again."))
    return redirect("console:memory", id)


@staff_page(Permission.REVIEWS_DECIDE, POST)
def reinstate(request: StaffRequest, id: UUID) -> HttpResponse:
    try:
        back = reinstating.reinstate(request.actor, id)
    except Conflict as conflict:
        messages.error(request, conflict.message)
    else:
        messages.success(request, f"{_('Brought back.')} {availability.describe(back)}")
    return redirect("console:memory", id)


@staff_page(Permission.SHARED_DELETE, FORM)
def delete(request: StaffRequest, id: UUID) -> HttpResponse:
    if request.method == "POST":
        deletion.delete_memory(request.actor, id, block_relearning="block" in request.POST)
        receipt = _("Deleted. In the audit trail, its correlation id is %s.")
        messages.success(request, receipt % request.actor.correlation_id)
        if beaten := [each for each in reinstating.beaten_by([id]) if each.is_shared]:
            offer = ngettext(
                "It had won a conflict against %d memory, which stays set aside unless you bring it back.",
                "It had won conflicts against %d memories, which stay set aside unless you bring them back.",
                len(beaten),
            )
            messages.warning(request, offer % len(beaten))
            if len(beaten) == 1:
                return redirect("console:memory", beaten[0].id)
            return redirect(reverse("console:memories", query={"status": Status.SUPERSEDED}))
        return redirect("console:memories")
    content = reading.read_memory(request.actor, id).content
    consequence = _(
        "Agents lose it at once, and its versions are removed unless a hold keeps them. "
        "This cannot be undone."
    )
    return render_confirmation(
        request,
        _("Delete this memory?"),
        consequence,
        _("Delete this memory"),
        quote=content.text if content else "",
        can_block=True,
    )


@staff_page(Permission.SHARED_DELETE, POST)
def unblock(request: StaffRequest, id: UUID) -> HttpResponse:
    blocks.unblock(request.actor, id)
    messages.success(request, _("It is off the list. A new proposal of it is judged like any other."))
    return redirect("console:memories")
