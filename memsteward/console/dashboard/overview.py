from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import jobs, policy, reviews
from governance.agents import api_keys
from governance.agents.registry import agents_by_id
from governance.grants import trail
from governance.permissions import ANY_STAFF, Permission
from memories.review import findings
from memories.search import backfill
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.sentences import sentences
from memsteward.console.dashboard import chart
from workflows.compliance.incidents import opening
from workflows.dashboard.overview import measure
from workflows.evidence.status import status_of

# Routine traffic would push every decision off the short list.
_ROUTINE = [
    Action.MEMORY_USED,
    Action.MEMORY_READ,
    Action.MEMORY_UNCHANGED,
    Action.MEMORY_PURGED,
    Action.MEMORY_SCREENED,
    *(each for each in Action if each.startswith(("session.", "run.", "context."))),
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


@staff_page(ANY_STAFF)
def overview(request: StaffRequest) -> HttpResponse:
    actor = request.actor
    if not actor.can(Permission.AUDIT_READ):
        for key in api_keys.expiring_for(actor):
            notice = _("Your key that ends in %s expires soon. Rotate it under Your account.")
            messages.warning(request, notice % key.hint)
        return redirect("console:reviews")
    figures, agents = measure(actor), agents_by_id()
    context = {
        "figures": figures,
        "chart": chart.lay_out(figures.writes),
        "latest": sentences(actor, list(trail.latest(actor, without=_ROUTINE)[:6])),
        "agents": agents,
        "open_incidents": opening.open_incidents(actor),
        "failed_jobs": jobs.failed_jobs().count(),
        "status": status_of(actor),
        "expiring_keys": api_keys.expiring_for(actor),
        "stalled": jobs.is_stalled(),
        "unembedded": backfill.unembedded().exists(),
        "has_findings": actor.can(Permission.SETUP_READ)
        and findings.unapplied(policy.active().rules).exists(),
        "no_agents": not request.frame.membership.tenant.is_installation and not agents,
    }
    if actor.can(Permission.REVIEWS_DECIDE):
        context["oldest_review"] = reviews.open_reviews(actor).first()
    return render(request, "console/dashboard/overview.html", context)
