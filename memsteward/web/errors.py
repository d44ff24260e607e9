"""Failures as the reader needs them: a problem document (RFC 9457) under /api/, and a page elsewhere."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _

from governance.errors import Conflict, Forbidden, NotFound, Refusal
from memsteward.web import storage

PROBLEM_JSON = "application/problem+json"


def status_of(refusal: Refusal) -> int:
    statuses = {Forbidden: 403, NotFound: 404, Conflict: 409}
    return next((status for kind, status in statuses.items() if isinstance(refusal, kind)), 400)


def problem(status: int, code: str, detail: str, **more: Any) -> dict[str, Any]:
    title = HTTPStatus(status).phrase
    return {"type": "about:blank", "title": title, "status": status, "code": code, "detail": detail, **more}


def is_for_programs(request: HttpRequest) -> bool:
    return request.path.startswith(("/api/", "/compat/", "/mcp"))


def respond(request: HttpRequest, status: int, code: str, detail: str) -> HttpResponse:
    if is_for_programs(request):
        return JsonResponse(problem(status, code, detail), status=status, content_type=PROBLEM_JSON)
    titles = {403: _("You cannot do this"), 404: _("Page not found"), 503: _("Memsteward is unavailable")}
    home = (
        "portal:memories"
        if request.path.startswith(("/portal", "/privacy/", "/oauth/"))
        else "console:overview"
    )
    title = titles.get(status, _("That did not work"))
    if code == "sent_already":
        title = _("You have sent this already")
    elif code in {"page_outdated", "csrf"}:
        title = _("This page is out of date")
    context = {"title": title, "detail": detail, "home": reverse(home)}
    # Without the request, rendering needs neither the session nor the database.
    return HttpResponse(render_to_string("error.html", context), status=status)


def refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return respond(request, status_of(refusal), refusal.code, refusal.message)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        detail = _("A request can have up to %d bytes.") % settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        return respond(request, 413, "too_large", detail)
    if isinstance(exception, DisallowedHost):
        detail = _("Memsteward does not answer under this name. Its operator can set MEMSTEWARD_URL.")
        return respond(request, 400, "unknown_host", detail)
    return respond(request, 400, "bad_request", _("The request is malformed, or has too many fields."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/") and request.path.endswith("/"):
        return respond(request, 404, "not_found", _("Routes have no trailing slash."))
    return refused(request, NotFound())


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    detail = _(
        "Nothing was done. Someone has signed in with this browser since you opened the page, or cookies are "
        "blocked. Go back, reload the page and try again."
    )
    return respond(request, 403, "csrf", detail)


def server_error(request: HttpRequest) -> HttpResponse:
    return respond(request, 500, "server_error", _("Something went wrong on our side. It has been logged."))


def unavailable(request: HttpRequest, error: Exception | None = None) -> HttpResponse:
    if error:
        storage.note(error)
    if storage.is_full():
        detail = _("The server’s disk is full. Try again once its operator has freed some space.")
    else:
        detail = _("Storage cannot be reached. Try again in a moment.")
    if request.path == reverse("ready"):
        response = HttpResponse(f"{detail}\n", status=503, content_type="text/plain; charset=utf-8")
    else:
        response = respond(request, 503, "unavailable", detail)
    response["Retry-After"] = "5"
    return response
