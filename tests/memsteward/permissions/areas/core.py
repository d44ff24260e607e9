"""Memories, reviews and setting up."""

from dataclasses import asdict

from governance.models import Job
from governance.policy import Rules
from tests.local.running import free_port
from tests.memsteward.permissions.table import (
    ADMINS,
    AGENTS,
    ALICE,
    BOBS_KEY,
    DECIDERS,
    FOREIGN,
    FROM_SCENE,
    PEOPLE,
    READERS,
    STAFF,
    Row,
    form,
)
from tests.world import ok, work

CONVERSATION = {"turns": [{"role": "user", "content": "Hi"}]}
ENDPOINT = {"url": f"http://127.0.0.1:{free_port()}", "model": "absent"}
SUSPICION = {"since": "2020-01-01T00:00:00Z", "source": "import"}
DECISION = {"resolution": "dismiss", "seen": "1-1"}
DIGEST = {"digest": FROM_SCENE}

API = {
    "GET memories": Row(AGENTS, query="subject=alice", hidden=BOBS_KEY),
    "POST memories": Row(AGENTS, 201, body=ALICE | {"text": "Likes jazz"}, hidden=BOBS_KEY),
    "DELETE memories": Row(AGENTS, query="subject=alice", hidden=BOBS_KEY),
    "GET memory": Row(AGENTS | STAFF, target="private", hidden=STAFF),
    "GET memory shared": Row(AGENTS | STAFF, target="shared"),
    "PATCH memory": Row(AGENTS | DECIDERS, 201, "private", STAFF, {"text": "Likes jazz"}),
    "PATCH memory shared": Row(AGENTS | DECIDERS, 202, "shared", body={"text": "Changed"}),
    "DELETE memory": Row(AGENTS | ADMINS, 204, "private", STAFF),
    "DELETE memory shared": Row(AGENTS | ADMINS, 204, "shared"),
    "GET versions": Row(AGENTS | STAFF, target="private", hidden=STAFF),
    "GET uses": Row(AGENTS | READERS, target="private", hidden=STAFF),
    "POST pause": Row(AGENTS | ADMINS, 204, "private", STAFF),
    "POST resume": Row(AGENTS | ADMINS, 204, "private", STAFF),
    "POST recall": Row(AGENTS, body=ALICE | {"query": "x"}, hidden=BOBS_KEY),
    "GET trace": Row(AGENTS | READERS, target="trace"),
    "POST portal_links": Row(AGENTS, 201, body=ALICE, hidden=BOBS_KEY),
    "GET reviews": Row(DECIDERS),
    "GET review": Row(DECIDERS, target="review"),
    "POST approve": Row(DECIDERS, target="review", body=DIGEST),
    "POST reject": Row(DECIDERS, target="review", body=DIGEST),
    "POST resubmit": Row(DECIDERS, 202, "review", body=DIGEST | {"text": "Changed"}),
    "GET events": Row(READERS),
    "GET event": Row(READERS, target="event"),
    "GET subjects": Row(AGENTS | READERS),
    "GET subject": Row(AGENTS | READERS, target="person"),
    "GET agents": Row(READERS),
    "POST agents": Row(ADMINS, 201, body={"slug": "new"}),
    "GET agent": Row(READERS, target="agent"),
    "PATCH agent": Row(ADMINS, target="agent", body={"name": "New"}),
    "GET agent_keys": Row(READERS, target="agent"),
    "POST agent_keys": Row(ADMINS, 201, "agent"),
    "GET keys": Row(STAFF),
    "POST keys": Row(STAFF, 201),
    "POST rotate_key": Row(STAFF, 201, "key", STAFF - ADMINS),
    "POST revoke_key": Row(STAFF, 200, "key", STAFF - ADMINS),
    "GET teams": Row(READERS),
    "POST teams": Row(ADMINS, 201, body={"slug": "new"}),
    "GET team": Row(READERS, target="team"),
    "PATCH team": Row(ADMINS, target="team", body={"name": "New"}),
    "GET members": Row(READERS, target="team"),
    "POST members": Row(ADMINS, 201, "team", body={"subject": "bob"}),
    "DELETE member": Row(ADMINS, 204, "team person"),
    "GET all_staff": Row(READERS),
    "GET staff": Row(READERS, target="post"),
    "PATCH staff": Row(ADMINS, target="post", body={"roles": ["reviewer"]}),
    "DELETE staff": Row(ADMINS, 204, "post"),
    "GET invitations": Row(READERS),
    "POST invitations": Row(ADMINS, 201, body={"email": "new@example.com", "roles": ["admin"]}),
    "DELETE invitation": Row(ADMINS, 204, "invitation"),
    "GET purposes": Row(READERS),
    "POST purposes": Row(ADMINS, 201, body={"slug": "new"}),
    "PATCH purpose": Row(ADMINS, target="purpose", body={"name": "New"}),
    "GET jobs": Row(READERS),
    "GET job": Row(READERS, target="job"),
    "POST retry_job": Row(ADMINS | {"compliance"}, target="job"),
    "GET tenant": Row(STAFF),
    "PATCH tenant": Row(ADMINS, body={"name": "New"}),
    "GET overview": Row(READERS),
    "GET lineage": Row(AGENTS | STAFF, target="private", hidden=STAFF),
    "GET traces": Row(AGENTS | READERS, query="subject=alice", hidden=BOBS_KEY),
    "POST answer": Row(AGENTS, 204, "trace", body={"answer_id": "7"}),
    "GET knowledge": Row(AGENTS | READERS, query="subject=alice&at=2030-01-01&agent=helper", hidden=BOBS_KEY),
    "GET conflicts": Row(AGENTS, query="subject=alice", hidden=BOBS_KEY),
    "GET conflicts shared": Row(AGENTS | DECIDERS),
    "GET conflict": Row(AGENTS | DECIDERS, target="own_conflict", hidden=STAFF),
    "POST resolve": Row(AGENTS | DECIDERS, 200, "own_conflict", STAFF, {"resolution": "dismiss"}),
    "POST undo": Row(AGENTS | DECIDERS, 409, "own_conflict", STAFF),
    "POST ask": Row(AGENTS | DECIDERS, 200, "own_conflict", STAFF),
    "GET blocks": Row(AGENTS | ADMINS, query="subject=alice", hidden=BOBS_KEY),
    "DELETE block": Row(AGENTS | ADMINS, 204, "own_block", STAFF),
    "GET incidents": Row(READERS),
    "POST incidents": Row(ADMINS, 201, body=SUSPICION | {"title": "Test"}),
    "POST preview_incident": Row(ADMINS, body=SUSPICION),
    "GET incident": Row(READERS, target="incident"),
    "GET incident_items": Row(READERS, target="incident"),
    "GET exposures": Row(READERS, target="incident"),
    "GET export_exposures": Row(READERS, target="incident"),
    "POST decide_items": Row(ADMINS, target="incident", body={"decision": "release"}),
    "POST accept": Row(AGENTS, 204, "waiting", body={"version": 1}),
    "POST decline": Row(AGENTS, 204, "waiting", body={"version": 1}),
    "POST share": Row(AGENTS, 202, "private", body={"team": "support"}),
    "POST unshare": Row(AGENTS, 204, "offered"),
    "GET waiting": Row(AGENTS, query="subject=alice", hidden=BOBS_KEY),
    "POST extractions": Row(AGENTS, 202, body=ALICE | CONVERSATION, hidden=BOBS_KEY),
    "GET extraction": Row(AGENTS, target="extraction"),
    "POST playground": Row(AGENTS | STAFF, body={"text": "Likes jazz"}),
    "GET consents": Row(AGENTS | READERS, query="subject=alice", hidden=BOBS_KEY),
    "POST consents": Row(AGENTS, 201, body=ALICE | {"granted": True}, hidden=BOBS_KEY),
    "GET consent": Row(AGENTS | READERS, target="consent"),
    "GET choices": Row(AGENTS, query="subject=alice", hidden=BOBS_KEY),
    "PATCH choices": Row(AGENTS, body=ALICE, hidden=BOBS_KEY),
    "POST decide_many": Row(
        DECIDERS, body={"decision": "approve", "reviews": [{"id": "0" * 32, "digest": "x"}]}
    ),
    "PATCH me": Row(STAFF, 204, body={"wants_notices": False}),
    "GET notices": Row(AGENTS | READERS, target="purpose", shown=BOBS_KEY),
    "GET policy": Row(READERS),
    "GET policy_versions": Row(READERS),
    "POST policy_versions": Row(ADMINS, 201, body={"rules": {}}),
    "GET policy_version": Row(READERS, target="draft"),
    "POST activate_policy": Row(ADMINS, target="draft"),
    "GET model_endpoint": Row(READERS, hidden=FOREIGN),
    "PUT model_endpoint": Row(ADMINS, body=ENDPOINT),
    "DELETE model_endpoint": Row(ADMINS, 204, hidden=FOREIGN),
    "POST try_endpoint": Row(ADMINS, 409, hidden=FOREIGN),
}

