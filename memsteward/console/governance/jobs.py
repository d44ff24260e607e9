from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from governance import jobs
from governance.errors import Conflict
from governance.models import Job
from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import listing
from memsteward.web.filters import JobFilter
from memsteward.web.pages import POST
from workflows.dashboard.failures import diagnose

_REQUEST = gettext_lazy("The request"), Permission.REQUESTS_READ, "request"
# By a job's kind: the page of its target.
_TARGETS: dict[str, tuple[StrOrPromise, Permission, str]] = {
    **dict.fromkeys(["erasure.erase", "erasure.notify", "requests.gather"], _REQUEST),
    "imports.run": (gettext_lazy("The import"), Permission.JOBS_READ, "import"),
    "connections.pass": (gettext_lazy("The scan or import"), Permission.SETUP_READ, "pass"),
    "people.refile": (gettext_lazy("The refiling"), Permission.SUBJECTS_LINK, "refiling"),
}
# Failing that, by its kind or the first word of it: the destination that it works for.
_DESTINATIONS = {
    "reviews": "reviews",
    "reviews.email_digest": "review_settings",
    "reviews.post_digest": "review_settings",
    "requests": "requests",
    "erasure": "requests",
    "connections": "connections",
    "imports": "imports",
    "webhooks": "webhooks",
    "keys": "agents",
    "portal": "portal",
    "audit": "events",
    "people": "people",
    "insights": "insights",
    "memories.compare": "conflicts",
    "memories.compare_narrower": "conflicts",
    **dict.fromkeys(
        ["memories.apply_policy", "memories.apply_findings", "memories.screen", "memories.extract"], "policy"
    ),
    **dict.fromkeys(["runs", "sessions", "threads"], "runs"),
}


@staff_page(Permission.JOBS_READ)
def job_list(request: StaffRequest, id: UUID | None = None) -> HttpResponse:
    listed = listing(request, jobs.visible_jobs(request.actor), JobFilter)
    shown = [jobs.access_job(request.actor, id)] if id else listed.page.rows
    unmended = jobs.failed_among(shown)
    context = {
        "listing": listed,
        "is_one": id is not None,
        "rows": [
            (job, jobs.KINDS[job.kind].label, diagnose(job), _belongs_to(request, job), job.id in unmended)
            for job in shown
        ],
        "stalled": jobs.is_stalled(),
    }
    return render(request, "console/governance/jobs.html", context)


@staff_page(Permission.JOBS_RETRY, POST)
def retry(request: StaffRequest, id: UUID) -> HttpResponse:
    try:
        job = jobs.retry_job(request.actor, id)
    except Conflict as conflict:
        messages.error(request, conflict.message)
        return redirect("console:jobs")
    messages.success(
        request, _("Queued to run now.") if job.id == id else _("This job is doing the same work just now.")
    )
    return redirect("console:job", job.id)


def _belongs_to(request: StaffRequest, job: Job) -> tuple[StrOrPromise, str] | None:
    if job.kind in _TARGETS and request.actor.can(_TARGETS[job.kind][1]):
        label, _needs, route = _TARGETS[job.kind]
        return label, reverse(f"console:{route}", args=[job.target_id])
    wanted = _DESTINATIONS.get(job.kind) or _DESTINATIONS.get(job.kind.partition(".")[0])
    return next(((each.label, each.url) for each in request.frame.destinations if each.route == wanted), None)
