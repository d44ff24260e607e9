"""What surrounds every page for a person: their language, the organisation's look, and perhaps a frame."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from django.conf import settings as site
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils.translation.trans_real import parse_accept_lang_header

from governance import languages, tenants
from governance.models import PortalLink, PortalSettings, Tenant
from governance.portal import settings
from governance.tenancy import in_tenant
from memsteward.web.middleware import Middleware

LANGUAGE_COOKIE = "memsteward_language"
_TENANT_COOKIE = "memsteward_tenant"  # so that a visit which has ended still shows whose portal this is
_FRAMED_COOKIE = "memsteward_framed"
_PATHS = "/portal", "/privacy/", "/oauth/"
_YEAR = 365 * 24 * 60 * 60


@dataclass
class Look:
    tenant: Tenant
    settings: PortalSettings
    return_url: str | None = None
    may_be_framed: bool = True

    @cached_property
    def logo_url(self) -> str:
        digest = sha256(self.settings.logo.encode()).hexdigest()[:12]
        return f"{reverse('privacy:logo', args=[self.tenant.slug])}?{digest}" if self.settings.logo else ""

    @property
    def way_back(self) -> str:
        """An origin that has been taken off the list is not returned to, even by a visit under way."""
        is_listed = self.return_url and settings.may_return_to(self.settings, self.return_url)
        return self.return_url if self.return_url and is_listed else self.settings.home_url


def dress(request: HttpRequest, tenant: Tenant, visit: PortalLink | None = None) -> Look:
    with in_tenant(tenant.id):
        look = vars(request)["look"] = Look(tenant, settings.current(), visit.return_url if visit else None)
    return look


def dress_as_before(request: HttpRequest) -> Look | None:
    tenant = tenants.with_slug(request.COOKIES.get(_TENANT_COOKIE, ""))
    return dress(request, tenant) if tenant else None


def keep_language(response: HttpResponseBase, language: str) -> None:
    _set(response, LANGUAGE_COOKIE, language)


class Setting(Middleware):
    """Stands outside everything that sets a cookie, and inside the content security policy."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not request.path.startswith(_PATHS):
            return self.get_response(request)
        chosen = languages.spoken(request.GET.get("language"))
        vars(request)["languages"] = languages.Language.choices
        # A consent records the language of the page that it was given on, though another tab has switched.
        shown = languages.spoken(request.GET.get("shown"))
        with languages.speaking(chosen or shown or _usual_language(request)):
            response = self.get_response(request)
        if response.has_header("Cache-Control") and "public" in response["Cache-Control"]:
            return response
        if chosen:
            keep_language(response, chosen)
        look: Look | None = vars(request).get("look")
        if look and request.COOKIES.get(_TENANT_COOKIE) != look.tenant.slug:
            _set(response, _TENANT_COOKIE, look.tenant.slug)
        if look is None and request.headers.get("Sec-Fetch-Dest") == "iframe" and response.status_code < 500:
            look = dress_as_before(request)
        if look and look.may_be_framed and look.settings.frame_origins:
            del response["X-Frame-Options"]
            vars(response)["_csp_replace"] = {"frame-ancestors": look.settings.frame_origins}
        if _is_framed_elsewhere(request):
            _partition_cookies(request, response)
        return response


def _usual_language(request: HttpRequest) -> str:
    accepted = (
        tag for tag, weight in parse_accept_lang_header(request.headers.get("Accept-Language", "")) if weight
    )
    offered = map(languages.spoken, [request.COOKIES.get(LANGUAGE_COOKIE), *accepted])
    return next(filter(None, offered), "")


def _set(response: HttpResponseBase, name: str, value: str) -> None:
    response.set_cookie(name, value, _YEAR, httponly=True, samesite="Lax", secure=site.SESSION_COOKIE_SECURE)


def _is_framed_elsewhere(request: HttpRequest) -> bool:
    arrives = [request.headers.get(f"Sec-Fetch-{name}") for name in ("Dest", "Site")] == [
        "iframe",
        "cross-site",
    ]
    return arrives or _FRAMED_COOKIE in request.COOKIES


def _partition_cookies(request: HttpRequest, response: HttpResponse) -> None:
    """A browser that blocks third-party cookies still keeps these, for this one host's frames (CHIPS)."""
    if _FRAMED_COOKIE not in request.COOKIES:
        response.set_cookie(_FRAMED_COOKIE, "yes", _YEAR, httponly=True)
    for cookie in response.cookies.values():
        # Python knows the attribute only from 3.14.
        cookie.update({"secure": "true", "samesite": "None; Partitioned"})