TEXT = {"text": "Changed"}
NAME = {"name": "New"}
AGENT = NAME | {"purposes": "personalization", "ceiling": "normal"}
RULES = {name: value or "" for name, value in asdict(Rules()).items()}
PURPOSE = NAME | {"basis": "contract", "retention_days": 9, "notice": "Why we keep it"}


CONSOLE = {
    "GET overview": Row(READERS),
    "GET reviews": Row(DECIDERS),
    "GET review": Row(DECIDERS, target="review"),
    "POST approve": Row(DECIDERS, 302, "review", body=DIGEST),
    **form("reject", DECIDERS, DIGEST | {"reason": "No"}, target="review"),
    **form("resubmit", DECIDERS, DIGEST | TEXT, target="review"),
    **form("memories", STAFF, {"query": "staging"}, 200),
    **form("propose", DECIDERS, TEXT | {"audience": "team:support", "kind": "fact", "purpose": "billing"}),
    "GET memory": Row(STAFF, target="shared"),
    "GET memory private": Row(STAFF, target="private", hidden=STAFF),
    **form("edit_memory", DECIDERS, TEXT, target="shared"),
    **form("edit_memory private", DECIDERS, TEXT, target="private", hidden=STAFF),
    "POST pause": Row(ADMINS, 302, "shared"),
    "POST resume": Row(ADMINS, 302, "shared"),
    **form("delete_memory", ADMINS, {}, target="shared"),
    **form("delete_memory private", ADMINS, {}, target="private", hidden=STAFF),
    **form("people", READERS, {"query": "alice"}),
    "GET person": Row(READERS, target="person"),
    **form("events", READERS, {"query": "alice"}),
    "GET event": Row(READERS, target="event"),
    "GET agents": Row(READERS),
    **form("register_agent", ADMINS, AGENT, 200),
    "GET agent": Row(READERS, target="agent"),
    **form("edit_agent", ADMINS, AGENT, target="agent"),
    **form("new_key", ADMINS, {"permissions": "memories:read"}, 200, "agent"),
    **form("rotate_key", STAFF, {"grace": 0}, 200, "key", STAFF - ADMINS),
    **form("revoke_key", STAFF, {}, 302, "key", STAFF - ADMINS),
    "GET teams": Row(READERS),
    **form("new_team", ADMINS, NAME),
    "GET team": Row(READERS, target="team"),
    "POST team": Row(ADMINS, 302, "team", body={"subject": "bob"}),
    **form("rename_team", ADMINS, NAME, target="team"),
    "POST remove_member": Row(ADMINS, 302, "team person"),
    **form("invite", ADMINS, {"email": "new@example.com", "roles": "admin"}, 200),
    "GET staff": Row(READERS, target="post"),
    **form("edit_staff", ADMINS, {"roles": "reviewer"}, target="post"),
    **form("remove_staff", ADMINS, {}, target="post"),
    "POST withdraw_invitation": Row(ADMINS, 302, "invitation"),
    "GET policy": Row(READERS),
    **form("organisation", ADMINS, NAME),
    **form("new_purpose", ADMINS, PURPOSE),
    **form("edit_purpose", ADMINS, PURPOSE, target="purpose"),
    "GET jobs": Row(READERS),
    "POST retry_job": Row(ADMINS | {"compliance"}, 302, "job"),
    "POST decide_many": Row(DECIDERS, 302),
    **form("draft_policy", ADMINS, RULES),
    **form("redraft_policy", ADMINS, RULES, target="draft"),
    "GET policy_version": Row(READERS, target="draft"),
    "POST activate_policy": Row(ADMINS, 302, "draft"),
    **form("model_endpoint", ADMINS, ENDPOINT),
    "POST try_endpoint": Row(ADMINS, 302, hidden=FOREIGN),
    "POST remove_endpoint": Row(ADMINS, 302, hidden=FOREIGN),
    **form(
        "playground",
        READERS,
        TEXT | {"source": "document", "scope": "user", "purpose": "billing", "version": 1},
        200,
    ),
    "POST set_notices": Row(STAFF, 302),
    "GET conflicts": Row(DECIDERS),
    **form("conflict", DECIDERS, DECISION, target="shared_conflict"),
    **form("conflict private", DECIDERS, DECISION, target="own_conflict", hidden=STAFF),
    "POST undo": Row(DECIDERS, 409, "shared_conflict"),
    "POST ask": Row(DECIDERS, 302, "shared_conflict"),
    "POST unblock": Row(ADMINS, 302, "shared_block"),
    "POST unblock private": Row(ADMINS, 302, "own_block", STAFF),
    "GET knowledge": Row(READERS, target="person"),
    **form("traces", READERS, {"query": "7"}, 200),
    "GET trace": Row(READERS, target="trace"),
    "GET incidents": Row(READERS),
    **form("new_incident", ADMINS, SUSPICION | {"title": "Test"}, 200),
    "GET incident": Row(READERS, target="incident"),
    "GET export_exposures": Row(READERS, target="incident"),
    **form("decide_items", ADMINS, {}, target="incident release"),
    **form("decide_item", ADMINS, {}, target="incident item release"),
    "GET account": Row(STAFF),
    "POST new_own_key": Row(STAFF),
    "POST switch": Row(STAFF, 302, "tenant"),
}

