"""Staff access, safeguards and signing in."""

from tests.memsteward.permissions.table import ADMINS, ALICE, FOREIGN, OFFICERS, READERS, Row, form
from tests.world import ok

ASKERS = ADMINS | OFFICERS
ASK = {"purpose": "support", "reason": "Ticket 7"}

API = {
    "GET grants": Row(READERS),
    "POST grants": Row(ASKERS, 201, body=ASK | {"subject": "only.ours"}, hidden=FOREIGN),
    "GET grant": Row(READERS, target="grant"),
    "POST approve_grant": Row(ASKERS, target="grant"),
    "POST decline_grant": Row(ASKERS, target="grant"),
    "POST end_grant": Row(ASKERS, target="grant"),
}

CONSOLE = {
    "GET grants": Row(READERS),
    "GET grant": Row(READERS, target="grant"),
    "POST approve_grant": Row(ASKERS, 302, "grant"),
    "POST decline_grant": Row(ASKERS, 302, "grant"),
    "POST end_grant": Row(ASKERS, 302, "grant"),
    **form("ask_access", ASKERS, {"why": "support", "reason": "Ticket 7", "minutes": 60}, target="person"),
    **form("private_memories", ASKERS, {"query": "tea"}, 200, "person"),
    # No one here holds a grant for this person.
    "GET private_memory": Row(ASKERS, target="private", hidden=ASKERS),
    **form("correct_private", ASKERS, {"text": "Changed"}, target="private", hidden=ASKERS),
    **form("delete_private", ASKERS, {}, target="private", hidden=ASKERS),
    "POST pause_private": Row(ASKERS, target="private", hidden=ASKERS),
    "POST resume_private": Row(ASKERS, target="private", hidden=ASKERS),
}

OPEN = {"account_reauthenticate": 302}


def scene(acme, settings):
    acme.agent.remember("Likes tea", "only.ours")
    colleague = acme.hire("colleague", roles=["compliance"])
    grant = ok(colleague.post("/access-grants", ALICE | ASK | {"special_categories": True}))
    return {"grant": grant["id"], "person": grant["subject_id"], "private": acme.agent.remember("Likes tea")}
