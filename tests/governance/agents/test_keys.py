from datetime import timedelta

from django.core import mail
from django.db import connections

from governance.staff.members import Duties
from tests.world import Api, ok, refusal, words, work
from workflows.provisioning import Plan, StaffPlan, provision


def new_key(world, **limits):
    issued = world.seconded(world.admin.post("/agents/helper/keys", limits))
    return issued["id"], Api(issued["key"])


def works(api):
    return api.get("/memories", subject="alice").status_code == 200


def test_a_key_is_stored_only_as_a_digest(acme):
    with connections["owner"].cursor() as cursor:
        cursor.execute("SELECT k::text FROM governance_apikey k")
        stored = str(cursor.fetchall())
    assert acme.agent.key[-4:] in stored
    assert acme.agent.key[4:-4] not in stored
    assert acme.agent.key not in str(acme.admin.results("/keys"))


def test_a_revoked_key_stops_at_once(acme):
    key_id, api = new_key(acme)
    assert works(api)
    ok(acme.admin.post(f"/keys/{key_id}/revoke"))
    assert refusal(api.get("/memories", subject="alice")) == (401, "invalid_key")


def test_a_rotated_key_keeps_its_limits_and_the_old_one_lasts_for_the_grace(acme, clock):
    key_id, old = new_key(acme, subject="alice", permissions=["memories:read"])
    new = Api(acme.seconded(acme.admin.post(f"/keys/{key_id}/rotate", {"grace_seconds": 60}))["key"])
    assert works(old)
    clock.shift(61)
    assert (works(old), works(new)) == (False, True)
    assert new.write("Lives in Lisbon").status_code == 403
    assert new.get("/memories", subject="bob").status_code == 404
    assert refusal(acme.admin.post(f"/keys/{key_id}/rotate")) == (409, "key_ended")


def test_a_key_never_has_more_than_its_agent(acme):
    assert acme.admin.post("/agents/planner/keys", {"permissions": ["memories:delete"]}).status_code == 400
    _, api = new_key(acme, permissions=["memories:read"])
    ok(acme.admin.patch("/agents/helper", {"permissions": ["memories:write"]}))
    assert api.get("/memories", subject="alice").status_code == 403


def test_switching_an_agent_off_stops_its_keys(acme):
    ok(acme.admin.patch("/agents/helper", {"enabled": False}))
    assert not works(acme.agent)
    ok(acme.admin.patch("/agents/helper", {"enabled": True}))
    assert works(acme.agent)


def test_a_bound_key_needs_no_subject_and_can_name_no_other(acme):
    _, api = new_key(acme, subject="alice")
    assert ok(api.post("/memories", {"text": "Lives in Lisbon"}))["memory"]["subject"] == "alice"
    assert len(ok(api.post("/recall", {"query": "Lisbon"}))["results"]) == 1
    for response in (
        api.write("Likes trains", "bob"),
        api.post("/recall", {"subject": "ada", "query": "x"}),
        api.post("/portal-links", {"subject": "ada"}),
        api.delete("/memories", subject="ada"),
    ):
        assert refusal(response) == (404, "not_found")
    assert len(acme.events(action="access.denied")) == 4
    assert [person["subject"] for person in api.results("/subjects")] == ["alice"]


def test_an_admin_cannot_get_a_colleagues_key(acme):
    (key,) = acme.reviewer.results("/keys")
    assert refusal(acme.admin.post(f"/keys/{key['id']}/rotate")) == (403, "not_holder")
    assert Api(ok(acme.reviewer.post(f"/keys/{key['id']}/rotate"))["key"]).results("/reviews") == []


def test_keys_expire_after_one_notice_and_a_successor_lives_as_long(acme, clock, settings):
    settings.EMAIL_HOST, settings.EMAIL_BACKEND = "localhost", "django.core.mail.backends.locmem.EmailBackend"
    mail.outbox = []
    own, (key_id, agent) = ok(acme.reviewer.post("/keys")), new_key(acme, expires_in_days=90)
    assert acme.reviewer.post("/keys", {"expires_in_days": 366}).status_code == 400
    plan = Plan(
        slug="acme", staff=[StaffPlan(email="ci@acme.example", duties=Duties(roles=["auditor"]), key=True)]
    )
    provision(plan)
    for days, told in ((75, []), (2, ["admin", "ci", "reviewer"]), (1, ["admin", "ci", "reviewer"])):
        clock.shift(timedelta(days=days))
        work()
        assert sorted(each.to[0] for each in mail.outbox if "expires" in each.subject) == [
            *map(acme.email, told)
        ]
    assert "A key of Helper expires soon" in words(acme.console("admin").get("/console/"))
    assert f"expires soon msk_…{own['hint']}" in words(acme.console("reviewer").get("/console/"))
    assert (works(agent), Api(own["key"]).results("/reviews"), provision(plan)) == (True, [], {})

    clock.shift(timedelta(days=13))
    assert (works(agent), Api(own["key"]).get("/reviews").status_code, works(acme.agent)) == (
        False,
        401,
        True,
    )
    assert "Expired" in words(acme.console("reviewer").get("/console/account"))
    assert list(provision(plan)) == ["ci@acme.example"]
    successor = Api(acme.seconded(acme.admin.post(f"/keys/{key_id}/rotate"))["key"])
    for days, alive in ((89, True), (2, False)):
        clock.shift(timedelta(days=days))
        assert works(successor) == alive
