import pytest
from django.test import Client
from django.urls import reverse

from governance.auth.safeguards import switches
from tests.governance.grants.test_grants import ask
from tests.governance.staff.test_staff import post_of
from tests.memsteward.accounts.test_accounts import PASSWORD, invite
from tests.world import Api, ok, refusal, turned_back, words, work
from workflows.replay import replay


@pytest.fixture(autouse=True)
def something_private(acme):
    acme.agent.remember("Likes tea")


def decide(staff, verb="approve"):
    (waiting,) = staff.results("/second-approvals", status="waiting")
    return staff.post(f"/second-approvals/{waiting['id']}/{verb}")


def recall_with(issued):
    return Api(issued["key"]).post("/recall", {"subject": "alice", "query": "tea"}).status_code


def test_a_key_that_reads_private_memory_works_once_someone_else_approves_and_so_does_its_successor(acme):
    issued = ok(acme.admin.post("/agents/helper/keys"))
    assert (issued["awaits_approval"], recall_with(issued)) == (True, 401)
    assert refusal(decide(acme.admin)) == (403, "own_request")
    assert "For every person" in words(acme.console("compliance").get("/console/safeguards"))
    ok(decide(acme.compliance))
    assert recall_with(issued) == 200

    successor = ok(acme.admin.post(f"/keys/{issued['id']}/rotate", {"grace_seconds": 60}))
    assert (recall_with(issued), recall_with(successor)) == (200, 401)
    ok(decide(acme.compliance, "decline"))
    assert recall_with(successor) == 401
    assert acme.events(action="key.revoked")[-1]["resource_id"] == successor["id"]

    def waits(permission):
        return ok(acme.admin.post("/agents/helper/keys", {"permissions": [permission]}))["awaits_approval"]

    assert all(map(waits, ["portal:link", "state:read", "consents:write"]))
    assert not waits("memories:write")


def test_the_rotation_form_leaves_time_for_the_approval(acme):
    issued = ok(acme.admin.post("/agents/helper/keys"))
    ok(decide(acme.compliance))
    page = acme.console("admin").get(reverse("console:rotate_key", args=[issued["id"]]))
    assert page.context["form"]["grace"].value() == 24
    assert "Leave time for that" in words(page)


def test_a_harmless_key_gains_no_reach_without_approval(acme):
    ok(acme.admin.post("/agents", {"slug": "scribe", "permissions": ["memories:write"], "ceiling": "normal"}))
    issued = ok(acme.admin.post("/agents/scribe/keys"))
    widened = acme.admin.patch("/agents/scribe", {"name": "Reader", "permissions": ["memories:read"]})
    assert (widened.status_code, widened.json()["name"], widened.json()["permissions"]) == (202, "Reader", [])
    assert recall_with(issued) == 403
    assert "Gains: Recall" in words(acme.console("compliance").get("/console/safeguards"))
    ok(decide(acme.compliance))
    assert recall_with(issued) == 200

    for name, more in (("ceiling", "sensitive"), ("purposes", ["personalization", "billing"])):
        assert ok(acme.admin.patch("/agents/scribe", {name: more}))[name] != more
        ok(decide(acme.compliance))
        assert ok(acme.admin.get("/agents/scribe"))[name] == more
    assert acme.admin.patch("/agents/scribe", {"ceiling": "normal"}).status_code == 200


def test_one_admin_cannot_switch_it_off_or_invent_an_approver_and_a_restore_keeps_it_on(acme):
    switches.set_safeguards(acme.system, keys_need_approval=False)
    with turned_back():
        ok(acme.admin.patch("/safeguards", {"keys_need_approval": True}))
    replay()
    puppet = Client()
    url = ok(acme.admin.post("/invitations", {"email": "puppet@example.com", "roles": ["admin"]}))["url"]
    puppet.post(url, {"name": "Puppet", "password": PASSWORD})
    assert ok(acme.admin.patch("/safeguards", {"keys_need_approval": False}))["keys_need_approval"]

    switch_off, approver = acme.admin.results("/second-approvals")
    for approval in (switch_off, approver):
        assert puppet.post(f"/console/safeguards/{approval['id']}/approve").status_code == 403
    ok(acme.compliance.post(f"/second-approvals/{approver['id']}/approve"))
    puppet.post(f"/console/safeguards/{switch_off['id']}/approve")
    assert not ok(acme.admin.get("/safeguards"))["keys_need_approval"]
    assert "approved an end to second approvals" in words(puppet.get("/console/audit"))


