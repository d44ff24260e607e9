"""Holds, and what belongs to an erasure alone."""

from tests.memsteward.permissions.table import AGENTS, ALICE, FROM_SCENE, OFFICERS, PEOPLE, Row, form
from tests.workflows.compliance.erasure.scene import ask, erase, hold, id_of
from tests.world import ok

READERS = OFFICERS | {"auditor"}
WHY = {"reason": "Because"}
REVIEW = {"owner_id": FROM_SCENE, "review_on": "2999-01-01"}
TERMS = REVIEW | WHY | {"covers": "everything", "ground": "legal_duty"}

API = {
    "GET holds": Row(READERS),
    "POST holds": Row(OFFICERS, 201, body=ALICE | WHY),
    "GET hold": Row(READERS, target="hold"),
    "PATCH hold": Row(OFFICERS, target="hold", body=REVIEW),
    "GET release_hold": Row(READERS, target="hold"),
    "POST release_hold": Row(OFFICERS, target="hold", body=WHY),
    "GET held_memories": Row(READERS, target="hold"),
    "GET erasure_preview": Row(READERS, target="asked"),
    "PUT erasure_ruling": Row(OFFICERS, target="asked shared", body={"choice": "erase"}),
    # An agent follows only what it filed.
    "GET erasure_progress": Row(AGENTS | READERS, target="done", hidden=AGENTS),
    "GET erasure_receipt": Row(AGENTS | READERS, target="done", hidden=AGENTS),
}

CONSOLE = {
    "GET holds": Row(READERS),
    **form("new_hold", OFFICERS, ALICE | TERMS),
    **form("hold_person", OFFICERS, TERMS, target="person"),
    "GET hold": Row(READERS, target="hold"),
    **form("review_hold", OFFICERS, REVIEW, target="hold"),
    **form("release_hold", OFFICERS, WHY, target="hold"),
    "GET erasure": Row(READERS, target="asked"),
    **form("confirm_erasure", OFFICERS, {"previewed": FROM_SCENE}, target="asked"),
    **form("erase_shared", OFFICERS, {}, target="asked shared"),
    **form("rewrite_shared", OFFICERS, {"text": "Tea is served at four"}, target="asked shared"),
    **form("keep_shared", OFFICERS, WHY | {"ground": "anonymous"}, target="asked shared"),
    "GET erasure_progress": Row(READERS, target="done"),
    "GET erasure_receipt": Row(READERS, target="done"),
}

PORTAL = {
    **form("erase", PEOPLE, {}),
    "GET erasure": Row(PEOPLE, 302, "asked"),
    "POST cancel_erasure": Row(PEOPLE, 302, "asked"),
}

OPEN = {"portal:erased": 404, "portal:erased_receipt": 404}


def scene(acme, settings):
    acme.agent.remember("Likes tea")
    acme.agent.remember("Likes coffee", "carol")
    shared, asked = acme.share("Support likes tea"), ask(acme)
    return {
        "done": erase(acme, "carol").split("/")[-1],
        "asked": asked.split("/")[-1],
        "previewed": ok(acme.compliance.get(f"{asked}/preview"))["digest"],
        "shared": shared,
        "person": id_of(acme),
        "hold": (placed := hold(acme)),
        "owner_id": ok(acme.compliance.get(f"/holds/{placed}"))["owner_id"],
    }
