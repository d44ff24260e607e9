"""The official MCP client is given the address and nothing else, and its person has a real browser."""

import asyncio
import queue
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from axe_playwright_python.sync_playwright import Axe
from mcp import Client
from mcp.client.oauth import BrowserAuth
from playwright.sync_api import expect

from tests.mail_server import mail_to
from tests.memsteward.compat.connecting import ALICE, open_up

pytestmark = pytest.mark.slow


def sign_in(page, address, inbox):
    page.goto(address)
    page.get_by_label("Your email address").fill(ALICE)
    page.get_by_role("button", name="Email me a code").click()
    field = page.get_by_label("The code from the email")
    field.wait_for()
    field.fill(re.search(r"\b\d{6}\b", mail_to(inbox, ALICE)[-1])[0])
    page.get_by_role("button", name="Continue").click()


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_official_client_signs_in_refreshes_and_is_disconnected(acme, site, browser, inbox, clock, mode):
    open_up(acme, clients=["localhost"])
    opened, page = queue.Queue(), browser.new_page(viewport={"width": 360, "height": 740})

    async def open_url(address):
        opened.put(address)

    auth = BrowserAuth("Desk notes", open_url=open_url)

    async def call(tool, **arguments):
        async with (
            asyncio.timeout(60),
            Client(f"{site}/mcp", auth=auth, mode=mode) as client,
        ):
            return (await client.call_tool(tool, arguments)).structured_content

    with ThreadPoolExecutor(1) as program:
        remembered = program.submit(asyncio.run, call("remember", text="Lives in Lisbon"))
        sign_in(page, opened.get(timeout=30), inbox)
        expect(page.get_by_role("heading", level=1)).to_contain_text("Desk notes")
        assert Axe().run(page).violations_count == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.get_by_role("button", name="Allow", exact=True).click()
        assert remembered.result()["outcome"] == "stored"
        assert acme.agent.recalled("Where do they live?") == ["Lives in Lisbon"]

        clock.shift(3700)
        listed = program.submit(asyncio.run, call("list")).result()
        assert [each["text"] for each in listed["memories"]] == ["Lives in Lisbon"]
        assert [each["result"] for each in acme.events(action="authorisation.token_issued")] == [
            "ok",
            "renewed",
        ]

        sign_in(page, f"{site}/privacy/acme", inbox)
        page.get_by_role("link", name="Choices").click()
        page.get_by_role("button", name="Disconnect").click()
        expect(page.get_by_text("The app is disconnected.")).to_be_visible()

        clock.shift(11)  # the last sign-in is kept a moment, for a second press
        refused = program.submit(asyncio.run, call("list"))
        sign_in(page, opened.get(timeout=30), inbox)
        page.get_by_role("button", name="Do not allow").click()
        assert "access_denied" in repr(refused.exception())
