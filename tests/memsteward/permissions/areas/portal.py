"""The portal's settings and its list. tests/memsteward/portal has the ways in that need no visit."""

from tests.memsteward.permissions.table import ADMINS, PEOPLE, READERS, Row, form
from tests.world import ok

API = {
    "GET portal_settings": Row(READERS),
    "PATCH portal_settings": Row(ADMINS, body={"accent": "#123456"}),
}
CONSOLE = {
    **form("portal", ADMINS, {"accent": "#123456"}),
    **form("translate_purpose", ADMINS, {"name_de": "Hilfe"}, target="purpose"),
}
PORTAL = {
    "POST several": Row(PEOPLE, 302),
    "POST undo_correction": Row(PEOPLE, 409, "memory number"),
}
OPEN = {
    **{f"privacy:{name}": 404 for name in ("door", "code", "enter", "logo")},
    "portal:follow": 404,
    "portal:follow_code": 404,
    "portal:follow_package": 405,
}
TESTED_ELSEWHERE = {"privacy:accent"}


def scene(acme, settings):
    ok(acme.admin.post("/purposes", {"slug": "only-ours"}))
    return {"memory": acme.agent.remember("Likes tea"), "number": 1, "purpose": "only-ours"}
