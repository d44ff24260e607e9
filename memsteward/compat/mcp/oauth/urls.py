from django.urls import path

from memsteward.compat.mcp.oauth import consent, endpoints, metadata

app_name = "oauth"

urlpatterns = [
    path(".well-known/oauth-protected-resource/mcp", metadata.resource, name="resource"),
    path(".well-known/oauth-authorization-server", metadata.server, name="server"),
    path("oauth/authorize", consent.authorize, name="authorize"),
    path("mcp/oauth/register", endpoints.register, name="register"),
    path("mcp/oauth/token", endpoints.token, name="token"),
    path("mcp/oauth/revoke", endpoints.revoke, name="revoke"),
]
