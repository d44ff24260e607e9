"""The review queue, with the chosen proposal beside it."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import reviews
from governance.agents.registry import all_agents
from governance.errors import Conflict, NotFound
from governance.models import Review
from governance.people.context import load_context
from governance.people.teams import all_teams, teams_of
from governance.permissions import Permission
from governance.tenants import tenant_by_id
from governance.vocabulary import Scope, Source
from memories.access import availability, uses
from memories.access.browsing import reachable_ids
from memories.access.loaders import may_read
from memories.access.reach import reach_of
from memories.conflicts import finding
from memories.models import Version
from memories.review import approval
from memories.versions import authority, provenance
from memories.versions.provenance import Origin
from memories.vocabulary import Outcome, State, Status
from memories.writing import writes
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import Listing, listing
from memsteward.console.core.names import Names
from memsteward.console.review import actions
from memsteward.templatetags.pages import revealed
from memsteward.web.filters import ReviewFilter
from memsteward.web.forms import Form, MemoryText, options, render_form
from memsteward.web.pages import FORM, POST
from workflows.state.runs import approvals


class DigestForm(Form):
    digest = forms.CharField(widget=forms.HiddenInput)


class RejectionForm(DigestForm):
    reason = forms.CharField(
        label=gettext_lazy("Why are you rejecting it?"),
        max_length=reviews.MAX_REASON,
        widget=forms.Textarea(attrs={"rows": 2, "autofocus": True}),
    )


class ResubmissionForm(DigestForm):
    text = MemoryText(
        label=gettext_lazy("Your wording"),
        help_text=gettext_lazy("Once you edit it, someone else has to approve it."),
    )


@staff_page(Permission.REVIEWS_DECIDE)
def queue(request: StaffRequest, id: UUID | None = None) -> HttpResponse:
    return render(request, "console/review/reviews.html", _context(request, id))


@staff_page(Permission.REVIEWS_DECIDE, POST)
def approve(request: StaffRequest, id: UUID) -> HttpResponse:
    form = DigestForm(request)
    try:
        review = reviews.approve_review(
            request.actor, id, form.cleaned_data["digest"] if form.is_valid() else ""
        )
    except Conflict as conflict:
        messages.error(request, conflict.message)
        return _back(request, "console:review", id)
    if review.status == Review.Status.OPEN:
        messages.success(request, _("Your approval is noted. It needs a second one before agents use it."))
    elif review.kind == approvals.KIND:
        messages.success(request, _("Approved. The agent may do exactly this, once."))
    else:
        memory = approval.memories_of([review])[review.id]
        level = messages.WARNING if availability.obstacle(memory) else messages.SUCCESS
        messages.add_message(request, level, f"{_('Approved.')} {availability.describe(memory)}")
    return _onward(request, review)


@staff_page(Permission.REVIEWS_DECIDE, FORM)
def reject(request: StaffRequest, id: UUID) -> HttpResponse:
    form = RejectionForm(request, initial={"digest": reviews.access_review(request.actor, id).digest})
    if form.is_valid():
        with form.showing_refusals():
            review = reviews.reject_review(request.actor, id, **form.cleaned_data)
            messages.success(request, _rejected(review))
            return _onward(request, review)
    context = _context(request, id)
    form.send_next("digest", context["review"].digest)
    return render_form(request, "console/review/reviews.html", form, verb=_("Reject"), **context)


def _rejected(review: Review) -> str:
    if review.kind == approvals.KIND:
        return _("Rejected. The agent is told your reason.")
    if approval.memories_of([review])[review.id].status == Status.ACTIVE:
        return _("Rejected. The current version stays as it is, until it expires.")
    return _("Rejected. No agent will use it.")


@staff_page(Permission.REVIEWS_DECIDE, FORM)
def resubmit(request: StaffRequest, id: UUID) -> HttpResponse:
    context = _context(request, id)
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
                    return _back(request, "console:reviews")
                messages.success(request, _("Resubmitted. Someone else can now approve it."))
                return _back(request, "console:review", id)
    form.send_next("digest", context["review"].digest)
    return render_form(request, "console/review/reviews.html", form, verb=_("Resubmit"), **context)


def _listing(request: StaffRequest) -> Listing[Review]:
    decided = request.GET.get("status", "") not in {"", Review.Status.OPEN}
    return listing(
        request,
        reviews.visible_reviews(request.actor),
        ReviewFilter,
        "-created_at" if decided else "created_at",
        team=options(all_teams()),
        agent=options(all_agents()),
    )


def _context(request: StaffRequest, review_id: UUID | None) -> dict[str, Any]:
    found = _listing(request)
    rows = found.page.rows
    review = reviews.access_review(request.actor, review_id) if review_id else next(iter(rows), None)
    items = approval.items_of([*rows, review] if review else rows)
    items = {key: item for key, item in items.items() if may_read(request.actor, item.memory, item)}
    item = items.get(review.id) if review else None
    origins, tenant = provenance.origins(items.values()), load_context()
    origin = origins.get(item.id) if item else None
    names = Names(request.actor, [each.worked_for_id for each in (item, origin) if each])
    context: dict[str, Any] = {
        "listing": found,
        "rows": [(row, items.get(row.id), _byline(names, items.get(row.id))) for row in rows],
        "flagged": {
            key: approval.notes_on(tenant, each, origins.get(each.id))
            for key, each in items.items()
            if each.state == State.PENDING
        },
        "headlines": actions.headlines(request.actor, rows),
        "card": review and next(iter(actions.cards(request.actor, [review])), None),
        "review": review,
        "chosen": review_id is not None,
        "decided_by": review and review.decided_by_id and names.staff(review.decided_by_id),
    }
    return context | _proposal(request, review, item, origin, names) if review and item else context


def _byline(names: Names, item: Version | None) -> str:
    return (
        f"{names.owner(item.memory.scope, item.owner_id)} · {names.author(item.author_type, item.author_id)}"
        if item
        else ""
    )


def origin_in_words(origin: Origin, item: Version, names: Names) -> SafeString:
    """Tell an approver where a proposal's words came from, once staff have edited them."""
    author = names.actor(origin.author_type, origin.author_id)
    if origin.worked_for_id not in {None, origin.author_id} and item.memory.scope != Scope.GLOBAL:
        author = format_html(
            _("{author}, while working for {person}"),
            author=author,
            person=names.person(origin.worked_for_id),
        )
    words = format_html("{} · {}", author, Source(origin.source).label)
    return format_html("{} · {}", words, revealed(origin.source_ref)) if origin.source_ref else words


