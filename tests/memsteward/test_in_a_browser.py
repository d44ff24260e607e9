"""Impatient and untidy use in Chromium, over a slow network."""

import re
import time
from contextlib import contextmanager

import pytest
from django.core.handlers.wsgi import WSGIHandler
from playwright.sync_api import expect

from governance.models import PortalLink
from tests.test_story import fill, press, unfold
from tests.world import ok

pytestmark = pytest.mark.slow
LATENCY = 0.8


@pytest.fixture(autouse=True)
def posts(monkeypatch):
    """Delays every answer after its work is done, and lists the paths that were posted to."""
    expect.set_options(timeout=30_000)
    answer, paths = WSGIHandler.get_response, []

    def slowly(handler, request):
        if request.method == "POST":
            paths.append(request.path)
        response = answer(handler, request)
        time.sleep(0 if request.path.startswith("/static/") else LATENCY)
        return response

    monkeypatch.setattr(WSGIHandler, "get_response", slowly)
    return paths


@contextmanager
def window(browser, site, client=None, **options):
    with browser.new_context(base_url=site, **options) as context:
        cookies = client.cookies.items() if client else ()
        context.add_cookies([{"name": name, "value": each.value, "url": site} for name, each in cookies])
        yield context.new_page()


def tap_twice(page, name, gap=LATENCY / 3):
    """With raw input, since Playwright's own click would wait for the first navigation."""
    button = page.get_by_role("button", name=name).first
    button.scroll_into_view_if_needed()
    box, devtools = button.bounding_box(), page.context.new_cdp_session(page)
    at = {
        "x": box["x"] + box["width"] / 2,
        "y": box["y"] + box["height"] / 2,
        "button": "left",
        "clickCount": 1,
    }
    for pause in (gap, 0):
        for step in ("mousePressed", "mouseReleased"):
            devtools.send("Input.dispatchMouseEvent", {"type": step, **at})
        time.sleep(pause)


def link_for(world, subject):
    return ok(world.agent.post("/portal-links", {"subject": subject}))["url"]


@pytest.mark.parametrize("scripts", [True, False])
def test_a_double_tap_and_a_reload_do_nothing_twice(acme, site, browser, posts, scripts):
    memory_id = acme.agent.remember("Likes tea")
    with window(browser, site, java_script_enabled=scripts) as page:
        # The second tap comes before the first answer, and then while its redirect is followed.
        for gap in (LATENCY / 3, LATENCY * 1.5):
            page.goto(link_for(acme, "alice"))
            tap_twice(page, "Show my memories", gap)
            expect(page.get_by_role("article")).to_contain_text("Likes tea")
        unfold(page.get_by_role("article"))
        tap_twice(page, "Pause")
        expect(page.get_by_role("button", name="Resume")).to_be_visible()
        for button, following, recalled in (("Resume", "Pause", ["Likes tea"]), ("Pause", "Resume", [])):
            press(page, button)
            expect(page.get_by_role("button", name=following)).to_be_visible()
            assert acme.agent.recalled("tea") == recalled
        press(page, "Forget")
        tap_twice(page, "Forget this memory")
        expect(page.get_by_role("status")).to_contain_text("Forgotten")
    assert posts.count(f"/portal/memories/{memory_id}/forget") == 2

    made = len(acme.events(action="key.created"))
    with window(browser, site, acme.console("admin"), java_script_enabled=scripts) as page:
        page.goto("/console/account/new-key")
        tap_twice(page, "Make the key")
        secret = page.locator("#secret").inner_text()
        page.reload()
        expect(page.locator("#secret")).to_have_text(secret)
    assert (posts.count("/console/account/new-key"), len(acme.events(action="key.created"))) == (3, made + 1)


def test_a_page_left_open_says_what_became_of_its_visit(acme, site, browser):
    acme.agent.remember("Likes tea")
    acme.agent.remember("Likes jazz", "bob")
    with window(browser, site, viewport={"width": 360, "height": 740}) as alices:
        bobs = alices.context.new_page()
        for page, person in ((alices, "alice"), (bobs, "bob")):
            page.goto(link_for(acme, person))
            press(page, "Show my memories")
            expect(page.get_by_role("banner")).to_contain_text(f"This is the data of {person}")
        alices.get_by_role("searchbox").fill("jazz")
        expect(alices.get_by_role("alert")).to_contain_text("Someone else’s link has been opened")
        expect(alices.get_by_role("article")).to_contain_text("Likes tea")

        with acme.entered():
            PortalLink.objects.all().delete()
        unfold(bobs.get_by_role("article"))
        press(bobs, "Pause")
        expect(bobs.get_by_role("heading")).to_have_text("Your visit has ended")

    with window(browser, site, acme.console("admin")) as page:
        page.goto("/console/memories")
        page.context.set_offline(True)
        page.get_by_label("Scope").select_option("team")
        expect(page.get_by_role("alert")).to_contain_text("Check your connection")
        page.context.set_offline(False)
        page.context.clear_cookies()
        page.get_by_label("Scope").select_option("tenant")
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


@pytest.mark.parametrize("scripts", [True, False])
def test_a_search_outlasts_a_filter_and_back(acme, site, browser, scripts):
    for text in ("Staging is rebuilt on Sundays", "Lunch is at one"):
        acme.share(text)
        acme.agent.remember(text)

    def open_and_come_back(page, rows, link):
        listed = page.url
        press(page, link)
        expect(page).not_to_have_url(listed)
        page.go_back()
        expect(page.get_by_role("main").get_by_role("searchbox")).to_have_value("staging")
        expect(rows).to_have_count(1)
        assert "staging" not in page.url

    with window(browser, site, acme.console("admin"), java_script_enabled=scripts) as page:
        page.goto("/console/memories")
        fill(page, query="staging")
        press(page, "Search")
        expect(page).to_have_url(re.compile("search="))
        page.wait_for_load_state()
        page.get_by_label("Scope").select_option("team")
        if not scripts:
            press(page, "Filter")
        expect(page).to_have_url(re.compile("scope=team"))
        expect(rows := page.locator("tbody tr")).to_have_count(1)
        open_and_come_back(page, rows, "Staging is rebuilt")

        page.goto(link_for(acme, "alice"))
        press(page, "Show my memories")
        fill(page, query="staging")
        if not scripts:
            press(page, "Search")
        expect(rows := page.get_by_role("article")).to_have_count(1)
        unfold(rows)
        open_and_come_back(page, rows, "History and uses")
