"""Health checks, and figures for Prometheus. Labels name routes, actions and tenants, never a person."""

import os
from collections.abc import Iterator

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from governance.actors import SystemActor
from governance.tenancy import in_tenant
from governance.tenants import all_tenants
from governance.vault import keys
from memsteward.web import errors, storage
from workflows.backlog import backlog, vital_signs

LATENCY = Histogram("memsteward_request_seconds", "Time to answer a request", ["route", "status"])
_VITAL_SIGNS = {
    "worker_silence_seconds": "How long ago a worker last swept",
    "sealer_silence_seconds": "How long ago the audit log's sealer last ran",
    "backup_age_seconds": "The age of the newest backup that Memsteward made",
    "disk_free_bytes": "Room on the data folder's disk",
}


class Backlog(Collector):
    """Read from the database at each scrape, so any web process gives the same answer."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        gauges = {
            name: GaugeMetricFamily(f"memsteward_{name}", meaning, labels=["tenant"])
            for name, meaning in {
                "job_age_seconds": "How long the oldest due job has waited for a worker",
                "worker_stalled": "1 if the workers have fallen silent, or a job is over two minutes late",
                "failed_jobs": "Jobs that have used up their retries",
                "unsealed_events": "Audit events that are not yet in the signed log",
                "overdue_requests": "Open privacy requests past their deadline",
            }.items()
        }
        for tenant in all_tenants():
            with in_tenant(tenant.id):
                for name, value in backlog(SystemActor(tenant_id=tenant.id)).items():
                    gauges[name].add_metric([tenant.slug], value)
        yield from gauges.values()
        for name, value in vital_signs().items():
            yield GaugeMetricFamily(f"memsteward_{name}", _VITAL_SIGNS[name], value)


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


@require_safe
def alive(request: HttpRequest) -> HttpResponse:
    """Answer 200 whatever the databases do: starting this process again would not mend them."""
    return HttpResponse("alive\n", content_type="text/plain")


@require_safe
def ready(request: HttpRequest) -> HttpResponse:
    """Answer 200 if both databases do and the disk has room. If one does not, the middleware answers 503."""
    if storage.is_full():
        return errors.unavailable(request)
    all_tenants().exists()
    keys.ping()
    return HttpResponse("ready\n", content_type="text/plain")
