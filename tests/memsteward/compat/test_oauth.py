"""The protocol and its guards. tests/peers/ has the official client, in a browser."""

import base64
import re

import pytest
from django.test import Client

from governance.auth import mcp_clients
from governance.models import McpClient
from tests.mail_server import mail_to
from tests.memsteward.compat.connecting import (
    ALICE,
    BACK,
    HOST,
    App,
    allow,
    answer_in,
    open_up,
    press,
    register,
    signed_in,
)
from tests.memsteward.compat.test_mcp import call, post, rpc
from tests.world import Api, at_once, ok, words


@pytest.fixture
def app(acme):
    open_up(acme)
    return App()


def error_of(response):
    return response.json().get("error")


def test_a_client_with_only_the_address_finds_its_way_through_the_front_door(acme, app, inbox, settings):
    acme.agent.remember("Likes tea")
    acme.agent.remember("Plays chess", "bob")
    challenge = Client().post("/mcp")["WWW-Authenticate"]
    resource = ok(Client().get(re.match(r'Bearer resource_metadata="([^"]+)"', challenge)[1]))
    assert resource["resource"] == f"{settings.SITE_URL}/mcp"
    server = ok(
        Client().get(f"{resource['authorization_servers'][0]}/.well-known/oauth-authorization-server")
    )
    assert app.address().startswith(server["authorization_endpoint"].removeprefix(settings.SITE_URL))

    browser = Client()
    assert "Sign in to connect an app" in words(browser.get(app.address(), follow=True))
    browser.post("/privacy/acme", {"email": ALICE})
    assert browser.get(app.address())["Location"] == "/privacy/acme", "an unconfirmed address opened it"
    browser.post("/privacy/acme", {"email": ALICE})
    code = re.search(r"\b\d{6}\b", mail_to(inbox, ALICE)[-1])[0]
    page = browser.post("/privacy/acme/code", {"code": code}, follow=True)
    assert all(each in words(page) for each in ("“Chatty”", f"Access goes to {HOST}", ALICE, "Delete your"))
    answer = answer_in(press(browser, page, "Allow"))
    assert (answer["state"], answer["iss"]) == ("a b&c", server["issuer"])

    app.tokens = ok(app.exchange(answer["code"]))
    assert [each["text"] for each in app.call("list")["memories"]] == ["Likes tea"]
    assert "nothing here" in call(app.api, "bob", "list")
    assert "secret" in app.call("remember", text=f"Uses {app.tokens['refresh_token']}")
    assert browser.get(app.address())["Location"] == "/privacy/acme", "one sign-in served twice"


def test_a_token_works_at_the_mcp_server_alone_and_is_no_key(acme, app):
    keys = acme.admin.results("/keys")
    assert app.connect(acme).works()
    assert app.api.get("/memories").status_code == 401
    mem0 = Client().get("/compat/mem0/v1/ping/", headers={"Authorization": f"Token {app.api.key}"})
    assert mem0.status_code == 401
    refused = post(Api(app.tokens["refresh_token"]), rpc("ping"))
    assert (refused.status_code, "invalid_token" in refused["WWW-Authenticate"]) == (401, True)
    assert [each["id"] for each in acme.admin.results("/keys")] == [each["id"] for each in keys]


def test_a_token_has_what_was_asked_for_and_nothing_that_the_agent_gains(acme, app):
    allow(acme, clients=[])
    ok(acme.admin.patch("/agents/planner", {"ceiling": "normal"}))
    allow(acme, "planner")
    app.connect(acme, scope="memories:read memories:delete subjects:erase offline_access")
    assert app.tokens["scope"] == "memories:read"
    acme.agent.remember("Pays by invoice", purpose="billing")
    acme.agent.remember("Email is alice@home.example")

    more = {"permissions": ["memories:read", "memories:write", "memories:delete"], "ceiling": "sensitive"}
    acme.seconded(acme.admin.patch("/agents/planner", more | {"purposes": ["personalization", "billing"]}))
    assert [each["name"] for each in ok(post(app.api, rpc("tools/list")))["result"]["tools"]] == [
        "recall",
        "list",
    ]
    assert app.call("list")["memories"] == []
    assert len(App().connect(acme).call("list")["memories"]) == 2
    ok(acme.admin.patch("/agents/planner", {"permissions": []}))
    assert "memories:read" in app.call("list")


