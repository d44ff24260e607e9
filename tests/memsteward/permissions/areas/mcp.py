"""Who may connect over MCP, and teams' groups. tests/memsteward/compat/ has OAuth's own routes."""

from memsteward.compat.mcp.oauth.urls import urlpatterns
from tests.memsteward.compat.connecting import App, open_up
from tests.memsteward.permissions.table import ADMINS, PEOPLE, READERS, Row, form
from tests.world import ok

API = {
    "GET mcp_access": Row(READERS, target="agent"),
    "PATCH mcp_access": Row(ADMINS, target="agent", body={"clients": ["localhost"]}),
    "GET authorisations": Row(READERS),
    "DELETE authorisation": Row(ADMINS, 204, "authorisation"),
}
CONSOLE = {
    "GET mcp": Row(READERS),
    "GET persons_mcp": Row(READERS, target="person"),
    **form("edit_mcp", ADMINS, {"clients": "localhost"}, target="agent"),
    "POST end_authorisation": Row(ADMINS, 302, "authorisation"),
    **form("team_groups", ADMINS, {"groups": "money"}, target="team"),
}
PORTAL = {"POST disconnect": Row(PEOPLE, 302, "authorisation")}
TESTED_ELSEWHERE = {f"oauth:{route.name}" for route in urlpatterns}


def scene(acme, settings):
    ok(acme.admin.post("/agents", {"slug": "only-ours"}))
    ok(acme.admin.post("/teams", {"slug": "only-ours"}))
    open_up(acme)
    App().connect(acme)
    (row,) = acme.admin.results("/authorisations")
    return {
        "agent": "only-ours",
        "team": "only-ours",
        "authorisation": row["id"],
        "person": row["subject_id"],
    }
