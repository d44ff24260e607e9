from contextlib import suppress
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from governance.errors import Invalid
from governance.people.teams import all_teams
from governance.permissions import Permission
from memories.lifecycle import ageing
from memories.models import Memory
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import listing
from memsteward.console.core.names import Names
from memsteward.web.filters import UpkeepFilter
from memsteward.web.forms import options
from memsteward.web.pages import POST
from workflows.reviews import upkeep
from workflows.reviews.reviewers import Reviewers
from workflows.reviews.upkeep import Symptom


@staff_page(Permission.REVIEWS_DECIDE)
def upkeep_list(request: StaffRequest) -> HttpResponse:
    shows = {"": _("Any symptom"), **dict(Symptom.choices), "all": _("All in use")}
    show, staff = request.GET.get("show", ""), options(Reviewers().actors, "id")
    listed = listing(
        request,
        upkeep.to_look_at(request.actor, show if show in shows else ""),
        UpkeepFilter,
        "created_at",
        team=options(all_teams()),
        steward=[("me", _("Me")), *staff],
    )
    names = Names(request.actor)
    context = {
        "listing": listed,
        "rows": [
            (each, names.owner(each.memory.scope, each.memory.owner_id))
            for each in upkeep.findings(listed.page.rows)
        ],
        "shows": shows.items(),
        "show": show,
        "staff": staff,
        "unused_days": upkeep.UNUSED_AFTER.days,
        "stale_days": ageing.STALE_AFTER.days,
        "often": upkeep.OFTEN,
    }
    return render(request, "console/review/upkeep.html", context)


@staff_page(Permission.REVIEWS_DECIDE, POST)
def decide(request: StaffRequest) -> HttpResponse:
    seen = {}
    for value in request.POST.getlist("memory"):
        memory_id, _colon, version = value.partition(":")
        with suppress(ValueError):
            seen[UUID(memory_id)] = int(version)
    try:
        if not seen:
            raise Invalid("memory", _("Tick the memories first."))
        done, words = _carry_out(request, seen)
    except Invalid as fault:
        messages.error(request, fault.message)
    else:
        if done:
            messages.success(request, words % len(done))
        if left := len(seen) - len(done):
            changed = ngettext(
                "%d had changed, and was left as it is.", "%d had changed, and were left as they are.", left
            )
            messages.warning(request, changed % left)
    return redirect(reverse("console:upkeep", query=request.GET))


def _carry_out(request: StaffRequest, seen: dict[UUID, int]) -> tuple[list[Memory], str]:
    match request.POST.get("verb"):
        case "renew":
            done = upkeep.renew(request.actor, seen)
            return done, ngettext(
                "You confirmed that %d memory still holds.",
                "You confirmed that %d memories still hold.",
                len(done),
            )
        case "retire":
            done = upkeep.retire(request.actor, seen)
            return done, ngettext(
                "You retired %d memory. It is listed as superseded, and can be brought back.",
                "You retired %d memories. They are listed as superseded, and can be brought back.",
                len(done),
            )
    try:
        steward = UUID(request.POST.get("steward", ""))
    except ValueError:
        raise Invalid("steward", _("Choose who is to answer for them.")) from None
    done = upkeep.hand_over(request.actor, seen, steward)
    return done, ngettext("You handed over %d memory.", "You handed over %d memories.", len(done))
