"""What a client that knows only the address of the MCP server finds out by itself."""

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from governance.portal.connecting import SCOPES
from memsteward.web.links import absolute

AUTH_METHODS = "none", "client_secret_post", "client_secret_basic"
GRANT_TYPES = "authorization_code", "refresh_token"


def challenge(*, had_token: bool) -> str:
    """Return the WWW-Authenticate header of a 401."""
    error = ', error="invalid_token"' if had_token else ""
    return f'Bearer resource_metadata="{absolute("oauth:resource")}", scope="{" ".join(SCOPES)}"{error}'


@require_safe
def resource(request: HttpRequest) -> JsonResponse:
    """RFC 9728."""
    return JsonResponse(
        {
            "resource": absolute("mcp"),
            "resource_name": "Memsteward",
            "authorization_servers": [settings.SITE_URL],
            "scopes_supported": SCOPES,
            "bearer_methods_supported": ["header"],
        }
    )


@require_safe
def server(request: HttpRequest) -> JsonResponse:
    """RFC 8414."""
    return JsonResponse(
        {
            "issuer": settings.SITE_URL,
            "authorization_endpoint": absolute("oauth:authorize"),
            "token_endpoint": absolute("oauth:token"),
            "registration_endpoint": absolute("oauth:register"),
            "revocation_endpoint": absolute("oauth:revoke"),
            "scopes_supported": SCOPES,
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": GRANT_TYPES,
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": AUTH_METHODS,
            "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
            "authorization_response_iss_parameter_supported": True,
        }
    )
