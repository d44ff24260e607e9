import logging
import time
import zoneinfo
from collections.abc import Callable
from functools import cache
from urllib.parse import unquote

from django.core.signals import got_request_exception
from django.db import InterfaceError, OperationalError
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from memsteward import errors

logger = logging.getLogger("memsteward.requests")


class Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)


class RequestLog(Middleware):
    """Logs the route's pattern. The path and the query string can hold a link's token or a person's id."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = self.get_response(request)
        response.headers.setdefault("Cache-Control", "no-store")
        elapsed = (time.perf_counter() - started) * 1000
        logger.info("%s %d %.0fms", _route(request), response.status_code, elapsed)
        return response


@receiver(got_request_exception)
def _log_failure(request: HttpRequest, **kwargs: object) -> None:
    logger.exception("%s failed", _route(request))


def _route(request: HttpRequest) -> str:
    match = request.resolver_match
    return f"{request.method} /{match.route}" if match else f"{request.method} (no route)"


class ReadersZone(Middleware):
    """Shows times in the zone that the page's script has put in a cookie."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        name = unquote(request.COOKIES.get("memsteward_zone", ""))
        with timezone.override(name if name and name in _zones() else None):
            return self.get_response(request)


_zones = cache(zoneinfo.available_timezones)


class FailClosed(Middleware):
    """Without the database or the vault nothing can be checked or recorded, so nothing is answered."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, OperationalError | InterfaceError):
            return None
        logger.error("%s found storage unavailable", _route(request), exc_info=exception)
        return errors.unavailable(request)
