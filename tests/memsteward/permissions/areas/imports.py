"""Imports."""

from tests.memsteward.permissions.table import ADMINS, PEOPLE, READERS, Row, form
from tests.world import ok

API = {
    "GET imports": Row(READERS),
    "POST imports": Row(ADMINS, 201, body={"subject": "alice", "text": "Likes jazz"}),
    "GET import": Row(READERS, target="waiting"),
    "PATCH import": Row(ADMINS, target="waiting", body={"zone": "Europe/Berlin"}),
    "POST try_import": Row(ADMINS, 202, "waiting"),
    "POST start_import": Row(ADMINS, 202, "waiting"),
    "POST cancel_import": Row(ADMINS, target="doomed"),
    "GET import_refusals": Row(READERS, target="waiting"),
    "GET export_import_refusals": Row(READERS, target="waiting"),
}

CONSOLE = {
    "GET imports": Row(READERS),
    **form("upload_import", ADMINS, {}, 400),
    **form("paste_import", ADMINS, {"subject": "alice", "text": "Likes jazz"}),
    "GET import": Row(READERS, target="waiting"),
    "POST choose_import": Row(
        ADMINS, 302, "waiting", body={"zone": "UTC", "column_subject": "subject", "column_text": "text"}
    ),
    **form("cancel_import", ADMINS, {}, target="doomed"),
    "GET export_import_refusals": Row(READERS, target="waiting"),
}

PORTAL = form("bring", PEOPLE, {"text": "Likes jazz"}, 200)


def scene(acme, settings):
    # Cancelling destroys a key, which no rollback brings back.
    names = "waiting", "doomed"
    return {name: ok(acme.admin.post("/imports", b"subject,text\nalice,Likes tea"))["id"] for name in names}
