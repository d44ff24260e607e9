"""The sealed log, its exports, and webhooks."""

from tests.memsteward.permissions.table import READERS, Row
from workflows.evidence import sealing

API = {
    "GET event_proof": Row(READERS, target="event"),
    "GET audit_key": Row(READERS),
    "GET checkpoint": Row(READERS),
    "GET consistency": Row(READERS, query="old_size=1"),
}


def scene(acme, settings):
    sealing.seal_all()
    return {"event": acme.events(action="tenant.created")[0]["event_id"]}