def test_an_approver_whom_no_one_has_confirmed_cannot_ask_for_their_sponsor_to_approve(acme):
    puppet = Client()
    url = ok(acme.admin.post("/invitations", {"email": "puppet@example.com", "roles": ["admin"]}))["url"]
    puppet.post(url, {"name": "Puppet", "password": PASSWORD})
    puppet.post("/console/agents/helper/new-key", {"permissions": ["memories:read"]})
    key, _approver = acme.admin.results("/second-approvals")
    assert refusal(acme.admin.post(f"/second-approvals/{key['id']}/approve")) == (403, "own_request")


def test_an_admin_who_is_left_alone_carries_on_and_the_person_can_tell(acme):
    issued, officer = ok(acme.admin.post("/agents/helper/keys")), post_of(acme, "compliance")
    pages, portal = acme.console("admin"), acme.portal()
    assert "That leaves one approver" in words(pages.get(f"/console/staff/{officer}/remove"))
    ok(acme.admin.delete(f"/staff/{officer}"))
    assert not ok(acme.admin.get("/safeguards"))["second_approver_applies"]
    assert recall_with(issued) == 401
    assert "you can approve it yourself" in words(pages.get("/console/safeguards"))
    ok(decide(acme.admin))
    assert "alone, as no one else could" in words(pages.get("/console/audit"))

    fresh = ok(acme.admin.post("/agents/helper/keys"))
    assert (recall_with(issued), recall_with(fresh)) == (200, 200)
    ok(Api(fresh["key"]).post("/portal-links", {"subject": "alice"}))
    acme.agent.recall("tea")
    for query, recalls in (({}, 3), ({"staff": "only"}, 2)):
        looks = words(portal.get(reverse("portal:looks"), query))
        assert (looks.count("Could be staff"), looks.count("asked “tea”")) == (3, recalls)

    url = ok(acme.admin.post("/invitations", {"email": "new@example.com", "roles": ["compliance"]}))["url"]
    Client().post(url, {"name": "New", "password": PASSWORD})
    assert acme.admin.results("/second-approvals", status="waiting") == []
    assert ok(acme.admin.post("/agents/helper/keys"))["awaits_approval"]


def test_no_one_raises_their_own_role_by_any_name(acme):
    own, auditor, more = (
        f"/staff/{post_of(acme, 'admin')}",
        f"/staff/{post_of(acme, 'auditor')}",
        ["compliance"],
    )
    attempts = [
        acme.admin.patch(own, {"roles": ["admin", *more]}),
        acme.admin.patch(auditor, {"roles": more, "subject": "ada"}),
        acme.admin.post("/invitations", {"email": "Admin+2@acme.example", "roles": more}),
        acme.admin.post("/invitations", {"email": "other@example.com", "roles": more, "subject": "ada"}),
    ]
    ok(acme.admin.patch(own, {"subject": None}))
    attempts.append(acme.admin.patch(auditor, {"roles": more, "subject": "ada"}))
    assert {refusal(attempt) for attempt in attempts} == {(403, "own_role")}
    assert len(acme.events(action="access.denied")) == len(attempts)
    assert acme.admin.results("/invitations") == []

    ok(acme.hire("second", roles=["admin"]).patch(own, {"roles": ["admin", *more]}))
    assert acme.events(action="staff.updated")[-1]["details"]["roles"] == ["admin", "compliance"]


def test_keys_and_portal_links_name_their_maker_in_the_trail(acme):
    issued = acme.seconded(acme.admin.post("/agents/helper/keys"))
    ok(Api(issued["key"]).post("/portal-links", {"subject": "alice"}))
    assert acme.events(resource_id=issued["id"])[0]["actor_id"] == post_of(acme, "admin")
    assert acme.events(action="portal.link_created")[0]["details"]["key_id"] == issued["id"]
    acme.hire("second", roles=["admin"])
    assert "rotate them: Helper" in words(
        acme.console("second").get(f"/console/staff/{post_of(acme, 'admin')}/remove")
    )


