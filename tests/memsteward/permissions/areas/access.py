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
    "GET safeguards": Row(READERS),
    "PATCH safeguards": Row(ADMINS, body={"needs_second_factor": True}),
    "GET second_approvals": Row(READERS),
    "POST give_second_approval": Row(ASKERS, target="approval"),
    "POST decline_second_approval": Row(ASKERS, target="approval"),
}

CONSOLE = {
    "GET safeguards": Row(READERS),
    **form("change_safeguards", ADMINS, {"needs_second_factor": "on"}),
    "POST give_second_approval": Row(ASKERS, 302, "approval"),
    "POST decline_second_approval": Row(ASKERS, 302, "approval"),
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

OPEN = {
    "account_reauthenticate": 302,
    "mfa_activate_totp": 302,
    "mfa_authenticate": 302,
    "mfa_deactivate_totp": 302,
    "mfa_generate_recovery_codes": 302,
    "mfa_index": 302,
    "mfa_view_recovery_codes": 302,
    "openid_connect_callback": 404,
    "openid_connect_login": 404,
}


def scene(acme, settings):
    acme.agent.remember("Likes tea", "only.ours")
    colleague = acme.hire("colleague", roles=["admin"])
    grant = ok(colleague.post("/access-grants", ALICE | ASK | {"special_categories": True}))
    ok(colleague.post("/agents/helper/keys"))
    return {
        "grant": grant["id"],
        "person": grant["subject_id"],
        "private": acme.agent.remember("Likes tea"),
        "approval": colleague.results("/second-approvals")[0]["id"],
    }
