from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from governance import jobs
from governance.errors import Conflict
from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import listing
from memsteward.web.filters import JobFilter
from memsteward.web.pages import POST


@staff_page(Permission.JOBS_READ)
def job_list(request: StaffRequest) -> HttpResponse:
    listed = listing(request, jobs.visible_jobs(request.actor), JobFilter)
    return render(
        request,
        "console/governance/jobs.html",
        {"listing": listed, "kinds": jobs.KINDS, "stalled": jobs.is_stalled()},
    )


@staff_page(Permission.JOBS_RETRY, POST)
def retry(request: StaffRequest, id: UUID) -> HttpResponse:
    try:
        jobs.retry_job(request.actor, id)
        messages.success(request, _("Queued again."))
    except Conflict as conflict:
        messages.error(request, conflict.message)
    return redirect("console:jobs")
