from urllib.parse import urlsplit

from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme


def next_url(request: HttpRequest, otherwise: str) -> str:
    """Return the page of ours that the visitor was on their way to."""
    wanted = request.POST.get("next") or request.GET.get("next", "")
    return wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else otherwise


def sender(request: HttpRequest) -> str:
    """Return where to come back to after signing in: this page or, for a POST, the page that sent it."""
    page = urlsplit(request.headers.get("Referer", "") if request.method == "POST" else "")
    return page._replace(scheme="", netloc="").geturl() or request.get_full_path()
