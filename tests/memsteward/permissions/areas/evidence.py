"""The sealed log, its exports, and webhooks."""

import socket

from tests.memsteward.permissions.table import ADMINS, OFFICERS, READERS, Row, form
from tests.world import ok, turned_back
from workflows.evidence import sealing

# Ours, and never listening: a test message is refused at once.
DEAF = socket.socket()
DEAF.bind(("127.0.0.1", 0))
WEBHOOK = {"name": "Absent", "url": f"http://127.0.0.1:{DEAF.getsockname()[1]}", "topics": ["reviews"]}

API = {
    "GET event_proof": Row(READERS, target="event"),
    "GET audit_key": Row(READERS),
    "GET checkpoint": Row(READERS),
    "GET consistency": Row(READERS, query="old_size=1"),
    "GET audit_export": Row(READERS),
    "GET audit_feed": Row(READERS),
    "GET evidence_pack": Row(READERS, query="subject=alice"),
    "GET log_status": Row(READERS),
    "GET verifications": Row(READERS),
    "POST verifications": Row(READERS, 202),
    "GET verification": Row(READERS, target="verification"),
    "POST acknowledge_loss": Row(ADMINS | OFFICERS, 204, "log"),
    "GET webhooks": Row(READERS),
    "POST webhooks": Row(ADMINS, 201, body=WEBHOOK),
    "GET webhook": Row(READERS, target="webhook"),
    "PATCH webhook": Row(ADMINS, target="webhook", body={"name": "New"}),
    "DELETE webhook": Row(ADMINS, 204, "webhook"),
    "POST webhook_secret": Row(ADMINS, target="webhook"),
    "POST test_webhook": Row(ADMINS, target="webhook"),
    "GET deliveries": Row(READERS, target="webhook"),
    "POST resend": Row(ADMINS, 202, "webhook"),
}

CONSOLE = {
    "GET integrity": Row(READERS),
    "POST verify_log": Row(READERS, 302),
    **form("acknowledge_loss", ADMINS | OFFICERS, {}, target="log"),
    "GET audit_key": Row(READERS),
    "GET checkpoint": Row(READERS),
    "GET event_proof": Row(READERS, target="event"),
    "GET audit_export": Row(READERS, target="format", shown={"foreign_admin"}),
    "GET evidence_pack": Row(READERS, target="matter person"),
    "GET webhooks": Row(READERS),
    **form("new_webhook", ADMINS, WEBHOOK, 200),
    "GET webhook": Row(READERS, target="webhook"),
    **form("edit_webhook", ADMINS, WEBHOOK, target="webhook"),
    "POST switch_webhook": Row(ADMINS, 302, "webhook"),
    **form("webhook_secret", ADMINS, {}, 200, "webhook"),
    **form("remove_webhook", ADMINS, {}, target="webhook"),
    "POST test_webhook": Row(ADMINS, 302, "webhook"),
    "POST resend": Row(ADMINS, 302, "webhook"),
    "POST resend_one": Row(ADMINS, 302, "webhook delivery"),
}


def scene(acme, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    with turned_back():
        sealing.seal(acme.id)
    sealing.seal_all()
    webhook = ok(acme.admin.post("/webhooks", WEBHOOK))["id"]
    (event, *_others) = acme.events(subject="alice")
    return {
        "event": event["event_id"],
        "person": event["subject_id"],
        "log": 2,
        "format": "csv",
        "matter": "person",
        "verification": ok(acme.auditor.post("/audit/verifications"))["id"],
        "webhook": webhook,
        "delivery": ok(acme.admin.post(f"/webhooks/{webhook}/test"))["id"],
    }
