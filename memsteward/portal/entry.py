"""Opening and leaving the portal. A visit has its own cookie, so it never mixes with a staff session."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from governance import languages
from governance.actors import PersonActor
from governance.auth import portal_links
from governance.models import PortalLink, Subject, Tenant
from governance.tenancy import in_tenant
from memories.access.uses import traces_by_id
from memsteward.portal.setting import dress, dress_as_before, keep_language
from memsteward.web import submissions
from memsteward.web.pages import FORM, GET, POST, reloading, serve

COOKIE = settings.PORTAL_COOKIE_NAME

View = Callable[..., HttpResponseBase]


class PersonRequest(HttpRequest):
    actor: PersonActor
    tenant: Tenant
    person: Subject
    visit: PortalLink


def person_page(methods: Sequence[str] = GET) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @require_http_methods(methods)
        @wraps(view)
        def page(request: PersonRequest, **path: Any) -> HttpResponseBase:
            visit = portal_links.find_visit(request.COOKIES.get(COOKIE, ""))
            if visit is None:
                dress_as_before(request)
                return reloading(request, render(request, "portal/closed.html", status=403))
            request.actor, request.tenant, request.visit = (
                portal_links.person_actor(visit),
                visit.tenant,
                visit,
            )
            dress(request, visit.tenant, visit)

            def run() -> HttpResponseBase:
                request.person = visit.subject
                return view(request, **path)

            return serve(request, request.actor, view.__name__, run)

        return page

    return decorate


@require_http_methods(FORM)
def open_link(request: HttpRequest, token: str) -> HttpResponse:
    """Only the POST uses the link up, because mail scanners and chat previews open links too."""
    link = portal_links.find_link(token)
    if link is None:
        dress_as_before(request)
        return render(request, "portal/closed.html", {"spent": True}, status=410)
    dress(request, link.tenant, link)
    language = languages.spoken(request.GET.get("language")) or link.language
    with languages.speaking(language or languages.current()):
        if request.method != "POST":
            return render(request, "portal/link.html")
        if (visit := portal_links.redeem(link)) is None:
            return render(request, "portal/closed.html", {"spent": True}, status=410)
        response = _landing(request, link)
    if language:
        keep_language(response, language)
    return visiting(response, visit)


def visiting(response: HttpResponse, visit: str) -> HttpResponse:
    response.set_cookie(
        COOKIE,
        visit,
        path=reverse("portal:memories"),
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )
    return response


def _landing(request: HttpRequest, link: PortalLink) -> HttpResponse:
    if link.trace_id:
        with in_tenant(link.tenant_id):
            if traces_by_id(portal_links.person_actor(link), [link.trace_id]):
                return redirect("portal:trace", link.trace_id)
        messages.warning(request, _("We have no record of that answer. These are your memories."))
    return redirect("portal:memories")


@person_page(POST)
def leave(request: PersonRequest) -> HttpResponse:
    portal_links.end_visit(request.COOKIES[COOKIE])
    submissions.note_effect(request)
    response = render(request, "portal/closed.html", {"left": True})
    response.delete_cookie(COOKIE, path=reverse("portal:memories"))
    return response