@pytest.mark.replays("staff.removed")
def test_removal_ends_sessions_keys_grants_requests_and_invitations_also_after_a_restore(acme):
    second, leaving = acme.hire("second", roles=["admin"]), post_of(acme, "admin")
    ask(acme.admin)
    pages, way_back = acme.console("admin"), invite(acme, "back@example.com")
    ok(acme.admin.post("/agents/helper/keys"))

    def is_gone():
        assert acme.admin.get("/tenant").status_code == 401
        assert second.results("/access-grants", state="live") == []
        assert second.results("/second-approvals", status="waiting") == []
        assert all(
            key["ends_at"]
            for key in second.results("/keys")
            if key["staff_id"] == leaving or key["awaits_approval"]
        )
        assert Client().get(way_back).status_code == 410

    with turned_back():
        ok(second.delete(f"/staff/{leaving}"))
        is_gone()
    replay()
    is_gone()
    acme.hire("admin", roles=["admin"])
    assert pages.get("/console/")["Location"].startswith("/accounts/login/")


def test_nothing_is_sent_to_a_new_model_endpoint_until_someone_else_approves(acme, model):
    def asked():
        model.script.append("[]")
        turns = [{"role": "user", "content": "I like tea"}]
        ok(acme.agent.post("/extractions", {"subject": "alice", "turns": turns}))
        work()
        return len(model.requests)

    moved = acme.admin.request("PUT", "/model-endpoint", {"url": f"{model.url}/mine", "model": "tiny-1"})
    assert (ok(moved)["awaits_approval"], asked()) == (True, 0)
    assert f"sent to {model.url}/mine" in words(acme.console("compliance").get("/console/safeguards"))
    ok(decide(acme.compliance))
    assert asked() == 1


def test_the_page_does_not_say_saved_of_a_switch_that_waits(acme):
    page = words(acme.console("admin").post("/console/safeguards/change", {}, follow=True))
    assert ("Keys still need a second approver" in page, "Saved." in page) == (True, False)


def test_a_second_widening_leaves_the_first_waiting_and_its_approval_counts_for_the_keys(acme):
    ok(acme.admin.post("/agents", {"slug": "scribe", "permissions": ["memories:write"]}))
    issued = ok(acme.admin.post("/agents/scribe/keys"))
    for more in ("memories:read", "state:read", "state:read"):
        ok(acme.admin.patch("/agents/scribe", {"permissions": ["memories:write", more]}))
    assert len(acme.admin.results("/second-approvals", status="waiting")) == 2
    acme.seconded()
    assert len(ok(acme.admin.get("/agents/scribe"))["permissions"]) == 3
    assert recall_with(issued) == 200
    assert "Could be staff" not in words(acme.portal().get(reverse("portal:looks")))


def test_two_approvers_cannot_be_made_one_person_and_those_who_are_need_no_second(acme):
    officer = post_of(acme, "compliance")
    linked = acme.admin.patch(f"/staff/{officer}", {"roles": ["admin"], "subject": "ada"})
    assert refusal(linked) == (400, "taken")
    acme.hire("second", roles=["admin"], subject="ada")
    ok(acme.admin.delete(f"/staff/{officer}"))
    assert not ok(acme.admin.get("/safeguards"))["second_approver_applies"]
    assert recall_with(ok(acme.admin.post("/agents/helper/keys"))) == 200


def test_someone_declined_as_an_approver_is_listed_and_can_be_asked_for_again(acme):
    post = f"/staff/{post_of(acme, 'auditor')}"
    ok(acme.admin.patch(post, {"roles": ["compliance"]}))
    ok(decide(acme.compliance, "decline"))
    assert "Not confirmed as approvers: auditor@" in words(acme.console("admin").get("/console/safeguards"))
    ok(acme.admin.delete(f"/staff/{post_of(acme, 'compliance')}"))
    for role in ("auditor", "compliance"):
        ok(acme.admin.patch(post, {"roles": [role]}))
    ok(decide(acme.admin))
    assert ok(acme.admin.get("/safeguards"))["second_approver_applies"]


def test_changing_ones_mind_withdraws_the_request_to_switch_off(acme):
    for wanted in (False, True):
        ok(acme.admin.patch("/safeguards", {"keys_need_approval": wanted}))
    assert acme.admin.results("/second-approvals", status="waiting") == []


def test_the_person_sees_a_chat_read_through_a_key_that_staff_could_hold(acme):
    ok(acme.admin.delete(f"/staff/{post_of(acme, 'compliance')}"))
    chat = f"/sessions/{ok(acme.agent.post('/sessions', {'subject': 'alice'}))['id']}"
    for api in (acme.agent, Api(ok(acme.admin.post("/agents/helper/keys"))["key"])):
        ok(api.get(f"{chat}/turns"))
    assert words(acme.portal().get(reverse("portal:looks"))).count("read a conversation of yours") == 1
