"""The review queue, with the chosen proposal or group beside it."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from governance import reviews
from governance.agents.registry import all_agents
from governance.models import Review
from governance.people.context import load_context
from governance.people.teams import all_teams
from governance.permissions import Permission
from memories.access.loaders import may_read
from memories.conflicts.groups import members, of_proposals, relating
from memories.conflicts.groups.members import Group, Support
from memories.language import embedding
from memories.models import Version
from memories.review import approval, rejections
from memories.versions import provenance
from memories.vocabulary import State
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import Listing, listing
from memsteward.console.core.names import Names
from memsteward.console.review import actions, panel
from memsteward.web import searches
from memsteward.web.filters import ReviewFilter
from memsteward.web.forms import options
from memsteward.web.pages import FORM
from workflows.reviews import discussion, settings
from workflows.reviews.queue import matching, one_of_each
from workflows.reviews.reviewers import Reviewers

TEMPLATE = "console/review/reviews.html"


@dataclass(frozen=True)
class Line:
    """One decision: a proposal, an action, or a whole group."""

    review: Review
    item: Version | None
    group: Group | None
    headline: actions.Headline | None
    byline: str
    support: Support | None
    is_flagged: bool
    is_overdue: bool
    assignee: str

    @property
    def route(self) -> str:
        return "console:review_group" if self.group else "console:review"

    @property
    def can_be_ticked(self) -> bool:
        return (
            self.headline.is_decidable
            if self.headline
            else bool(self.review.is_open and self.item and not self.group)
        )


@staff_page(Permission.REVIEWS_DECIDE, FORM)
def queue(request: StaffRequest, id: UUID | None = None) -> HttpResponse:
    return render(request, TEMPLATE, page_context(request, id, as_group=id is None))


def page_context(request: StaffRequest, review_id: UUID | None, *, as_group: bool = False) -> dict[str, Any]:
    actor, found, reviewers = request.actor, _listing(request), Reviewers()
    rows = found.page.rows
    review = reviews.access_review(actor, review_id) if review_id else next(iter(rows), None)
    loaded = [*rows, review] if review else rows
    groups = of_proposals.groups_of(actor, loaded)
    items = {
        key: item for key, item in approval.items_of(loaded).items() if may_read(actor, item.memory, item)
    }
    embedding.read_ahead(*(item.content.text for item in items.values() if item.state == State.PENDING))
    lines = _lines(request, rows, items, groups)
    context: dict[str, Any] = {
        "listing": found,
        "query": searches.words(request),
        "lines": lines,
        "tickable": sum(each.can_be_ticked for each in lines),
        "decisions": one_of_each(reviews.open_reviews(actor)).count(),
        "ungrouped": relating.uncompared_among(reviews.open_reviews(actor)).count(),
        "review": review,
        "chosen": review_id is not None,
    }
    if review is None:
        return context
    group = groups.get(review.group_id) if review.is_open and review.group_id else None
    discussed = [each.review for each in group.members if each.review] if group else [review]
    context |= {
        "current_line": next((each for each in rows if each in discussed), review).id,
        "due_at": min(each.created_at for each in discussed) + settings.current().target,
        "now": timezone.now(),
        "assignees": reviewers.over(review.owner_id),
        "comments": discussion.comments_on(discussed),
    }
    if group and as_group:
        return context | panel.of_group(request, group)
    item = items.get(review.id)
    origin = provenance.origins([item]).get(item.id) if item else None
    names = Names(actor, [each.worked_for_id for each in (item, origin) if each])
    context |= {
        "in_group": group,
        "card": next(iter(actions.cards(actor, [review])), None),
        "support": members.support_of([review])[review.id] if item and review.is_open else None,
        "decided_by": review.decided_by_id and names.staff(review.decided_by_id),
    }
    return context | panel.of_proposal(request, review, item, origin, names) if item else context


def _listing(request: StaffRequest) -> Listing[Review]:
    decided = request.GET.get("status", "") not in {"", Review.Status.OPEN}
    visible, query = reviews.visible_reviews(request.actor), searches.words(request)
    return listing(
        request,
        matching(request.actor, visible, query) if query else visible,
        ReviewFilter,
        "-created_at" if decided else "created_at",
        collapse=one_of_each,
        team=options(all_teams()),
        agent=options(all_agents()),
        assignee=[("me", _("Me")), ("none", _("No one")), *options(Reviewers().actors, "id")],
    )


def _lines(
    request: StaffRequest, rows: list[Review], items: dict[UUID, Version], groups: dict[UUID, Group]
) -> list[Line]:
    names, tenant, late = Names(request.actor), load_context(), timezone.now() - settings.current().target
    support = members.support_of([each for each in rows if each.is_open and each.id in items])
    headlines, origins = actions.headlines(request.actor, rows), provenance.origins(items.values())
    resembled = rejections.resembled_by(rows)

    def line(review: Review) -> Line:
        item, group = (
            items.get(review.id),
            groups.get(review.group_id) if review.is_open and review.group_id else None,
        )
        notes = item and item.state == State.PENDING and approval.notes_on(tenant, item, origins.get(item.id))
        return Line(
            review,
            item,
            group,
            headlines.get(review.id),
            byline=panel.byline(names, item) if item else "",
            support=group.support if group else support.get(review.id),
            is_flagged=bool(notes) or review.id in resembled,
            is_overdue=review.is_open and review.created_at < late,
            assignee=names.author("staff", review.assignee_id) if review.assignee_id else "",
        )

    return [line(each) for each in rows]


def onward(request: StaffRequest, decided: Review) -> HttpResponse:
    later = (row for row in _listing(request).page.rows if row.created_at > decided.created_at)
    if following := next(later, None):
        return back(request, "console:review_group" if following.group_id else "console:review", following.id)
    return back(request, "console:reviews")


def back(request: StaffRequest, route: str, *args: object) -> HttpResponse:
    return redirect(reverse(route, args=args, query=request.GET))
