import re

import pytest
from django.test import Client

from memsteward.portal import entry
from tests.mail_server import mail_to
from tests.memsteward.accounts.test_oidc import configure, issuer, provider, register  # noqa: F401
from tests.world import ok, words

DOOR, ALICE, STRANGER = "/privacy/acme", "alice@people.example", "zed@people.example"
PROVIDER = """
[[portal_providers]]
tenant = "acme"
name = "Acme account"
issuer = "{issuer}"
client_id = "portal"
client_secret = "made-up"
"""


@pytest.fixture
def door(acme, inbox):
    ok(acme.admin.patch("/portal-settings", {"public_entry": True}))
    ok(acme.agent.post("/subjects/aliases", {"subject": "alice", "alias": ALICE, "type": "email"}))
    acme.agent.remember("Likes tea")


def knock(address):
    client = Client()
    return client, client.post(DOOR, {"email": address}, follow=True)


def code_for(inbox, address):
    return re.search(r"\b\d{6}\b", mail_to(inbox, address)[-1])[0]


def come_in(inbox, typed, address=None):
    client, _page = knock(typed)
    return client, client.post(f"{DOOR}/code", {"code": code_for(inbox, address or typed)}, follow=True)


def test_it_is_shut_until_an_admin_opens_it(acme, inbox):
    assert [Client().get(each).status_code for each in (DOOR, "/privacy/no-such")] == [404, 404]


def test_a_code_opens_the_portal_of_whoever_has_the_alias(door, inbox, clock):
    client, page = come_in(inbox, " Alice@People.example ", ALICE)
    assert "Likes tea" in words(page)
    assert f'value="{ALICE}"' in client.get("/portal/data/ask/access").text
    del client.cookies[entry.COOKIE]  # as when a second press has aborted the answer
    assert "Likes tea" in words(client.post(f"{DOOR}/code", {"code": "again"}, follow=True))
    clock.shift(11)
    assert "Start again" in words(client.get(f"{DOOR}/enter", follow=True))


def test_known_and_unknown_addresses_get_the_same_pages_and_mail(door, inbox):
    pages = [words(knock(each)[1]).replace(each, "") for each in (ALICE, STRANGER)]
    mails = [re.sub(r"\d{6}", "", mail_to(inbox, each)[0]) for each in (ALICE, STRANGER)]
    assert (pages[0], mails[0]) == (pages[1], mails[1])


def test_an_address_in_a_memory_opens_nothing_but_its_reader_can_ask(acme, door, inbox):
    acme.agent.remember(f"Email is {STRANGER}", "bob")
    client, page = come_in(inbox, STRANGER)
    assert ("know no one by" in words(page), client.get("/portal/").status_code) == (True, 403)
    for _press in range(2):
        page = client.post(f"{DOOR}/enter", {"type": "erasure", "details": "Customer 77"}, follow=True)
    assert "We have your request" in words(page)
    assert "We have your request" in mail_to(inbox, STRANGER)[0]
    (request,) = acme.compliance.results("/privacy-requests")
    assert (request["status"], request["runs_at"], request["identity_confirmed_on"]) == (
        "waiting",
        None,
        None,
    )


def test_a_code_is_for_its_own_browser_a_few_tries_and_a_short_while(door, inbox, clock):
    client, _page = knock(ALICE)
    code = code_for(inbox, ALICE)
    assert "Start again" in words(Client().post(f"{DOOR}/code", {"code": code}, follow=True))
    assert "Start again" in words(client.get(f"{DOOR}/enter", follow=True))
    for _try in range(5):
        client.post(f"{DOOR}/code", {"code": "x"})
    assert "tried too often" in words(client.post(f"{DOOR}/code", {"code": code}))

    client, _page = knock(ALICE)
    code = code_for(inbox, ALICE)
    clock.shift(16 * 60)
    assert "Start again" in words(client.post(f"{DOOR}/code", {"code": code}, follow=True))


def test_codes_are_throttled_and_a_slip_is_named(door, inbox):
    assert "does not look like an email" in words(knock("alice@")[1])
    pages = [words(knock(ALICE)[1]) for _time in range(4)]
    assert (["Too many codes" in each for each in pages], len(mail_to(inbox, ALICE))) == (
        [False] * 3 + [True],
        3,
    )


@pytest.mark.parametrize(("verified", "expected"), [(True, "Likes tea"), (False, "no confirmed email")])
def test_the_peoples_provider_leads_there_too(door, provider, issuer, configure, verified, expected):  # noqa: F811
    configure(issuer, text=PROVIDER)
    register(provider, "customer-1", ALICE, [], email_verified=verified)
    client = Client(HTTP_HOST="localhost")
    start = re.search(r'href="(/accounts/oidc/[^"]+)"', client.get(DOOR).text)[1]
    back = provider.post(client.get(start)["Location"], data={"sub": "customer-1"}).headers["Location"]
    assert expected in words(client.get(back, follow=True))
    assert client.get("/console/").status_code == 302


def test_an_officer_can_act_on_what_a_stranger_adds(acme, desk, door, inbox):
    client, _page = come_in(inbox, STRANGER)
    for details in ("", "I am alice", "I am alice"):
        client.post(f"{DOOR}/enter", {"type": "access", "details": details})
    (request,) = acme.compliance.results("/privacy-requests")
    page = words(acme.console("compliance").get(f"/console/requests/{request['id']}"))
    assert (page.count("I am alice"), "Not confirmed" in page) == (1, True)
    ok(acme.compliance.patch(f"/privacy-requests/{request['id']}", {"subject": "alice"}))
    desk.do(request["id"], "identity", method="Called back")
    desk.do(request["id"], "approve")
    assert "Download it here" in mail_to(inbox, STRANGER)[-1]


def test_the_door_opens_with_a_slash_too(door):
    assert Client().get(f"{DOOR}/").status_code == 200
