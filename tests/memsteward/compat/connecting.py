"""An MCP client and its person, going through OAuth over HTTP."""

import base64
import hashlib
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.conf import settings
from django.test import Client

from governance.portal import codes as checks
from memsteward.portal import codes
from tests.browsing import forms_in
from tests.memsteward.compat.test_mcp import call, post, rpc
from tests.world import Api, ok

ALICE, HOST = "alice@people.example", "https://chat.example"
BACK = f"{HOST}/callback"


def allow(world, agent="helper", **settings):
    world.seconded(world.admin.patch(f"/agents/{agent}/mcp", {"clients": [HOST]} | settings))


def open_up(world, **settings):
    ok(world.admin.patch("/portal-settings", {"public_entry": True}))
    ok(world.agent.post("/subjects/aliases", {"subject": "alice", "alias": ALICE, "type": "email"}))
    allow(world, **settings)


def register(**metadata):
    sent = {"client_name": "Chatty", "redirect_uris": [BACK], "token_endpoint_auth_method": "none"}
    return Client().post("/mcp/oauth/register", sent | metadata, "application/json")


def signed_in(world, address=ALICE):
    """A browser that has just confirmed the address at the front door."""
    browser = Client(enforce_csrf_checks=True)
    with world.entered():
        browser.cookies[codes.COOKIE] = checks.vouched_for(address)
    return browser


def press(browser, page, button):
    return next(each for each in forms_in(page.text) if button in each.text).send(browser)


def answer_in(response):
    return dict(parse_qsl(urlsplit(response["Location"]).query))


class App:
    def __init__(self, back=BACK, **metadata):
        self.registration = ok(register(**{"redirect_uris": [back]} | metadata))
        self.id, self.back, self.verifier = self.registration["client_id"], back, secrets.token_urlsafe(40)

    def address(self, **changes):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest()).rstrip(b"=")
        asked = {
            "response_type": "code",
            "client_id": self.id,
            "redirect_uri": self.back,
            "state": "a b&c",
            "code_challenge": challenge,
            "code_challenge_method": "S256",
            "resource": f"{settings.SITE_URL}/mcp",
        }
        return f"/oauth/authorize?{urlencode(asked | changes)}"

    def code(self, world, address=ALICE, **changes):
        browser = signed_in(world, address)
        return answer_in(press(browser, browser.get(self.address(**changes)), "Allow"))["code"]

    def send(self, endpoint, headers=None, **fields):
        body = urlencode({"client_id": self.id} | fields)
        return Client().post(
            f"/mcp/oauth/{endpoint}", body, "application/x-www-form-urlencoded", headers=headers
        )

    def exchange(self, code, **changes):
        sent = {"code": code, "code_verifier": self.verifier, "redirect_uri": self.back}
        return self.send("token", **{"grant_type": "authorization_code"} | sent | changes)

    def connect(self, world, address=ALICE, **changes):
        self.tokens = ok(self.exchange(self.code(world, address, **changes)))
        return self

    def refresh(self, token=None):
        reply = self.send(
            "token", grant_type="refresh_token", refresh_token=token or self.tokens["refresh_token"]
        )
        if reply.status_code == 200:
            self.tokens = reply.json()
        return reply

    @property
    def api(self):
        return Api(self.tokens["access_token"])

    def call(self, tool, **arguments):
        return call(self.api, None, tool, **arguments)

    def works(self):
        return post(self.api, rpc("ping")).status_code == 200

    def has_ended(self):
        return not self.works() and self.refresh().json().get("error") == "invalid_grant"
