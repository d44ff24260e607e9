"""Addresses of our own pages."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from workflows.compliance.reports.parts import Link


def absolute(route: str, *args: object) -> str:
    """Build a link from the configured address, never from a request's Host header."""
    return f"{settings.SITE_URL}{reverse(route, args=args)}"


def path_of(link: Link) -> str:
    return reverse(f"console:{link.page}", args=[link.target_id] if link.target_id else [])


def next_url(request: HttpRequest, otherwise: str) -> str:
    """Return the page of ours that the visitor was on their way to."""
    wanted = request.POST.get("next") or request.GET.get("next", "")
    return wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else otherwise


def sender(request: HttpRequest) -> str:
    """Return where to come back to after signing in: this page or, for a POST, the page that sent it."""
    page = urlsplit(request.headers.get("Referer", "") if request.method == "POST" else "")
    return page._replace(scheme="", netloc="").geturl() or request.get_full_path()
