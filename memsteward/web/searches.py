"""Keeps a search through filters, paging, reloading and Back, without putting its words in a URL.

The words are content, and URLs end up in histories and in proxies' logs. So the search box posts them, and
the URL gets them encrypted, under a key that ends with the session or the visit.
"""

import hmac
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from django.utils.translation import gettext as _

from governance.vault.cipher import Cipher, Unreadable

PARAMETER = "search"
MAX_LENGTH = 500  # encrypted, this many characters of any script fit in the URL


def is_sent(request: HttpRequest) -> bool:
    return "searching" in request.POST


def words(request: HttpRequest) -> str:
    """Return what is being searched for."""
    if "query" in request.POST:
        return request.POST["query"].replace("\0", "").strip()[:MAX_LENGTH]
    return _decrypted(request) or ""


def address(request: HttpRequest) -> str:
    """Return the URL of the first page of this search, with the filters that are set."""
    query = request.GET.copy()
    for name in ("cursor", PARAMETER):
        query.pop(name, None)
    if sought := words(request):
        query[PARAMETER] = urlsafe_base64_encode(_cipher(request).encrypt(sought.encode(), b"search"))
    return f"{request.path}?{query.urlencode()}" if query else request.path


def detour(request: HttpRequest) -> HttpResponse | None:
    """Redirect a search that has just been sent to its URL, and one that has ended to the list."""
    if is_sent(request) and "HX-Request" not in request.headers:
        return redirect(address(request))
    if request.method == "GET" and PARAMETER in request.GET and _decrypted(request) is None:
        messages.warning(request, _("A search lasts only while you stay signed in. This list is without it."))
        return redirect(address(request))
    return None


def _decrypted(request: HttpRequest) -> str | None:
    try:
        sealed = urlsafe_base64_decode(request.GET.get(PARAMETER, ""))
        return _cipher(request).decrypt(sealed, b"search").decode()
    except (Unreadable, ValueError):
        return None


def _cipher(request: HttpRequest) -> Cipher:
    cookie = request.COOKIES.get(settings.PORTAL_COOKIE_NAME) or request.COOKIES[settings.SESSION_COOKIE_NAME]
    secret = hmac.digest(settings.SECRET_KEY.encode(), f"search:{cookie}".encode(), "sha256")
    return Cipher(UUID(int=0), secret)
