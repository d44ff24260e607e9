"""Finding one's way through the console in Chromium, by keyboard and by dragging."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.memsteward.test_in_a_browser import window

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def patience():
    expect.set_options(timeout=30_000)


def test_the_search_box_leads_to_a_page_an_agent_and_a_person(acme, site, browser):
    acme.agent.remember("Likes tea")
    with window(browser, site, acme.console("admin")) as page:
        page.goto("/console/")
        for key, typed, heading in (
            ("/", "webho", "Webhooks"),
            ("Control+k", "planner", "Planner"),
            ("/", "alice", "alice"),
        ):
            page.keyboard.press(key)
            page.keyboard.type(typed)
            page.keyboard.press("Enter")
            expect(page.get_by_role("heading", level=1)).to_contain_text(heading)
            page.wait_for_load_state()

        page.keyboard.press("/")
        page.keyboard.type("insig")
        expect(page.locator("#hits a").first).to_contain_text("Insights")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text("Insights")


@pytest.mark.parametrize("ticks", [False, True])
def test_a_number_or_a_tick_and_enter_keeps_only_that_wording(acme, site, browser, ticks):
    for text in ("Release notes go out on Tuesdays",) * 2 + ("Release notes go out on Thursdays",):
        acme.agent.remember(text, scope="team", team="support")
    with window(browser, site, acme.console("reviewer")) as page:
        page.goto("/console/reviews")
        if ticks:
            page.locator("input[name=keep]").last.check()
        page.keyboard.press("Enter" if ticks else "2")
        expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert acme.agent.recalled("release notes") == ["Release notes go out on Thursdays"]


def test_the_trail_is_read_in_a_panel_and_narrowed_on_its_timeline(acme, site, browser, clock):
    for text in ("Likes tea", "Likes jazz", "Likes trains"):
        clock.shift(timedelta(days=1))
        acme.agent.remember(text)
    with window(browser, site, acme.console("compliance"), viewport={"width": 1360, "height": 900}) as page:
        page.goto("/console/audit?action=memory.created")
        rows, panel = (
            page.locator("tbody[data-queue] > tr"),
            page.get_by_role("region", name="Event", exact=True),
        )
        for key, row in (("j", 0), ("j", 1), ("k", 0)):
            page.keyboard.press(key)
            expect(rows.nth(row)).to_have_attribute("aria-current", "true")
            expect(page.locator(".htmx-request")).to_have_count(0)
        expect(panel).to_contain_text("alice")
        page.keyboard.press("Escape")
        expect(panel).to_have_count(0)

        bars = page.locator("[data-since]:has(rect.good)")
        bars.nth(1).hover()
        page.mouse.down()
        bars.nth(2).hover()
        page.mouse.up()
        expect(page).to_have_url(re.compile("until="))
        expect(rows).to_have_count(2)
        page.locator(".chosen-filter a").first.click()
        expect(rows).to_have_count(3)


def test_the_reference_is_searched_by_route_and_by_summary(database, site, browser):
    with window(browser, site) as page:
        page.goto("/api/v1/docs")
        routes = page.locator(".opblock-summary-path")
        for typed in ("lift", "Lift a REJECTION"):
            page.locator(".operation-filter-input").fill(typed)
            expect(routes.filter(has_text="/reviews/{id}/lift")).to_be_visible()
            expect(routes.filter(has_text="/recall")).to_have_count(0)
