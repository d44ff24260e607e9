"""Against a real OpenID Connect provider on loopback."""

import re
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from django.test import Client
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect

from governance.models import Staff
from memsteward.config import providers
from memsteward.config.environment import SetupError
from tests.memsteward.accounts.test_accounts import PASSWORD, invite, printed_link, sign_in
from tests.memsteward.accounts.test_second_factor import CODE, NEW_KEY, SET_UP, code, enrol, is_in
from tests.memsteward.operations.local.running import closed_url
from tests.world import Api, ok, words

FILE = """
[[providers]]
tenant = "acme"
name = "Acme ID"
issuer = "{issuer}"
client_id = "memsteward"
client_secret = "made-up"
{more}
[providers.roles]
admin = ["it-leads"]
auditor = "audit"
"""


@pytest.fixture(scope="module")
def issuer():
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread() as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        yield f"http://127.0.0.1:{server.server_port}"


@pytest.fixture
def configure(settings, tmp_path):
    def write(issuer, more="", encoding="utf-8", text=FILE):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.toml"
        path.write_text(text.format(issuer=issuer, more=more), encoding, newline="\r\n")
        settings.OIDC_FILE = str(path)

    return write


@pytest.fixture
def provider(issuer, configure):
    configure(issuer)
    with httpx.Client(base_url=issuer, trust_env=False) as client:
        yield client


def register(provider, sub, email, groups, **claims):
    claims = {"email": email, "email_verified": True, "groups": groups, "name": "Sam Sample"} | claims
    provider.put(f"/users/{sub}", json=claims).raise_for_status()


def arrive(provider, sub, *person, client=None, start="/accounts/oidc/acme/", **claims):
    """Sign in, and return the client with the page that it ends on."""
    if person:
        register(provider, sub, *person, **claims)
    client = client or Client()
    authorize = client.get(start, HTTP_HOST="localhost")["Location"]
    assert "code_challenge" in parse_qs(urlsplit(authorize).query)
    back = provider.post(authorize, data={"sub": sub}).headers["Location"]
    return client, client.get(back, HTTP_HOST="localhost")


def roles_of(world, email):
    return [post["roles"] for post in world.admin.results("/staff") if post["email"] == email]


def test_groups_give_change_and_take_away_roles(acme, provider):
    email = "sam@acme.example"
    pages, _reply = arrive(provider, "sam", email.upper(), ["it-leads", "audit", "canteen"])
    assert roles_of(acme, email) == [["admin", "auditor"]]
    key = Api(re.search(r"msk_\w+", words(pages.post("/console/account/new-key")))[0])
    post = f"/staff/{acme.admin.results('/staff')[0]['id']}"
    assert acme.admin.patch(post, {"roles": ["compliance"]}).status_code == 400

    arrive(provider, "sam", "renamed@acme.example", "audit")
    assert (roles_of(acme, email), pages.get(NEW_KEY).status_code) == ([["auditor"]], 403)
    assert "None of your groups" in words(arrive(provider, "sam", email, ["canteen"])[1])
    assert (is_in(pages), key.get("/tenant").status_code) == (False, 401)

    assert is_in(arrive(provider, "sam", email, ["audit"])[0])
    ok(acme.admin.delete(f"/staff/{acme.admin.results('/staff')[0]['id']}"))
    assert "An admin removed you" in words(arrive(provider, "sam")[1])
    invite(acme, email)
    assert is_in(arrive(provider, "sam")[0])


@pytest.mark.parametrize(
    ("claims", "reason"),
    [
        ({"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {}}}, "too many groups"),
        ({"hasgroups": True}, "too many groups"),
        ({}, "sent no “groups” claim"),
    ],
)
def test_groups_that_the_provider_does_not_list_remove_no_one(acme, provider, claims, reason):
    email = "sam@acme.example"
    pages, _reply = arrive(provider, "sam", email, ["audit"])
    provider.put("/users/sam", json={"email": email, "email_verified": True} | claims).raise_for_status()
    refused, reply = arrive(provider, "sam")
    assert reason in words(reply)
    assert (is_in(refused), is_in(pages), roles_of(acme, email)) == (False, True, [["auditor"]])

    arrive(provider, "sam", email, [])
    assert roles_of(acme, email) == []


@pytest.mark.parametrize(
    ("name", "claims"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["audit"]}}),
        ("resource_access.acme.app.roles", {"resource_access": {"acme.app": {"roles": ["audit"]}}}),
        ("https://acme.example/roles", {"https://acme.example/roles": ["audit"]}),
        ("project:roles", {"project:roles": {"audit": {"1": "acme.example"}}}),
        ("roles", {"roles": ["audit"], "_claim_names": {"groups": "src1"}}),
    ],
)
def test_the_groups_can_be_in_a_nested_claim(acme, provider, issuer, configure, name, claims):
    configure(issuer, f'groups_claim = "{name}"')
    arrive(provider, "sam", "sam@acme.example", ["it-leads"], **claims)
    assert roles_of(acme, "sam@acme.example") == [["auditor"]]


@pytest.mark.parametrize(("groups", "left"), [([], []), (["audit"], [["auditor"]])])
def test_groups_do_not_take_away_the_only_admin(acme, provider, groups, left):
    email = acme.email("admin")
    assert is_in(arrive(provider, "boss", email, ["it-leads"])[0])
    refused, reply = arrive(provider, "boss", email, groups)
    assert "the only admin" in words(reply)
    assert (is_in(refused), roles_of(acme, email)) == (False, [["admin"]])

    arrive(provider, "kim", "kim@acme.example", ["it-leads"])
    arrive(provider, "boss")
    with acme.entered():
        assert [each.roles for each in Staff.objects.filter(user__email=email, removed_at=None)] == left


