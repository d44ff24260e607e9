"""The first page. Each role gets the part about its own work, and several roles get several."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import reviews
from governance.actors import StaffActor
from governance.grants import granting, trail
from governance.permissions import ANY_STAFF, Permission
from memories.access.loaders import may_read
from memories.review import approval
from memsteward.console.core.chart import Chart, Column, Series
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.sentences import sentences
from memsteward.console.dashboard.needs import needs_of
from memsteward.console.review import actions
from workflows.compliance.holds import placing
from workflows.compliance.requests import access, settings
from workflows.compliance.requests.timing import timing_of
from workflows.dashboard.first_steps import first_steps
from workflows.dashboard.overview import Overview, measure
from workflows.evidence.status import status_of
from workflows.reviews import queue, upkeep

_LISTED = 6
# Routine traffic would push every decision off the short list.
_ROUTINE = [
    Action.MEMORY_USED,
    Action.MEMORY_READ,
    Action.MEMORY_UNCHANGED,
    Action.MEMORY_PURGED,
    Action.MEMORY_SCREENED,
    *(each for each in Action if each.startswith(("session.", "run.", "context.", "trace."))),
    Action.APPROVAL_SHOWN,
    Action.TOOL_CHECKED,
    Action.TOOL_FINISHED,
    Action.TOOL_READ,
    Action.REPORT_READ,
    Action.SUBJECT_CREATED,
    Action.STAFF_SIGNED_IN,
    Action.AUDIT_SEARCHED,
    Action.FEED_READ,
    Action.SIGN_IN_LINK_CREATED,
    Action.PORTAL_LINK_CREATED,
]
_OF_PRIVACY = [
    Action.STAFF_LOOKED,
    *(
        each
        for each in Action
        if each.startswith(("request.", "hold.", "grant.", "consent.", "package.", "incident."))
    ),
]


@staff_page(ANY_STAFF)
def overview(request: StaffRequest) -> HttpResponse:
    actor, is_admin = request.actor, request.actor.can(Permission.SETUP_WRITE)
    figures = measure(actor) if is_admin else None
    context: dict[str, Any] = {"figures": figures, "needs": needs_of(request.frame, figures)}
    if figures:
        context["chart"] = _writes(figures)
        context["steps"] = None if request.frame.membership.tenant.is_installation else first_steps(actor)
    elif actor.can(Permission.REVIEWS_DECIDE):
        context["reviewing"] = _reviewing(actor)
    if actor.can(Permission.REQUESTS_READ):
        context["desk"] = _desk(actor) | {"figures": request.frame.desk}
    if actor.can(Permission.AUDIT_READ):
        latest = trail.latest(actor, without=_ROUTINE) if is_admin else trail.latest(actor, only=_OF_PRIVACY)
        context |= {"status": status_of(actor), "latest": sentences(actor, list(latest[:_LISTED]))}
    return render(request, "console/dashboard/overview.html", context)


@staff_page(Permission.SETUP_READ)
def all_settings(request: StaffRequest) -> HttpResponse:
    return render(request, "console/dashboard/settings.html")


def _writes(figures: Overview) -> Chart:
    series = [Series(_("Stored"), "good"), Series(_("Held"), "warn"), Series(_("Refused"), "bad")]
    return Chart(
        series,
        [
            Column(date_format(day.date, _("j M")), [day.stored, day.held, day.refused])
            for day in figures.writes
        ],
    )


def _reviewing(actor: StaffActor) -> dict[str, Any]:
    waiting = reviews.open_reviews(actor)
    longest = list(queue.one_of_each(waiting)[:_LISTED])
    items, headlines = approval.items_of(longest), actions.headlines(actor, longest)
    texts = {key: item.content.text for key, item in items.items() if may_read(actor, item.memory, item)}
    return {
        "decisions": queue.one_of_each(waiting).count(),
        "mine": queue.assigned_to(waiting, actor.id).count(),
        "overdue": queue.overdue(waiting).count(),
        "ailing": upkeep.to_look_at(actor).count(),
        "longest": [(each, texts.get(each.id), headlines.get(each.id)) for each in longest],
    }


def _desk(actor: StaffActor) -> dict[str, Any]:
    soonest, desk = list(access.due_next(actor)[:_LISTED]), settings.current()
    return {
        "soonest": [(each, timing_of(each, desk)) for each in soonest],
        "holds": placing.in_force(actor).count(),
        "grants": granting.live(granting.visible_grants(actor)).count(),
    }
