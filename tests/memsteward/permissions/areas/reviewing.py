"""Groups, comments, upkeep, insights and the pages for finding one's way."""

from tests.memsteward.permissions.table import (
    ADMINS,
    DECIDERS,
    FROM_SCENE,
    OFFICERS,
    READERS,
    STAFF,
    Row,
    form,
)
from tests.world import ok, work

MEMBERS = {"members": FROM_SCENE, "keep": FROM_SCENE}
SETTINGS = {"target_hours": 8, "digest": "never", "digest_hour": 8}
NOTHING = "0" * 32

API = {
    "GET review_group": Row(DECIDERS, target="group"),
    "POST decide_group": Row(DECIDERS, target="group", body=MEMBERS),
    "GET conflict_group": Row(DECIDERS, target="conflict"),
    "POST conflict_group": Row(DECIDERS, 409, "conflict", body=MEMBERS),
    "POST lift_rejection": Row(DECIDERS, target="rejected"),
    "POST assign_review": Row(DECIDERS, target="review", body={"assignee": None}),
    "GET comments": Row(DECIDERS, target="review"),
    "POST comments": Row(DECIDERS, 201, "review", body={"text": "Why?"}),
    "GET review_settings": Row(READERS),
    "PATCH review_settings": Row(ADMINS, body=SETTINGS),
    "POST try_channel": Row(ADMINS, 409),
    "GET upkeep": Row(DECIDERS),
    "POST upkeep": Row(DECIDERS, body={"action": "renew", "memories": [{"id": NOTHING, "version": 1}]}),
    "GET insights": Row(READERS),
    "GET insight": Row(READERS, target="figure", shown={"foreign_admin"}),
    "POST enter_requests": Row(OFFICERS, 400),
}
CONSOLE = {
    **form("review_group", DECIDERS, {"seen": FROM_SCENE, "keep": FROM_SCENE}, target="review"),
    **form("conflict_group", DECIDERS, {}, 400, "conflict"),
    "POST reviews": Row(DECIDERS, body={"query": "lockers"}),
    "POST review": Row(DECIDERS, target="review", body={"query": "lockers"}),
    "POST lift_rejection": Row(DECIDERS, 302, "rejected"),
    "POST assign_review": Row(DECIDERS, 302, "review"),
    "POST comment": Row(DECIDERS, 302, "review", body={"text": "Why?"}),
    "GET review_settings": Row(READERS),
    "POST review_settings": Row(ADMINS, 302, body=SETTINGS),
    "POST try_channel": Row(ADMINS, 409),
    "GET upkeep": Row(DECIDERS),
    "POST decide_upkeep": Row(DECIDERS, 302),
    "GET insights": Row(READERS),
    "GET insight": Row(READERS, target="figure", shown={"foreign_admin"}),
    "GET settings": Row(READERS),
    **form("search", STAFF, {"query": "alice"}, 200),
    "GET job": Row(READERS, target="job"),
    **form("enter_requests", OFFICERS, {}, 400),
}


def scene(acme, settings):
    for hour in (9, 10):
        acme.share(f"Stand-up is at {hour}:00")
    texts = "Release notes go out on Tuesdays", "Release notes go out on Thursdays", "Lockers are free"
    ids = [acme.agent.remember(text, scope="team", team="support") for text in texts]
    review, _rival, rejected = map(acme.admin.review_of, ids)
    ok(acme.admin.decide(rejected, "reject"))
    work()
    members = ok(acme.admin.get(f"/reviews/groups/{review['group']}"))["members"]
    return {
        "group": review["group"],
        "review": review["id"],
        "rejected": rejected["id"],
        "members": [{"id": each["id"], "digest": each["digest"]} for each in members],
        "seen": [f"{each['id']}:{each['digest']}" for each in members],
        "keep": [review["id"]],
        "conflict": acme.admin.results("/conflicts")[0]["id"],
        "figure": "recalls",
        "job": acme.admin.results("/jobs")[0]["id"],
    }
