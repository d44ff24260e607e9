"""What a client calls by itself: registering (RFC 7591), getting tokens, and revoking them (RFC 7009)."""

from typing import Any

from allauth.core import ratelimit
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from oauthlib.common import Request
from oauthlib.oauth2.rfc6749 import errors

from governance.auth import mcp_clients, mcp_tokens
from governance.errors import Invalid
from memsteward.api.core.parsing import read_json
from memsteward.compat.mcp.oauth import grants
from memsteward.compat.mcp.oauth.metadata import AUTH_METHODS, GRANT_TYPES

_MAX_METADATA = 16_384
_CLIENT = "client_id", "client_secret"
# A refresh cannot change the scope, so that is not among them.
_TOKEN = *_CLIENT, "grant_type", "code", "code_verifier", "redirect_uri", "refresh_token", "resource"


@csrf_exempt
@require_POST
def register(request: HttpRequest) -> HttpResponse:
    if not ratelimit.consume(request, action="mcp_register"):
        response = _error(
            "temporarily_unavailable", "Too many clients have registered. Try again later.", 429
        )
        response["Retry-After"] = "60"
        return response
    try:
        name, redirect_uris, method = _metadata(read_json(request, _MAX_METADATA))
        made = mcp_clients.register(name, redirect_uris, wants_secret=method != "none")
    except Invalid as fault:
        code = "invalid_redirect_uri" if fault.field == "redirect_uris" else "invalid_client_metadata"
        return _error(code, f"{fault.field}: {fault.message}")
    registered = {
        "client_id": made.client.client_id,
        "client_id_issued_at": int(made.client.created_at.timestamp()),
        "client_name": made.client.name,
        "redirect_uris": made.client.redirect_uris,
        "token_endpoint_auth_method": method,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
    }
    secret = {"client_secret": made.secret, "client_secret_expires_at": 0} if made.secret else {}
    return JsonResponse(registered | secret, status=201)


@csrf_exempt
@require_POST
def token(request: HttpRequest) -> HttpResponse:
    asked = _for_oauthlib(request, *_TOKEN)
    is_refresh = asked.grant_type == "refresh_token"
    try:
        if asked.grant_type not in GRANT_TYPES:
            raise errors.UnsupportedGrantTypeError
        (grants.REFRESH if is_refresh else grants.CODE).validate_token_request(asked)
        issued = mcp_tokens.issue(asked.authorisation, asked.refresh_token if is_refresh else None)
        if issued is None:
            raise errors.InvalidGrantError
    except errors.OAuth2Error as fault:
        return _error(fault.error, fault.description, fault.status_code)
    return JsonResponse(
        {
            "token_type": "Bearer",
            "access_token": issued.access,
            "expires_in": issued.seconds,
            "refresh_token": issued.refresh,
            "scope": " ".join(issued.permissions),
        }
    )


@csrf_exempt
@require_POST
def revoke(request: HttpRequest) -> HttpResponse:
    asked = _for_oauthlib(request, *_CLIENT, "token")
    headers, body, status = grants.REVOCATION.create_revocation_response(
        asked.uri, body=asked.body, headers=asked.headers
    )
    return HttpResponse(body, status=status, headers=headers)


def _for_oauthlib(request: HttpRequest, *names: str) -> Request:
    headers = {"Authorization": request.headers.get("Authorization", "")}
    return Request(request.path, "POST", grants.parameters(request.POST, names), headers)


def _metadata(sent: Any) -> tuple[str, list[str], str]:
    """Whatever else a client says of itself is ignored, and no address in it is ever fetched."""
    if not isinstance(sent, dict):
        raise Invalid("body", "Send a JSON object.")
    name, uris = sent.get("client_name") or "", sent.get("redirect_uris")
    method = sent.get("token_endpoint_auth_method") or "client_secret_basic"
    if not isinstance(uris, list) or not all(isinstance(each, str) for each in uris):
        raise Invalid("redirect_uris", "Send a list of addresses.")
    if not isinstance(name, str):
        raise Invalid("client_name", "Send a string.")
    if method not in AUTH_METHODS:
        raise Invalid("token_endpoint_auth_method", f"Use one of: {', '.join(AUTH_METHODS)}.")
    return name, uris, method


def _error(code: str, description: str, status: int = 400) -> JsonResponse:
    described = {"error_description": description} if description else {}
    headers = {"WWW-Authenticate": 'Basic realm="clients"'} if status == 401 else None
    return JsonResponse({"error": code, **described}, status=status, headers=headers)
