import base64
import re
import time

from allauth.mfa.models import Authenticator
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.contrib.sessions.models import Session
from django.test import Client

from governance.models import Tenant
from tests.memsteward.accounts.test_accounts import PASSWORD, printed_link
from tests.world import ok, words

SET_UP, CODE, AGAIN = "/accounts/second-factor/on/", "/accounts/login/code/", "/accounts/again/"
NEW_KEY = "/console/agents/helper/new-key"


def code(secret):
    return {"code": TOTP(base64.b32decode(secret), 6, SHA1(), 30).generate(time.time()).decode()}


def enrol(client):
    secret = re.search(r"\b[A-Z2-7]{32}\b", words(client.get(SET_UP)))[0]
    assert secret not in str([session.get_decoded() for session in Session.objects.all()])
    assert "Incorrect code" in words(client.post(SET_UP, {"code": "nonsense"}))
    page = client.post(SET_UP, code(secret), follow=True).text
    # They are copied from the page as they stand, so each has a line to itself, with no indentation.
    return secret, re.search(r'id="codes"[^>]*>((?:\d{8}\n)+)</pre>', page)[1].split()


def by_link(world, *options, **form):
    client = Client()
    client.post(printed_link("sign_in_link", world.email("admin"), *options), form)
    return client


def is_in(client):
    return client.get("/console/audit").status_code == 200


def test_a_required_second_factor_stands_before_every_page_and_every_way_in(acme, clock):
    pages, older = by_link(acme, password=PASSWORD), acme.console("admin")
    ok(acme.admin.patch("/safeguards", {"needs_second_factor": True}))
    assert pages.post(NEW_KEY, {"permissions": "memories:read"})["Location"] == SET_UP
    secret, recovery = enrol(pages)
    assert (is_in(pages), is_in(older), len(recovery)) == (True, False, 10)
    assert secret not in str(list(Authenticator.objects.values()))
    assert recovery[0] not in words(pages.get("/accounts/second-factor/codes/"))

    linked, typed = by_link(acme), Client()
    typed.post("/accounts/login/", {"login": acme.email("admin"), "password": PASSWORD})
    linked.post(CODE, {"code": "nonsense"})
    assert (is_in(linked), is_in(typed)) == (False, False)
    for once in (code(secret), {"code": recovery[0]}):
        first, second = by_link(acme), by_link(acme)
        first.post(CODE, once)
        second.post(CODE, once)
        assert (is_in(first), is_in(second)) == (True, False)
    assert acme.events(action="staff.signed_in")[-1]["details"] == {"link": True, "second_factor": True}
    assert len(acme.events(action="staff.second_factor_failed")) == 3

    lost = by_link(acme, "--reset-second-factor")
    assert (lost.get("/console/")["Location"], is_in(pages)) == (SET_UP, False)
    assert len(acme.events(action="staff.second_factor_reset")) == 1


def test_guessing_codes_is_throttled(acme, clock):
    secret, _recovery = enrol(acme.console("admin"))
    guesser = by_link(acme)
    for _ in range(5):
        guesser.post(CODE, {"code": "nonsense"})
    assert "Too many" in words(guesser.post(CODE, code(secret)))


def test_making_a_key_needs_a_recent_sign_in_by_whatever_the_account_has(acme, clock):
    pages, keys = by_link(acme), len(acme.admin.results("/keys"))
    again = f"{AGAIN}?next={NEW_KEY}"
    clock.shift(21 * 60)
    for path in (
        NEW_KEY,
        "/console/agents/new/",
        "/console/account/new-key",
        "/accounts/password/set/",
        SET_UP,
    ):
        assert pages.post(path, {"permissions": "memories:read"})["Location"] == f"{AGAIN}?next={path}"
    assert len(acme.admin.results("/keys")) == keys

    assert "takes a new link" in words(pages.post(again))
    link = printed_link("sign_in_link", acme.email("admin"))
    assert pages.post(link, {"password": PASSWORD})["Location"] == NEW_KEY
    clock.shift(11 * 60)
    assert pages.post(NEW_KEY, {"permissions": "memories:read"}).status_code == 200  # opened in time
    assert pages.get(NEW_KEY)["Location"] == again

    assert pages.post(again, {"password": "wrong"}).status_code == 400
    assert pages.post(again, {"password": PASSWORD})["Location"] == NEW_KEY
    secret, _recovery = enrol(pages)
    clock.shift(11 * 60)
    assert pages.post(again, {"password": PASSWORD}).status_code == 400
    assert "A new key for" in words(pages.post(again, code(secret), follow=True))
    assert acme.admin.post("/agents/helper/keys").status_code == 201


def test_only_the_demos_made_up_staff_confirm_with_a_click(acme, globex, clock):
    Tenant.objects.filter(id=acme.id).update(is_demo=True)
    pages = acme.console("admin")
    assert pages.post(f"{AGAIN}?next=https://example.org/")["Location"] == "/console/"
    pages.post(
        ok(globex.admin.post("/invitations", {"email": acme.email("admin"), "roles": ["admin"]}))["url"]
    )
    assert "takes a new link" in words(pages.post(AGAIN))


def test_erasing_needs_a_recent_sign_in(acme, clock):
    acme.agent.remember("Likes tea")
    request = ok(acme.compliance.post("/privacy-requests", {"subject": "alice", "type": "erasure"}))["id"]
    pages = acme.console("compliance")
    clock.shift(21 * 60)
    pages.post(f"/console/requests/{request}/approve")
    assert pages.post(f"/console/requests/{request}/erasure/confirm")["Location"].startswith(AGAIN)
    assert ok(acme.compliance.get(f"/privacy-requests/{request}"))["status"] == "received"
