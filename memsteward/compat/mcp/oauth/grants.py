"""oauthlib's two grants, over our rows. It checks each request, and `mcp_tokens` spends and issues."""

import base64
import re
from collections.abc import Collection
from typing import Any
from urllib.parse import unquote_plus, urlencode

from django.http import QueryDict
from oauthlib.common import Request
from oauthlib.oauth2 import AuthorizationCodeGrant, RefreshTokenGrant, RequestValidator, RevocationEndpoint
from oauthlib.oauth2.rfc6749 import errors

from governance.auth import mcp_clients, mcp_tokens
from governance.models import McpClient
from memsteward.web.links import absolute

_CHALLENGE = re.compile(r"[A-Za-z0-9_-]{43}")
_VERIFIER = re.compile(r"[A-Za-z0-9._~-]{43,128}")


def parameters(sent: QueryDict, names: Collection[str]) -> str:
    """Keep only these. oauthlib makes each parameter an attribute, also one such as `client` or `scopes`."""
    return urlencode([(name, value) for name in names for value in sent.getlist(name) if value])


class Validator(RequestValidator):
    def validate_client_id(self, client_id: str, request: Request) -> bool:
        request.client = mcp_clients.find(client_id)
        return request.client is not None

    def validate_redirect_uri(self, client_id: str, redirect_uri: str, request: Request) -> bool:
        return mcp_clients.has_registered(request.client, redirect_uri)

    def get_default_redirect_uri(self, client_id: str, request: Request) -> str | None:
        only, *others = request.client.redirect_uris
        return None if others else str(only)

    def validate_response_type(self, client_id: str, response_type: str, *more: Any) -> bool:
        return response_type == "code"

    def get_default_scopes(self, client_id: str, request: Request) -> list[str]:
        return []

    def validate_scopes(self, *any_scopes: Any) -> bool:
        """Clients add scopes of their own, such as `offline_access`. A token's reply says what it got."""
        return True

    def is_pkce_required(self, client_id: str, request: Request) -> bool:
        return True

    def authenticate_client(self, request: Request) -> bool:
        client_id, secret = _basic(request) or (request.client_id, request.client_secret)
        request.client = mcp_clients.authenticated(client_id, secret)
        return request.client is not None and request.client_id in {None, request.client.client_id}

    def validate_grant_type(self, *either_grant: Any) -> bool:
        return True

    def validate_code(self, client_id: str, code: str, client: McpClient, request: Request) -> bool:
        request.authorisation = mcp_tokens.with_code(client, code)
        return request.authorisation is not None and bool(_VERIFIER.fullmatch(request.code_verifier or ""))

    def get_code_challenge(self, code: str, request: Request) -> str:
        return str(request.authorisation.code_challenge)

    def get_code_challenge_method(self, code: str, request: Request) -> str:
        return "S256"

    def confirm_redirect_uri(
        self, client_id: str, code: str, redirect_uri: str, client: McpClient, request: Request
    ) -> bool:
        return bool(redirect_uri == request.authorisation.redirect_uri)

    def validate_refresh_token(self, refresh_token: str, client: McpClient, request: Request) -> bool:
        request.authorisation = mcp_tokens.with_refresh_token(client, refresh_token)
        return request.authorisation is not None

    def get_original_scopes(self, refresh_token: str, request: Request) -> list[str]:
        return list(request.authorisation.permissions)

    def revoke_token(self, token: str, token_type_hint: str | None, request: Request) -> None:
        mcp_tokens.revoke(request.client, token)


def _basic(request: Request) -> tuple[str, str] | None:
    scheme, _space, encoded = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return None
    try:
        client_id, _colon, secret = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        raise errors.InvalidClientError from None
    return unquote_plus(client_id), unquote_plus(secret)


def _check_challenge(request: Request) -> dict[str, str]:
    if request.code_challenge_method != "S256" or not _CHALLENGE.fullmatch(request.code_challenge):
        raise errors.InvalidRequestError("Send a code challenge of the method S256.", request=request)
    return {}


def _check_resource(request: Request) -> dict[str, str]:
    """RFC 8707. There is one resource, so a client of a version that names none gets a token for it too."""
    sent = [*request.uri_query_params, *(request.decoded_body or [])]
    if {value.removesuffix("/") for name, value in sent if name == "resource"} - {absolute("mcp")}:
        description = f"Tokens are only for {absolute('mcp')}."
        raise errors.CustomOAuth2Error("invalid_target", description, request=request)
    return {}


CODE = AuthorizationCodeGrant(
    Validator(), post_auth=[_check_challenge, _check_resource], post_token=[_check_resource]
)
REFRESH = RefreshTokenGrant(Validator(), post_token=[_check_resource])
REVOCATION = RevocationEndpoint(Validator())
