"""Deciding several proposals at once. The queue shortens long texts, so they are shown in full first."""

from collections import Counter
from contextlib import suppress
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from governance import reviews
from governance.errors import Refusal
from governance.models import Review
from governance.people.context import load_context
from governance.permissions import Permission
from memories.access import availability
from memories.review import approval
from memories.versions import provenance
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.names import Names
from memsteward.console.review import actions
from memsteward.console.review.panel import origin_in_words
from memsteward.web.pages import POST


@staff_page(Permission.REVIEWS_DECIDE, POST)
def decide(request: StaffRequest) -> HttpResponse:
    """Each ticked row carries the digest that its reviewer saw."""
    queue, digests = reverse("console:reviews", query=request.GET), _ticked(request)
    verb, reason = request.POST.get("verb"), request.POST.get("reason", "").replace("\0", "").strip()
    if not digests:
        messages.error(request, _("Tick the proposals that you want to decide."))
        return redirect(queue)
    if verb != "approve" and not (verb == "reject" and reason):
        return _confirmation(request, digests, needs_reason=verb == "reject")

    results = reviews.decide_many(request.actor, digests, approve=verb == "approve", reason=reason).values()
    settled = [each for each in results if isinstance(each, Review) and each.status != Review.Status.OPEN]
    if decided := len(settled):
        approved = ngettext("You approved %d proposal.", "You approved %d proposals.", decided)
        rejected = ngettext("You rejected %d proposal.", "You rejected %d proposals.", decided)
        messages.success(request, (approved if verb == "approve" else rejected) % decided)
    if waiting := sum(isinstance(each, Review) and each.status == Review.Status.OPEN for each in results):
        noted = ngettext(
            "Your approval of %d proposal is noted. It still waits for a second approver.",
            "Your approval of %d proposals is noted. They still wait for a second approver.",
            waiting,
        )
        messages.warning(request, noted % waiting)
    if verb == "approve":
        obstacles = Counter(map(availability.obstacle, approval.memories_of(settled).values()))
        for obstacle, count in obstacles.items():
            if obstacle:
                unused = _("%(count)d approved but not in use: %(why)s")
                messages.warning(request, unused % {"count": count, "why": obstacle})
    refused = [each.message for each in results if isinstance(each, Refusal)]
    for message in dict.fromkeys(refused):
        messages.error(
            request, _("%(count)d not decided: %(why)s") % {"count": refused.count(message), "why": message}
        )
    return redirect(queue)


def _ticked(request: StaffRequest) -> dict[UUID, str]:
    digests = {}
    for value in request.POST.getlist("review")[: reviews.MAX_AT_ONCE]:
        review_id, _colon, digest = value.partition(":")
        with suppress(ValueError):
            digests[UUID(review_id)] = digest
    return digests


def _confirmation(request: StaffRequest, digests: dict[UUID, str], *, needs_reason: bool) -> HttpResponse:
    unchanged = reviews.unchanged(request.actor, digests)
    items = approval.items_of(unchanged)
    origins, tenant = provenance.origins(items.values()), load_context()
    names = Names(request.actor, [each.worked_for_id for each in origins.values()])
    rows = [
        (
            review,
            item,
            names.owner(item.memory.scope, item.owner_id),
            item.id in origins and origin_in_words(origins[item.id], item, names),
            approval.notes_on(tenant, item, origins.get(item.id)),
            reviews.is_own(request.actor, review),
        )
        for review in unchanged
        if (item := items.get(review.id))
    ]
    cards = [card for card in actions.cards(request.actor, unchanged) if card.is_decidable]
    count = len(rows) + len(cards)
    context = {"rows": rows, "cards": cards, "count": count, "left_out": len(digests) - count}
    context["needs_reason"] = needs_reason
    return render(request, "console/review/bulk.html", context, status=400 if needs_reason else 200)
