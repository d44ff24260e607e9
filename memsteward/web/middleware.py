import logging
import time
import zoneinfo
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from http import HTTPMethod
from urllib.parse import unquote

from django.core.signals import got_request_exception, request_finished
from django.db import DatabaseError, InterfaceError, OperationalError
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from governance import actors
from governance.vault import keys
from memsteward.web import errors, monitoring

logger = logging.getLogger("memsteward.requests")

_VAULT_SECONDS = 1
_answered: ContextVar[tuple[str, int, float] | None] = ContextVar("answered", default=None)


class Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)


class RequestLog(Middleware):
    """Logs the route's pattern. The path and the query string can hold a link's token or a person's id."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        actors.correlation_id.set(None)
        response = self.get_response(request)
        response.headers.setdefault("Cache-Control", "no-store")
        _answered.set((_route(request), response.status_code, time.perf_counter() - started))
        return response


@receiver(request_finished)
def _log_answer(**signal: object) -> None:
    """After the answer has gone, so that the caller does not wait for it."""
    if answered := _answered.get():
        _answered.set(None)
        route, status, elapsed = answered
        monitoring.LATENCY.labels(route, status).observe(elapsed)
        fields = {"route": route, "status": status, "ms": round(elapsed * 1000, 1)}
        logger.info("%s %d %.0fms", route, status, elapsed * 1000, extra={"fields": fields})


@receiver(got_request_exception)
def _log_failure(request: HttpRequest, **kwargs: object) -> None:
    logger.exception("%s failed", _route(request))


def _route(request: HttpRequest) -> str:
    match = request.resolver_match
    method = request.method if request.method in HTTPMethod.__members__ else "OTHER"
    return f"{method} /{match.route}" if match else f"{method} (no route)"


class ReadersZone(Middleware):
    """Shows times in the zone that the page's script has put in a cookie."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        name = unquote(request.COOKIES.get("memsteward_zone", ""))
        with timezone.override(name if name and name in _zones() else None):
            return self.get_response(request)


_zones = cache(zoneinfo.available_timezones)


class FailClosed(Middleware):
    """Without the database or the vault nothing can be checked or recorded, so nothing is answered."""

    _vault_seen_at = 0.0

    def process_view(self, request: HttpRequest, view: object, *arguments: object) -> HttpResponse | None:
        """Keys stay in memory for a while, which must not keep the site answering without its vault."""
        if view is not monitoring.alive and time.monotonic() - FailClosed._vault_seen_at > _VAULT_SECONDS:
            try:
                keys.ping()
            except DatabaseError as error:
                return self.process_exception(request, OperationalError(type(error).__name__))
            FailClosed._vault_seen_at = time.monotonic()
        return None

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, OperationalError | InterfaceError):
            return None
        logger.error("%s found storage unavailable", _route(request), exc_info=exception)
        return errors.unavailable(request, exception)
