"""The work that waits in a tenant, and the state of the installation, as gauges for Prometheus."""

import math

from django.conf import settings
from django.db.models import Min
from django.utils import timezone

from audit.models import PendingEvent
from governance import disk, heartbeats, jobs
from governance.actors import SystemActor
from governance.models import Job
from workflows.compliance.requests import register
from workflows.health import backups, checks


def backlog(actor: SystemActor) -> dict[str, float]:
    now = timezone.now()
    oldest = Job.objects.filter(Job.UNFINISHED, due_at__lte=now).aggregate(since=Min("due_at"))["since"]
    return {
        "job_age_seconds": (now - oldest).total_seconds() if oldest else 0,
        "worker_stalled": checks.is_worker_stalled(),
        "failed_jobs": jobs.failed_jobs().count(),
        "unsealed_events": PendingEvent.objects.count(),
        "overdue_requests": register.figures(actor).overdue,
    }


def vital_signs() -> dict[str, float]:
    """What has never happened is infinitely old, so that one alert covers that too."""
    worker, sealer = heartbeats.last(heartbeats.Part.WORKER), heartbeats.last(heartbeats.Part.SEALER)
    times = {
        "worker_silence_seconds": worker.seen_at if worker else None,
        "sealer_silence_seconds": sealer.seen_at if sealer else None,
        "backup_age_seconds": backups.last_taken_at(),
    }
    signs = {name: (timezone.now() - at).total_seconds() if at else math.inf for name, at in times.items()}
    if settings.LOCAL_STORAGE:
        signs["disk_free_bytes"] = disk.room(settings.LOCAL_STORAGE).free
    return signs
