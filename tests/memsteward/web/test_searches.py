import re
from html import unescape

from memsteward.console.core import listing
from tests.browsing import form_on, strict
from tests.world import words


def test_a_search_lasts_through_filters_and_pages_and_ends_with_the_session(acme, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 1)
    for text in ("Staging is rebuilt on Sundays", "Staging has no real customers", "Lunch is at one"):
        acme.share(text)
    pages = strict(acme.console("admin"))
    found = form_on(pages, "/console/memories?team=support", "Search").send(pages, query="staging")[
        "Location"
    ]
    assert ("team=support" in found, "staging" in found.lower()) == (True, False)

    filtered = form_on(pages, found, "Filter").send(pages, scope="team")
    following = pages.get(unescape(re.search(r'rel="next" href="(.+?)"', filtered.text)[1]))
    assert "no real customers" in words(filtered)
    assert ("Sundays" in words(following), 'value="staging"' in following.text) == (True, True)
    assert (
        form_on(pages, found, "Search").send(pages, query="")["Location"] == "/console/memories?team=support"
    )

    for other, address in ((acme.console("admin"), found), (pages, "/console/memories?search=é")):
        page = words(other.get(address, follow=True))
        assert ("This list is without it" in page, "Lunch" in page) == (True, True)


def test_an_id_that_is_found_leads_on_and_a_live_search_gets_an_address(acme):
    for text in ("住んでいるのは京都", "Likes tea"):
        acme.agent.remember(text)
    pages, portal = strict(acme.console("compliance")), strict(acme.portal())
    traced = form_on(pages, "/console/audit", "Trace").send(pages, follow=True, query="alice")
    assert "Person alice" in words(traced)

    live = form_on(portal, "/portal/", "Search").send(portal, {"HX-Request": "true"}, query="京都")
    for page in (words(live), words(portal.get(live["HX-Replace-Url"]))):
        assert ("京都" in page, "Likes tea" in page) == (True, False)
