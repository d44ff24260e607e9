from django.http import HttpResponse
from django.shortcuts import render

from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, staff_page
from workflows.health import checks
from workflows.health.findings import Level

_TONES = {Level.OK: "good", Level.UNKNOWN: "", Level.WARNING: "warn", Level.FAILING: "bad"}


@staff_page(Permission.SETUP_WRITE)
def health(request: StaffRequest) -> HttpResponse:
    context = {
        "rows": [(each, _TONES[each.level]) for each in checks.findings_for(request.actor)],
        "is_operator": checks.is_operator(request.actor),
    }
    return render(request, "console/governance/health.html", context)