PORTAL = {
    **form("memories", PEOPLE, {"query": "tea"}, 200),
    "GET memory": Row(PEOPLE, target="private"),
    "GET memory shared": Row(PEOPLE, target="shared", hidden=PEOPLE),
    **form("correct", PEOPLE, TEXT, target="private"),
    "POST pause": Row(PEOPLE, 302, "private"),
    "POST resume": Row(PEOPLE, 302, "private"),
    **form("forget", PEOPLE, {}, target="private"),
    **form("forget shared", PEOPLE, {}, target="shared", hidden=PEOPLE),
    "GET looks": Row(PEOPLE),
    "GET trace": Row(PEOPLE, target="trace"),
    "POST accept": Row(PEOPLE, 302, "waiting first"),
    "POST decline": Row(PEOPLE, 302, "waiting first"),
    "POST confirm": Row(PEOPLE, 302, "private first"),
    **form("share", PEOPLE, {"team": "support"}, target="private"),
    "POST unshare": Row(PEOPLE, 302, "offered"),
    "GET choices": Row(PEOPLE),
    "POST pause_learning": Row(PEOPLE, 302),
    "POST pause_recall": Row(PEOPLE, 302),
    "POST choose": Row(PEOPLE, 302, "purpose", body={"granted": "no"}, shown={"bob"}),
    "GET receipt": Row(PEOPLE, target="consent"),
    "POST standing": Row(PEOPLE, 302, "private"),
    **form("conflict", PEOPLE, DECISION, target="own_conflict"),
    **form("conflict shared", PEOPLE, DECISION, target="shared_conflict", hidden=PEOPLE),
    "POST undo": Row(PEOPLE, 409, "own_conflict"),
    "POST unblock": Row(PEOPLE, 302, "own_block"),
    "GET knowledge": Row(PEOPLE),
    "POST leave": Row(PEOPLE),
}

