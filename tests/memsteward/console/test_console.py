import re

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from governance.models import User
from tests.world import SECRET, Api, ok, words

TEXT = "Staging is rebuilt on Sundays"


def test_the_overview_counts_what_happened(acme):
    acme.agent.remember("Likes tea")
    acme.agent.remember("Likes jazz", "bob", purpose="billing")
    acme.agent.remember(TEXT, scope="tenant")
    acme.agent.write(f"Use {SECRET}")
    acme.agent.recall("tea")

    page = words(acme.console("admin").get("/console/"))
    for expected in (
        "Active memories 2 for 2 people",
        "Recalls this week 1 by 1 agent",
        "Refused this week 1 1 held a secret",
        "Expiring in 30 days 1",
        "Stored 2 · Held 1 · Refused 1",
        "1 proposal to review",
    ):
        assert expected in page


def test_a_review_shows_the_difference_the_source_the_reach_and_hidden_characters(acme):
    memory_id = acme.share(TEXT, key="staging")
    acme.agent.remember(
        "Staging is rebuilt on <b>Mon\u200bdays",
        scope="team",
        team="support",
        key="staging",
        metadata={"note": "x\u2060"},
    )
    response = acme.console("reviewer").get(f"/console/reviews/{acme.admin.review_of(memory_id)['id']}")

    assert "<del>Sundays</del><ins>&lt;b&gt;Mon" in response.text
    for expected in (
        "MonU+200Bdays",
        "xU+2060",
        "Helper, while working for alice",
        "1 person through 2 agents",
    ):
        assert expected in words(response)


def test_a_stale_page_cannot_approve_a_changed_proposal(acme):
    memory_id = acme.agent.remember(TEXT, scope="tenant")
    seen = acme.admin.review_of(memory_id)
    acme.agent.patch(f"/memories/{memory_id}", {"text": "Staging is never rebuilt"})
    page = words(
        acme.console("admin").post(
            f"/console/reviews/{seen['id']}/approve", {"digest": seen["digest"]}, follow=True
        )
    )
    assert "changed after you opened it" in page
    assert "Staging is never rebuilt" in page


def test_rejecting_needs_a_reason_and_editing_bars_the_editor(acme):
    review, pages = acme.admin.review_of(acme.agent.remember(TEXT, scope="tenant")), acme.console("admin")
    path, digest = f"/console/reviews/{review['id']}", {"digest": review["digest"]}
    assert pages.post(f"{path}/reject", digest).status_code == 400

    page = words(pages.post(f"{path}/resubmit", digest | {"text": "Staging is rebuilt weekly"}, follow=True))
    assert "Someone else has to approve it" in page
    assert "Approve for" not in page


def test_registering_an_agent_shows_a_working_key_once(acme):
    pages = acme.console("admin")
    form = {
        "name": "Travel agent",
        "purposes": "billing",
        "ceiling": "normal",
        "permissions": "memories:write",
        "sources": "user_statement",
    }
    (key,) = set(re.findall(r"msk_\w{48}", pages.post("/console/agents/new/", form).text))
    acme.seconded()
    assert ok(Api(key).write("Likes trains"))["outcome"] == "stored"
    assert key not in pages.get("/console/agents/travel-agent").text
    assert "Another agent has this name already" in words(pages.post("/console/agents/new/", form))


def test_the_trail_reads_as_sentences_and_filters_by_person(acme):
    acme.agent.write(f"Use {SECRET}")
    acme.agent.remember("Likes jazz", "bob")
    acme.share(TEXT)
    pages = acme.console("compliance")

    everything = words(pages.get("/console/audit"))
    assert re.search(r"Helper tried to store an? [\w ]+ in a memory about alice", everything)
    assert "admin@acme.example approved a memory for the Support team" in everything
    found = pages.post("/console/audit?action=memory.created", {"query": "bob"}, follow=True)
    assert ("Helper stored a memory about bob" in words(found), "Support team" in words(found)) == (
        True,
        False,
    )
    assert "bob" not in found.redirect_chain[0][0]
    assert "No events match" in words(pages.get("/console/audit?since=whenever"))


def test_a_page_of_events_costs_the_same_however_many_people_it_names(acme):
    pages = acme.console("compliance")

    def cost(people):
        for person in people:
            acme.agent.remember("Likes tea", person)
        with CaptureQueriesContext(connection) as queries:
            pages.get("/console/audit?action=memory.created")
        return len(queries)

    cost("")  # a first search is itself an event
    assert cost("a") == cost("bcdef")


def test_pages_forbid_inline_scripts_and_forms_need_their_token(acme):
    assert "unsafe" not in acme.console("admin").get("/console/")["Content-Security-Policy"]
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(User.objects.get(email=acme.email("admin")))
    assert "reload the page" in words(strict.post("/console/account/new-key"))