def test_a_provider_opens_its_own_tenant_and_never_the_account(acme, globex, provider):
    boss = globex.email("admin")
    Client().post(printed_link("sign_in_link", boss), {"password": PASSWORD})
    claimed, _reply = arrive(provider, "impostor", boss, ["it-leads"])
    assert "Globex" not in words(claimed.get("/console/account"))
    assert claimed.post("/console/account/switch/globex").status_code == 404
    for path in ("/accounts/password/change/", "/accounts/password/set/", SET_UP):
        assert claimed.post(path).status_code == 403
    assert globex.events(action="staff.signed_in")[-1]["details"]["link"]
    assert "Acme" not in words(sign_in(boss, PASSWORD).client.get("/console/account"))


def test_an_address_claimed_by_invitation_does_not_inherit_the_providers_post(
    acme, globex, provider, settings
):
    squatter = Client()
    squatter.post(invite(globex, "cto@acme.example"), {"name": "Not the CTO", "password": PASSWORD})
    arrive(provider, "cto", "cto@acme.example", ["it-leads"])
    assert squatter.post("/console/account/switch/acme").status_code == 404
    settings.OIDC_FILE = ""
    assert squatter.post("/console/account/switch/acme").status_code == 404


def test_only_a_verified_address_of_a_listed_domain_finds_a_post_and_only_once(
    acme, provider, issuer, configure
):
    configure(issuer, 'domains = ["acme.example"]\nonly = true')
    assert "single sign-on" in words(acme.console("admin").get("/console/"))
    email = acme.email("auditor")
    assert arrive(provider, "a", email, ["audit"], email_verified=False)[1].status_code == 403
    assert arrive(provider, "b", "b@elsewhere.example", ["audit"])[1].status_code == 403
    assert is_in(arrive(provider, "c", email, ["audit"])[0])
    assert "another account" in words(arrive(provider, "d", email, ["audit"])[1])

    configure(issuer.replace("127.0.0.1", "localhost"))
    assert is_in(arrive(provider, "d")[0])

    rescued = Client()
    rescued.post(printed_link("sign_in_link", email))
    assert is_in(rescued)


def test_a_required_second_factor_holds_unless_the_provider_gives_one(acme, provider, issuer, configure):
    ok(acme.admin.patch("/safeguards", {"needs_second_factor": True}))
    pages, _reply = arrive(provider, "kim", "kim@acme.example", ["audit"])
    assert not is_in(pages)
    secret, _recovery = enrol(pages)
    pages, reply = arrive(provider, "kim")
    assert (reply["Location"], is_in(pages)) == (CODE, False)
    pages.post(CODE, code(secret))
    assert is_in(pages)

    configure(issuer, "gives_second_factor = true")
    assert is_in(arrive(provider, "lee", "lee@acme.example", ["audit"])[0])


def test_a_forged_cancelled_or_unanswered_sign_in_is_explained(acme, provider, configure):
    client = Client()
    authorize = client.get("/accounts/oidc/acme/", HTTP_HOST="localhost")["Location"]
    someone_elses = provider.post(authorize, data={"sub": "sam"}).headers["Location"]
    assert Client().get(someone_elses).status_code == 401
    assert "cancelled" in words(
        client.get(provider.post(authorize, data={"action": "deny"}).headers["Location"])
    )
    configure(closed_url())
    assert "could not be reached" in words(client.get("/accounts/oidc/acme/"))


def test_the_file_reads_however_it_was_saved_and_its_faults_are_named(configure):
    for encoding in ("utf-8-sig", "utf-16"):
        configure("https://id.example/", encoding=encoding)
        assert providers.configured()["acme"].issuer == "https://id.example"
    for issuer, more, text, fault in [
        ("http://id.example", "", FILE, "issuer: Use an https"),
        ("https://id.example", "group_claim = 'x'", FILE, "group_claim: Unknown field"),
        ("https://id.example", "", FILE.replace("admin", "owner"), "owner: Unknown field"),
        ("https://id.example", "", FILE * 2, "two providers"),
        ("https://id.example", "[", FILE, "not valid TOML"),
    ]:
        configure(issuer, more, text=text)
        with pytest.raises(SetupError, match=fault):
            providers.configured()


@pytest.mark.slow
def test_in_a_browser_from_the_sign_in_page_to_a_key_and_a_second_factor(
    acme, provider, site, browser, clock
):
    register(provider, "sam", "sam@acme.example", ["it-leads"])
    page, complaints = browser.new_page(), []
    page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
    page.on(
        "console",
        lambda message: "Content Security Policy" in message.text and complaints.append(message.text),
    )

    def authorize(link):
        page.get_by_role("link", name=link).click()
        page.get_by_placeholder("sub").fill("sam")
        page.get_by_role("button", name="Authorize").click()

    page.goto(f"{site}/console/agents")
    authorize("Sign in with Acme ID")
    expect(page.get_by_role("heading", name="Agents")).to_be_visible()
    expect(page.get_by_role("link", name="Sam Sample Admin")).to_be_visible()

    clock.shift(11 * 60)
    page.goto(site + NEW_KEY)
    authorize("Sign in again with Acme ID")
    page.get_by_role("button", name="Make the key").click()
    expect(page.locator("#secret")).to_contain_text("msk_")

    page.goto(site + SET_UP)
    expect(page.locator(".qr svg")).to_be_visible()
    page.get_by_label("Authenticator code").fill(code(page.locator("#secret").inner_text())["code"])
    page.get_by_role("button", name="Turn it on").click()
    expect(page.get_by_role("heading", name="Your recovery codes")).to_be_visible()
    assert complaints == []