# What a visitor with no credentials gets. A link's own token is its credential, so these get a wrong one.
OPEN = {
    "home": 302,
    "ready": 200,
    "api:schema": 200,
    "api:docs": 200,
    "account_login": 200,
    "account_logout": 302,
    "account_change_password": 302,
    "account_set_password": 302,
    "accounts:link": 410,
    "accounts:setup": 410,
    "accounts:invitation": 410,
    "portal:link": 410,
}


def scene(acme, settings):
    """Acme's objects, with names that Globex does not also have."""
    settings.ALLOW_PRIVATE_ADDRESSES = True
    ok(acme.admin.request("PUT", "/model-endpoint", ENDPOINT))
    for text in ("My name is Ann", "My name is Anna"):
        acme.agent.remember(text)
    for text in ("Stand-up is at 9:00", "Stand-up is at 10:00"):
        acme.share(text)
    for memory_id in (acme.agent.remember("Owns a kayak"), acme.share("Lockers are free")):
        ok(acme.agent.delete(f"/memories/{memory_id}", block_relearning="true"))
    acme.agent.remember("Plays chess", source="import")
    work()
    incident = ok(acme.admin.post("/incidents", SUSPICION | {"title": "Test"}))["id"]
    objects = {
        "own_conflict": acme.agent.results("/conflicts", subject="alice")[0]["id"],
        "shared_conflict": acme.admin.results("/conflicts")[0]["id"],
        "own_block": acme.agent.results("/blocks", subject="alice")[0]["id"],
        "shared_block": acme.admin.results("/blocks")[0]["id"],
        "incident": incident,
        "item": acme.admin.results(f"/incidents/{incident}/items")[0]["id"],
        "release": "release",
        "first": 1,
        "waiting": acme.agent.remember("Allergic to peanuts"),
        "offered": acme.agent.remember("Has asthma", scope="team", team="support"),
        "consent": ok(acme.agent.post("/consents", ALICE | {"granted": True}))["id"],
        "extraction": ok(acme.agent.post("/extractions", ALICE | CONVERSATION))["id"],
        "draft": ok(acme.admin.post("/policy/versions", {"rules": {}}))["version"],
        "tenant": "acme",
        "private": acme.agent.remember("Likes tea"),
        "shared": acme.share("Staging is rebuilt on Sundays"),
        "trace": acme.agent.recall("tea")["trace_id"],
        "person": acme.admin.results("/subjects", subject="alice")[0]["id"],
        "event": acme.events(action="memory.used")[0]["event_id"],
        "agent": ok(acme.admin.post("/agents", {"slug": "ours"}))["slug"],
        "key": ok(acme.admin.post("/agents/ours/keys"))["id"],
        "team": ok(acme.admin.post("/teams", {"slug": "ours"}))["slug"],
        "purpose": ok(acme.admin.post("/purposes", {"slug": "ours"}))["slug"],
        "invitation": ok(acme.admin.post("/invitations", {"email": "x@example.com", "roles": ["admin"]}))[
            "id"
        ],
        "post": next(post["id"] for post in acme.admin.results("/staff") if post["roles"] == ["auditor"]),
    }
    ok(acme.admin.post("/teams/ours/members", ALICE))
    review = acme.admin.review_of(acme.agent.remember("Proposed", scope="team", team="support"))
    with acme.entered():
        job = Job.objects.create(kind="memories.expire", status="failed")
    return objects | {"review": review["id"], "digest": review["digest"], "job": job.id}