def _proposal(
    request: StaffRequest, review: Review, item: Version, origin: provenance.Origin | None, names: Names
) -> dict[str, Any]:
    memory = item.memory
    current = memory.shown if memory.status == Status.ACTIVE and memory.pending_id == item.id else None
    is_open = review.status == Review.Status.OPEN
    clashes = [each.other for each in finding.clashes(item) if not each.is_faint] if is_open else []
    openable = reachable_ids(request.actor, [each.id for each in clashes])
    recent = uses.counts([memory.id], since=timezone.now() - timedelta(days=30))
    own = reviews.is_own(request.actor, review)
    return {
        "item": item,
        "current": current,
        "recent_uses": recent[memory.id],
        "owner": names.owner(memory.scope, memory.owner_id),
        "audience": names.audience(memory.scope, memory.owner_id),
        "author": names.actor(item.author_type, item.author_id),
        "worked_for": names.person(item.worked_for_id)
        if item.worked_for_id not in {None, item.author_id} and memory.scope != Scope.GLOBAL
        else "",
        "words_from": origin and origin_in_words(origin, item, names),
        "untrusted": any(each.source in authority.UNTRUSTED for each in (item, origin) if each),
        "guessed": not item.is_verified or (origin and origin.source == Source.MODEL_INFERENCE),
        "outsider": memory.scope == Scope.TEAM
        and item.worked_for_id
        and memory.owner_id not in {team.id for team in teams_of(item.worked_for_id)},
        "origin": tenant_by_id(memory.origin_tenant_id) if memory.scope == Scope.GLOBAL else None,
        "purpose": names.purpose(memory.purpose),
        "reach": reach_of(memory, item),
        "notes": approval.notes_on(load_context(), item, origin) if is_open else [],
        "clashes": [each for each in clashes if each.id in openable],
        "needed": reviews.approvers_needed(review),
        "approved": reviews.has_approved(request.actor, review) and not reviews.has_enough_approvals(review),
        "own": own,
        "barred": own and not reviews.may_approve_own(request.actor),
    }


def _onward(request: StaffRequest, decided: Review) -> HttpResponse:
    later = (row for row in _listing(request).page.rows if row.created_at > decided.created_at)
    following = next(later, None)
    return _back(request, "console:review", following.id) if following else _back(request, "console:reviews")


def _back(request: StaffRequest, route: str, *args: object) -> HttpResponse:
    return redirect(reverse(route, args=args, query=request.GET))
