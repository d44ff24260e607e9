from django.urls import include, path, re_path
from django.views.generic import RedirectView

from memsteward.compat.mcp.view import Mcp
from memsteward.web import monitoring

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="console:overview"), name="home"),
    # As people type them, or a chat program cuts them.
    path("console", RedirectView.as_view(pattern_name="console:overview"), name="to_console"),
    path("portal", RedirectView.as_view(pattern_name="portal:memories"), name="to_portal"),
    re_path("^accounts/?$", RedirectView.as_view(pattern_name="console:account"), name="to_account"),
    path("healthz", monitoring.alive, name="alive"),
    path("metrics", monitoring.metrics, name="metrics"),
    path("readyz", monitoring.ready, name="ready"),
    path("api/v1/", include("memsteward.api.urls")),
    path("compat/mem0/", include("memsteward.compat.mem0.urls")),
    path("mcp", Mcp.as_view(), name="mcp"),
    path("", include("memsteward.compat.mcp.oauth.urls")),
    path("accounts/", include("memsteward.accounts.urls")),
    path("console/", include("memsteward.console.urls")),
    path("portal/", include("memsteward.portal.urls")),
    path("privacy/", include("memsteward.portal.front_door")),
]

handler400 = "memsteward.web.errors.bad_request"
handler404 = "memsteward.web.errors.not_found"
handler500 = "memsteward.web.errors.server_error"
