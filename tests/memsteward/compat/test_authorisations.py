"""Who may connect, and everything that ends a connection."""

from datetime import timedelta

import pytest

from governance.staff import offboarding
from tests.browsing import form_on
from tests.memsteward.compat.connecting import HOST, App, allow, open_up
from tests.workflows.compliance.privacy.desk import Desk, unpacked
from tests.world import ok, refusal, turned_back, words, work
from workflows.replay import replay


@pytest.fixture
def app(acme):
    open_up(acme)
    return App().connect(acme)


def by_the_person(acme, app):
    portal = acme.portal()
    assert f"Chatty Access goes to {HOST}" in words(portal.get("/portal/choices"))
    assert "Chatty" not in words(acme.portal("bob").get("/portal/choices"))
    form_on(portal, "/portal/choices", "Disconnect").send(portal)


def by_an_admin(acme, app):
    (row,) = acme.admin.results("/authorisations", agent="helper")
    assert acme.admin.results("/authorisations", agent="planner") == []
    ok(acme.admin.delete(f"/authorisations/{row['id']}"))


def by_the_client(acme, app):
    ok(App().send("revoke", token=app.tokens["refresh_token"]))
    assert app.works(), "another client revoked it"
    ok(app.send("revoke", token=app.tokens["refresh_token"]))


def by_barring_the_client(acme, app):
    allow(acme, clients=["localhost"])
    allow(acme)


def by_switching_off(acme, app):
    for enabled in (False, True):
        ok(acme.admin.patch("/agents/helper", {"enabled": enabled}))


def by_a_merge(acme, app):
    acme.agent.remember("Plays chess", "bob")
    ok(acme.agent.post("/subjects/merge", {"subject": "alice", "into": "bob"}))


def by_losing_the_alias(acme, app):
    (alias,) = acme.agent.results("/subjects", subject="alice")[0]["aliases"]
    ok(acme.agent.delete(f"/subjects/aliases/{alias['id']}"))


def by_erasure(acme, app):
    ok(acme.agent.delete("http://testserver/compat/mem0/v2/entities/user/alice/"))


@pytest.mark.parametrize(
    ("end", "cause", "sentence"),
    [
        (by_the_person, "withdrawn", f"disconnected {HOST} from Helper"),
        (by_an_admin, "withdrawn", f"disconnected {HOST} from Helper"),
        (by_the_client, "revoked", "was ended by that client"),
        (by_barring_the_client, "client_removed", "no longer allowed"),
        (by_switching_off, "agent_off", "agent was switched off"),
        (by_a_merge, "ids_changed", "their ids changed"),
        (by_losing_the_alias, "ids_changed", "their ids changed"),
        (by_erasure, "erased", "ended with their erasure"),
    ],
)
@pytest.mark.replays("authorisation.ended")
def test_it_ends_at_once_and_no_restore_brings_it_back(acme, app, end, cause, sentence):
    with turned_back():
        end(acme, app)
        assert app.has_ended()
        assert [each["result"] for each in acme.events(action="authorisation.ended")] == [cause]
        assert sentence in words(acme.console("auditor").get("/console/audit"))
    assert app.works()
    replay()
    assert app.has_ended()


def test_a_restore_ends_the_rest_too_since_their_tokens_may_have_been_spent(app):
    offboarding.close_every_way_in()
    assert app.has_ended()


def test_no_refresh_takes_it_past_thirty_days(acme, app, clock):
    clock.shift(timedelta(days=30, minutes=-10))
    assert ok(app.refresh())["expires_in"] <= 600
    clock.shift(601)
    assert app.has_ended()
    work()
    assert [each["result"] for each in acme.events(action="authorisation.ended")] == ["expired"]


def test_a_new_client_waits_for_a_second_approver_who_sees_where_memories_would_go(acme, app):
    admin = acme.console("admin")
    form = form_on(admin, "/console/mcp/agents/helper", "Save")
    assert "wait for a second" in words(
        form.send(admin, follow=True, clients=f"{HOST}\r\nhttps://new.example/")
    )
    waiting = ok(acme.admin.get("/agents/helper/mcp"))
    assert (waiting["clients"], waiting["waiting_clients"]) == ([HOST], ["https://new.example"])
    new = App("https://new.example/back")
    assert (app.works(), admin.get(new.address()).status_code) == (True, 403)
    assert "sent to: https://new.example" in words(acme.console("compliance").get("/console/safeguards"))
    acme.seconded()
    assert new.connect(acme).works()

    ok(acme.admin.patch("/agents/helper/mcp", {"clients": ["localhost"]}))
    ok(acme.admin.patch("/agents/helper/mcp", {"clients": []}))
    assert acme.admin.results("/second-approvals", status="waiting") == []


def test_more_reach_waits_too_for_an_agent_that_has_clients_and_no_key(acme):
    for key in acme.admin.results("/agents/planner/keys"):
        ok(acme.admin.post(f"/keys/{key['id']}/revoke"))
    allow(acme, "planner")
    reply = ok(acme.admin.patch("/agents/planner", {"purposes": ["personalization", "billing"]}))
    assert reply["purposes"] == ["personalization"]


def test_an_entry_that_could_never_match_is_refused(acme):
    for body in [
        *({"clients": [each]} for each in ("*", "chat.example", "http://chat.example", "https://*.example")),
        {"clients": [f"{HOST}/{n}" for n in range(21)]},
        {"new_people_from": ["*.example"]},
    ]:
        assert refusal(acme.admin.patch("/agents/helper/mcp", body))[0] == 400, body


@pytest.mark.replays("record.governance.mcpaccess")
def test_a_restore_keeps_the_list_of_clients_as_it_last_stood(acme):
    allow(acme)
    with turned_back():
        allow(acme, clients=["localhost"])
    replay()
    assert ok(acme.admin.get("/agents/helper/mcp"))["clients"] == ["localhost"]


def test_moving_the_agent_to_another_application_ends_it(acme, app):
    ok(acme.admin.patch("/agents/helper", {"name": "Still the helper"}))
    assert app.works()
    ok(acme.admin.patch("/agents/helper", {"application": "hr"}))
    assert not app.works()


def test_the_package_names_where_the_client_is(acme, app):
    desk = Desk(acme)
    request = desk.run("access")
    data, page = unpacked(acme.portal().post(f"/portal/data/requests/{request}/package"))
    assert [each["name"] for each in data["recipients"] if each["type"] == "app"] == [HOST]
    assert HOST in page
