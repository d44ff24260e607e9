from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from governance.errors import Invalid
from governance.models import User
from tests.world import ok, words

PASSWORD = "a long made-up phrase"


def printed_link(*command):
    call_command(*command, stdout=(printed := StringIO()))
    return next(word for word in printed.getvalue().split() if "/accounts/" in word)


def sign_in(email, password):
    return Client().post("/accounts/login/", {"login": email, "password": password})


def invite(world, email):
    return ok(world.admin.post("/invitations", {"email": email, "roles": ["auditor"]}))["url"]


def test_the_setup_link_creates_the_first_tenant_and_admin_once(database):
    first, second, client = printed_link("welcome"), printed_link("welcome"), Client()
    form = {"organisation": "Société 株式", "name": "Ada", "email": "Ada@Example.com", "password": PASSWORD}
    form["answers_requests"] = "on"
    assert client.post(first, form | {"password": "short"}).status_code == 400

    assert "Connect your first agent" in words(client.post(first, form, follow=True))
    assert "As an operator" in words(client.get("/console/account"))
    assert "Admin, Compliance" in words(client.get("/console/account"))
    assert [Client().post(url, form).status_code for url in (first, second)] == [410, 410]
    assert printed_link("welcome").endswith("/accounts/login/")
    assert sign_in("ada@example.com", PASSWORD).status_code == 302


def test_a_sign_in_link_works_once_and_can_set_a_password(acme):
    assert not User.objects.get(email=acme.email("admin")).has_usable_password()
    url, client = printed_link("sign_in_link", acme.email("admin").upper()), Client()
    assert client.get(url).status_code == 200
    assert "Overview" in words(client.post(url, {"password": PASSWORD}, follow=True))
    assert Client().post(url).status_code == 410
    assert sign_in(acme.email("admin"), PASSWORD).status_code == 302
    assert len(acme.events(action="staff.signed_in")) == 2
    with pytest.raises(CommandError, match="No account"):
        printed_link("sign_in_link", "nobody@example.com")


def test_guessing_passwords_is_throttled(acme, clock):
    Client().post(printed_link("sign_in_link", acme.email("admin")), {"password": PASSWORD})
    for _ in range(5):
        assert "not correct" in words(sign_in(acme.email("admin"), "wrong"))
    assert "Too many" in words(sign_in(acme.email("admin"), PASSWORD))
    clock.shift(301)
    assert sign_in(acme.email("admin"), PASSWORD).status_code == 302


def test_an_invitation_makes_an_account_with_its_roles_once(acme):
    url, client = invite(acme, "new@example.com"), Client()
    client.post(url, {"name": "Newcomer", "password": PASSWORD})
    assert (client.get("/console/audit").status_code, client.get("/console/reviews").status_code) == (
        200,
        403,
    )
    assert Client().get(url).status_code == 410


def test_an_invitation_never_opens_an_existing_account(acme, globex):
    url, stranger = invite(acme, globex.email("admin")), Client()
    assert stranger.post(url, {"name": "X", "password": PASSWORD})["Location"].startswith("/accounts/login/")
    assert acme.console("admin").post(url).status_code == 403

    invited = globex.console("admin")
    assert "Acme" in words(invited.post(url, follow=True))
    assert invited.get("/console/reviews").status_code == 403
    invited.post("/console/account/switch/globex")
    assert invited.get("/console/reviews").status_code == 200


def test_a_withdrawn_or_old_invitation_is_dead(acme, clock):
    withdrawn = invite(acme, "one@example.com")
    ok(acme.admin.delete(f"/invitations/{acme.admin.results('/invitations')[0]['id']}"))
    assert Client().get(withdrawn).status_code == 410
    old = invite(acme, "two@example.com")
    clock.shift(8 * 86_400)
    assert Client().get(old).status_code == 410


def test_claiming_an_address_by_invitation_gains_nothing_in_another_tenant(acme, globex):
    squatter = Client()
    squatter.post(invite(acme, globex.email("boss")), {"name": "Not the boss", "password": PASSWORD})
    with pytest.raises(Invalid, match="may not be theirs"):
        globex.hire("boss", roles=["admin"])

    Client().post(printed_link("sign_in_link", globex.email("boss")))
    globex.hire("boss", roles=["admin"])
    assert squatter.get("/console/").status_code == 302
    assert sign_in(globex.email("boss"), PASSWORD).status_code == 200
