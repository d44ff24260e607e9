"""Where someone was going when they were sent to the front door, if that was not the portal."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from governance.models import Tenant
from governance.portal.codes import CODE_LIFETIME

_COOKIE = "memsteward_onward"


def keep(response: HttpResponse, tenant: Tenant, path: str) -> HttpResponse:
    response.set_signed_cookie(
        _COOKIE,
        path,
        tenant.slug,
        max_age=CODE_LIFETIME * 2,
        path=_door(tenant),
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )
    return response


def path_of(request: HttpRequest, tenant: Tenant) -> str | None:
    return request.get_signed_cookie(_COOKIE, None, tenant.slug, CODE_LIFETIME * 2)


def drop(response: HttpResponse, tenant: Tenant) -> HttpResponse:
    response.delete_cookie(_COOKIE, _door(tenant))
    return response


def _door(tenant: Tenant) -> str:
    return reverse("privacy:door", args=[tenant.slug])