def test_nothing_is_sent_to_an_address_that_is_not_both_registered_and_allowed(acme):
    app = App()
    assert Client().get(app.address()).status_code == 403, "it is on by default"
    allow(acme)
    assert Client().get(app.address()).status_code == 403, "the front door is shut"
    open_up(acme, clients=[BACK, "localhost"])
    local = App("http://127.0.0.1:5000/back")
    cases = [
        (app.address(), 302),
        (app.address(client_id="nobody"), 400),
        (app.address() + "&redirect_uri=https://other.example/", 400),
        *((app.address(redirect_uri=each), 400) for each in (f"{BACK}/", f"{BACK}?a", f"{HOST}:8/callback")),
        (App(f"{HOST}/other").address(), 403),
        (App(f"{HOST}.other.example/callback").address(response_type="token"), 403),
        (local.address(redirect_uri="http://127.0.0.1:6000/back"), 302),
        (local.address(redirect_uri="http://127.0.0.1:6000/other"), 400),
        (local.address(redirect_uri="http://127.0.0.1:1@other.example/back"), 400),
    ]
    assert [(address, Client().get(address).status_code) for address, _status in cases] == cases


def test_a_faulty_request_or_a_no_goes_back_to_the_client_without_a_code(acme, app):
    for changes, error in [
        ({"code_challenge": ""}, "invalid_request"),
        ({"code_challenge": "short"}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": ""}, "invalid_request"),
        ({"state": "x" * 3000}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ]:
        assert answer_in(signed_in(acme).get(app.address(**changes)))["error"] == error, changes
    browser = signed_in(acme)
    answer = answer_in(press(browser, browser.get(app.address()), "Do not allow"))
    assert (answer["error"], "code" in answer, acme.events(action="authorisation.given")) == (
        "access_denied",
        False,
        [],
    )


def test_a_code_needs_its_client_verifier_and_address_and_works_once_for_five_minutes(acme, app, clock):
    code = app.code(acme)
    for changes, error in [
        ({"code_verifier": "x" * 43}, "invalid_grant"),
        ({"code_verifier": ""}, "invalid_grant"),
        ({"client_id": App().id}, "invalid_grant"),
        ({"client_id": "\0"}, "invalid_client"),
        ({"redirect_uri": f"{HOST}/other"}, "invalid_request"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"grant_type": "client_credentials"}, "unsupported_grant_type"),
    ]:
        assert error_of(app.exchange(code, **changes)) == error, changes
    app.tokens = ok(app.exchange(code))
    assert app.works()
    assert (error_of(app.exchange(code)), app.has_ended()) == ("invalid_grant", True)

    code = app.code(acme)
    clock.shift(301)
    assert error_of(app.exchange(code)) == "invalid_grant"


def test_a_refresh_replaces_both_tokens_and_a_spent_one_ends_it_all(acme, app, clock):
    first = app.connect(acme).tokens
    clock.shift(first["expires_in"] + 1)
    assert not app.works()
    assert error_of(App().refresh(first["refresh_token"])) == "invalid_grant"
    second = ok(app.refresh())
    ok(app.refresh())
    assert (app.works(), post(Api(second["access_token"]), rpc("ping")).status_code) == (True, 401)
    assert (error_of(app.refresh(first["refresh_token"])), app.has_ended()) == ("invalid_grant", True)
    assert [each["result"] for each in acme.events(action="authorisation.ended")] == ["reused"]


def test_only_one_of_two_simultaneous_exchanges_gets_tokens(acme, app):
    code = app.code(acme)
    replies = at_once(lambda: app.exchange(code), lambda: app.exchange(code))
    assert sorted(each.status_code for each in replies) == [200, 400]


def test_a_client_with_a_secret_has_to_show_it(acme, app):
    app = App(token_endpoint_auth_method=None)
    secret = app.registration["client_secret"]
    basic = {"Authorization": f"Basic {base64.b64encode(f'{app.id}:{secret}'.encode()).decode()}"}
    code = app.code(acme)
    for wrong in ({}, {"client_secret": "wrong"}, {"headers": {"Authorization": "Basic é"}}):
        assert app.exchange(code, **wrong).status_code == 401
    app.tokens = ok(app.exchange(code, headers=basic, client_id=""))
    assert (app.send("revoke", token=app.api.key).status_code, app.works()) == (401, True)
    ok(app.send("revoke", token=app.api.key, client_secret=secret))
    assert not app.works()


def test_registration_refuses_what_is_unsafe_and_is_bounded(acme, app, monkeypatch):
    unsafe = (
        "http://chat.example/",
        "javascript:alert(1)",
        f"{BACK}#a",
        "https://a@b.example/",
        "https://a.example\\@b/",
    )
    for uris in (
        *([each] for each in unsafe),
        [],
        BACK,
        [f"{BACK}{n}" for n in range(11)],
        [BACK + "x" * 500],
    ):
        assert error_of(register(redirect_uris=uris)) == "invalid_redirect_uri", uris
    for metadata in ({"client_name": 1}, {"token_endpoint_auth_method": "tls"}, {"logo_uri": "x" * 20_000}):
        assert error_of(register(**metadata)) == "invalid_client_metadata"

    app.connect(acme)
    monkeypatch.setattr(mcp_clients, "MAX_UNUSED", 3)
    assert {register().status_code for _time in range(20)} == {201, 429}
    assert (McpClient.objects.count(), app.refresh().status_code) == (4, 200)


def test_the_page_shows_a_name_as_text_is_never_framed_and_agrees_only_to_what_it_showed(acme, app):
    ok(acme.admin.patch("/portal-settings", {"frame_origins": ["https://app.example"]}))
    app, browser = App(client_name="<b>Bank\u202e</b>"), signed_in(acme)
    page = browser.get(app.address())
    assert "“<b>Bank </b>”" in words(page)
    assert "frame-ancestors 'none'" in page["Content-Security-Policy"]
    assert browser.post(app.address(), {"offer": "any"}).status_code == 403

    ok(acme.admin.patch("/agents/helper", {"purposes": ["billing"]}))
    page = press(browser, page, "Allow")
    assert "out of date" in words(page)
    first = press(browser, page, "Allow")
    assert press(browser, page, "Allow")["Location"] == first["Location"]
    assert len(acme.events(action="authorisation.given")) == 1


def test_a_portal_link_is_not_enough_since_an_agent_can_make_one(acme, app):
    assert acme.portal().post(app.address(), {"offer": "any"})["Location"] == "/privacy/acme"


def test_a_stranger_connects_only_from_a_listed_domain_and_is_known_only_once_they_agree(acme, app):
    def may_connect(address):
        return "cannot be connected" not in words(signed_in(acme, address).get(app.address()))

    assert not may_connect("zed@people.example")
    allow(acme, new_people_from=["@People.example"])
    addresses = "zed@people.example", "zed@notpeople.example", "zed@sub.people.example"
    assert list(map(may_connect, addresses)) == [True, False, False]
    assert acme.admin.results("/subjects", subject=addresses[0]) == []
    app.connect(acme, addresses[0]).call("remember", text="Owns a kayak")
    assert acme.agent.recalled("kayak", addresses[0]) == ["Owns a kayak"]


def test_the_person_names_their_organisation_and_chooses_among_its_agents(acme, globex, app):
    open_up(globex)
    allow(globex, "planner")
    globex.agent.remember("Plays golf")
    assert "Globex" not in words(Client().get(app.address()))
    assert "No organisation of that name" in words(Client().get(app.address(organisation="initech")))
    elsewhere = signed_in(acme).get(app.address(organisation=" GLOBEX"))
    assert elsewhere["Location"] == "/privacy/globex"

    page = words(signed_in(globex).get(app.address(organisation="globex")))
    assert re.findall(r"As (\w+), it may", page) == ["Helper", "Planner"]
    assert app.connect(globex, organisation="globex").call("list")["memories"][0]["text"] == "Plays golf"
    assert acme.admin.results("/authorisations") == []
