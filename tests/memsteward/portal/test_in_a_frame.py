"""In Chromium, at a phone's width, in German, and inside a page of another site."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.world import ok

pytestmark = pytest.mark.slow


class Host(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f'<iframe src="{self.server.framed}" width="360" height="700"></iframe>'.encode())


@pytest.fixture
def host():
    with ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        server.url = f"http://localhost:{server.server_port}"  # another site than 127.0.0.1
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def link(world, **more):
    return ok(world.agent.post("/portal-links", {"subject": "alice", **more}))["url"]


def test_it_works_in_a_listed_frame_without_third_party_cookies_and_in_no_other(acme, site, host, browser):
    acme.agent.remember("Likes tea")
    page = browser.new_page()
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    blocked = dict.fromkeys(
        (
            "enableThirdPartyCookieRestriction",
            "disableThirdPartyCookieMetadata",
            "disableThirdPartyCookieHeuristics",
        ),
        True,
    )
    session.send("Network.setCookieControls", blocked)
    host.framed, frame = link(acme), page.frame_locator("iframe")
    page.goto(host.url)
    expect(frame.get_by_role("button", name="Show my memories")).to_have_count(0)

    ok(acme.admin.patch("/portal-settings", {"frame_origins": [host.url]}))
    page.goto(host.url)
    frame.get_by_role("button", name="Show my memories").click()
    frame.get_by_text("Likes tea").click()
    frame.get_by_role("button", name="Pause", exact=True).click()
    expect(frame.get_by_role("button", name="Undo")).to_be_visible()
    frame.get_by_role("button", name="Sign out").click()
    expect(frame.get_by_text("You have signed out")).to_be_visible()
    assert [each["name"] for each in page.context.cookies() if not each.get("partitionKey")] == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_german_pages_fit_a_phone_and_pass_axe(acme, site, browser, scheme):
    ok(
        acme.admin.patch(
            "/portal-settings",
            {"accent": "#ffcc00", "home_url": "https://acme.example", "public_entry": True},
        )
    )
    memory = acme.agent.remember("Likes tea")
    acme.agent.remember("Is allergic to peanuts")
    page = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme=scheme, bypass_csp=True)
    page.goto(link(acme, locale="de"))
    page.locator("main button").click()
    paths = "", f"memories/{memory}", "choices", "looks", "conversations", "data", "data/erase"
    for path in (*(f"/portal/{each}" for each in paths), "/privacy/acme"):
        page.goto(site + path)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        results = Axe().run(page)
        assert results.violations_count == 0, f"{path}: {results.generate_report()}"


def test_a_correction_and_its_undo_by_keyboard(acme, site, browser):
    acme.agent.remember("Likes tea")
    page = browser.new_page()
    page.goto(link(acme))
    page.locator("main button").press("Enter")
    page.locator("article summary").press("Enter")
    page.get_by_role("link", name="Correct").press("Enter")
    expect(page.get_by_role("textbox")).to_be_focused()
    for key in ("Control+a", *"Jazz", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("article summary")).to_contain_text("Likes tea")
