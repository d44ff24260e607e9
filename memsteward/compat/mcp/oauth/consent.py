"""The authorisation endpoint: it sends the person through their organisation's front door, and asks."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods
from oauthlib.common import Request, add_params_to_uri
from oauthlib.oauth2.rfc6749 import errors

from governance.actors import SystemActor
from governance.auth import mcp_clients, mcp_tokens
from governance.errors import Conflict
from governance.models import AddressCheck, Tenant
from governance.policy.purposes import all_purposes
from governance.portal import codes as checks
from governance.portal import connecting
from governance.portal.connecting import Ask
from governance.tenancy import in_tenant
from memsteward.compat.mcp.oauth import grants
from memsteward.portal import codes, onward
from memsteward.portal.setting import dress
from memsteward.web import submissions
from memsteward.web.pages import FORM

_PARAMETERS = (
    *("client_id", "redirect_uri", "response_type", "scope", "state", "resource"),
    *("code_challenge", "code_challenge_method"),
)
_MAX_QUERY = 2500  # it has to fit into a cookie while the person signs in


@require_http_methods(FORM)
def authorize(request: HttpRequest) -> HttpResponseBase:
    query = grants.parameters(request.GET, _PARAMETERS)
    asked, fault = Request(f"{request.path}?{query}"), None
    try:
        grants.CODE.validate_authorization_request(asked)
    except errors.FatalClientError as fatal:
        return render(request, "portal/connect/refused.html", {"fault": fatal.description}, status=400)
    except errors.OAuth2Error as error:
        fault = error
    # Anyone can register any address, so not even an error is sent to one that no admin has allowed.
    candidates = connecting.organisations_open_to(asked.redirect_uri)
    if not candidates:
        return render(request, "portal/connect/refused.html", {"address": asked.redirect_uri}, status=403)
    if fault is None and len(query) > _MAX_QUERY:
        fault = errors.InvalidRequestError("The request is too long.")
    if fault:
        return _answer(asked, error=fault.error, error_description=fault.description)
    tenant = _organisation(candidates, request.GET.get("organisation", ""))
    if tenant is None:
        return render(request, "portal/connect/organisation.html", {"asked": asked.uri_query_params})
    dress(request, tenant).may_be_framed = False
    with in_tenant(tenant.id):
        return _ask_person(request, tenant, asked)


def _organisation(candidates: list[Tenant], typed: str) -> Tenant | None:
    """The person names theirs: a list would tell anyone who else is on this server."""
    wanted = typed.strip().casefold()
    by_slug = [each for each in candidates if each.slug.casefold() == wanted]
    named = by_slug or [each for each in candidates if wanted in {"", each.name.casefold()}]
    return named[0] if len(named) == 1 else None


def _ask_person(request: HttpRequest, tenant: Tenant, asked: Request) -> HttpResponseBase:
    check, here = codes.check_of(request), f"{asked.uri}&organisation={tenant.slug}"
    if "decline" in request.POST:
        return _declined(asked, check)
    if check is None or not check.confirmed or "switch" in request.POST:
        submissions.note_turned_away(request)
        response = onward.keep(redirect("privacy:door", tenant.slug), tenant, here)
        response.delete_cookie(codes.COOKIE)
        return response
    scopes = [each for each in connecting.SCOPES if each in asked.scopes] or connecting.SCOPES
    ask = Ask(asked.client, asked.redirect_uri, scopes, asked.code_challenge)
    if request.method == "POST":
        try:
            system = SystemActor(tenant_id=tenant.id)
            code = connecting.agree(system, check, ask, request.POST.get("offer", ""))
        except Conflict as conflict:
            messages.warning(request, conflict.message)
        else:
            submissions.note_effect(request)
            response = _answer(asked, code=code)
            response.delete_cookie(codes.COOKIE)
            return response
    return onward.drop(_page(request, check, ask), tenant)


def _page(request: HttpRequest, check: AddressCheck, ask: Ask) -> HttpResponse:
    context = {
        "ask": ask,
        "destination": mcp_clients.destination(ask.redirect_uri),
        "address": check.address,
        "offers": connecting.offers(check, ask),
        "purposes": all_purposes(),
        "days": mcp_tokens.LIFETIME.days,
    }
    response = render(request, "portal/connect/consent.html", context)
    # Browsers apply this to each redirect after a form, and the client's own page may lead on anywhere.
    vars(response)["_csp_replace"] = {"form-action": None}
    return response


def _declined(asked: Request, check: AddressCheck | None) -> HttpResponse:
    if check:
        checks.end(check)
    response = _answer(asked, error="access_denied")
    response.delete_cookie(codes.COOKIE)
    return response


def _answer(asked: Request, **answer: str) -> HttpResponse:
    parameters = answer | {"state": asked.state, "iss": settings.SITE_URL}
    given = [(name, value) for name, value in parameters.items() if value]
    return HttpResponseRedirect(add_params_to_uri(asked.redirect_uri, given))
