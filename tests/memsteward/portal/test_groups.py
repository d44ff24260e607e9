"""Teams follow the groups of a real OpenID Connect provider on loopback."""

import pytest
from django.test import Client

from tests.memsteward.accounts.test_oidc import configure, issuer, provider  # noqa: F401
from tests.memsteward.compat.connecting import ALICE, App, answer_in, open_up, press
from tests.memsteward.portal.test_front_door import PROVIDER
from tests.world import ok


@pytest.fixture
def sign_in(acme, provider, issuer, configure):  # noqa: F811
    configure(issuer, text=PROVIDER)
    open_up(acme, new_people_from=["people.example"])
    ok(acme.admin.patch("/teams/finance", {"groups": ["money", "books"]}))

    def arrive(address=ALICE, browser=None, **claims):
        provider.put(
            "/users/one", json={"email": address, "email_verified": True} | claims
        ).raise_for_status()
        browser = browser or Client(HTTP_HOST="localhost")
        start = browser.get("/accounts/oidc/acme.portal/")["Location"]
        return browser.get(provider.post(start, data={"sub": "one"}).headers["Location"], follow=True)

    return arrive


def members(acme, team="finance"):
    return [each["subject"] for each in acme.admin.results(f"/teams/{team}/members")]


def test_membership_follows_the_claim_and_only_a_whole_claim(acme, sign_in):
    sign_in(groups=["books"], email_verified=False)
    assert members(acme) == []
    sign_in(groups=["canteen", "books", {"odd": 1}])
    assert members(acme) == ["alice"]
    for silent in ({}, {"groups": [], "hasgroups": True}, {"groups": [], "_claim_names": {"groups": "src1"}}):
        sign_in(**silent)
        assert members(acme) == ["alice"], silent
    sign_in(groups="bookshelf")
    assert (members(acme), members(acme, "support")) == ([], ["alice"])
    assert len(acme.events(action="team.member_removed")) == 1


def test_someone_new_joins_their_teams_when_they_connect_and_not_before(acme, sign_in):
    app, browser = App(), Client(HTTP_HOST="localhost")
    browser.get(app.address())
    page = sign_in("zed@people.example", browser, groups=["money"])
    assert members(acme) == []
    ok(app.exchange(answer_in(press(browser, page, "Allow"))["code"]))
    assert members(acme) == ["zed@people.example"]
