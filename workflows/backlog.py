"""The work that waits in a tenant, as gauges for Prometheus."""

from django.db.models import Min
from django.utils import timezone

from audit.models import PendingEvent
from governance import jobs
from governance.actors import SystemActor
from governance.models import Job
from workflows.compliance.requests import register


def backlog(actor: SystemActor) -> dict[str, float]:
    now = timezone.now()
    oldest = Job.objects.filter(Job.UNFINISHED, due_at__lte=now).aggregate(since=Min("due_at"))["since"]
    return {
        "job_age_seconds": (now - oldest).total_seconds() if oldest else 0,
        "failed_jobs": jobs.failed_jobs().count(),
        "unsealed_events": PendingEvent.objects.count(),
        "overdue_requests": register.figures(actor).overdue,
    }
