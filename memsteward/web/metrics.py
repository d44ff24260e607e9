"""Figures for Prometheus. Their labels name routes, actions and tenants, never a person."""

import os
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Min
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from audit.models import PendingEvent
from governance.models import Job, Tenant
from governance.tenancy import in_tenant
from workflows.models.privacy import PrivacyRequest

LATENCY = Histogram("memsteward_request_seconds", "Time to answer a request", ["route", "status"])


class Backlog(Collector):
    """Read from the database at each scrape, so any web process gives the same answer."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        gauges = {
            name: GaugeMetricFamily(f"memsteward_{name}", meaning, labels=["tenant"])
            for name, meaning in {
                "job_age_seconds": "How long the oldest due job has waited for a worker",
                "failed_jobs": "Jobs that have used up their retries",
                "unsealed_events": "Audit events that are not yet in the signed log",
                "overdue_requests": "Open privacy requests past their deadline",
            }.items()
        }
        for tenant in Tenant.objects.all():
            with in_tenant(tenant.id):
                for name, value in _backlog().items():
                    gauges[name].add_metric([tenant.slug], value)
        yield from gauges.values()


def _backlog() -> dict[str, float]:
    now = timezone.now()
    oldest = Job.objects.filter(Job.UNFINISHED, due_at__lte=now).aggregate(since=Min("due_at"))["since"]
    return {
        "job_age_seconds": (now - oldest).total_seconds() if oldest else 0,
        "failed_jobs": Job.objects.filter(status=Job.Status.FAILED).count(),
        "unsealed_events": PendingEvent.objects.count(),
        "overdue_requests": PrivacyRequest.objects.filter(PrivacyRequest.OPEN, due_on__lt=now.date()).count(),
    }


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    registry = CollectorRegistry()
    registry.register(MultiProcessCollector(None) if "PROMETHEUS_MULTIPROC_DIR" in os.environ else REGISTRY)
    registry.register(Backlog())
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
