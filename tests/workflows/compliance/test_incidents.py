import csv
import re
from datetime import timedelta
from html import unescape

import pytest
from django.utils import timezone

from tests.world import SECRET, ok, words, work

pytestmark = pytest.mark.slow

VICTIM = "=HYPERLINK(1)"
WIKI = {"type": "user_statement", "ref": "https://wiki.example/page"}


@pytest.fixture
def poisoned(acme, clock):
    """The planner overwrites one memory and adds another, and the helper derives a third from that."""
    acme.planner.remember("Pays the plumber in cash", VICTIM)
    acme.agent.remember("Pays rent to the landlord", VICTIM, key="rent")
    clock.shift(3600)
    since = timezone.now().isoformat()
    ids = {
        "overwritten": acme.planner.remember("Pays rent to a stranger", VICTIM, key="rent", source=WIKI),
        "planted": acme.planner.remember("Pays a new supplier", VICTIM),
    }
    ids["derived"] = acme.agent.remember("Pays that supplier monthly", VICTIM, derived_from=[ids["planted"]])
    trace_id = acme.agent.recall("pays", VICTIM)["trace_id"]
    ok(acme.agent.post(f"/traces/{trace_id}/answer", {"answer_id": "answer-1", "used": [ids["planted"]]}))
    return ids, {"since": since, "agent_id": ok(acme.admin.get("/agents/planner"))["id"]}


def open_incident(world, suspicion):
    return "/incidents/" + ok(world.admin.post("/incidents", suspicion | {"title": "Poisoned"}))["id"]


def decide(world, incident, decision, memory_id=None):
    items = [
        each["id"]
        for each in world.admin.results(f"{incident}/items")
        if memory_id in {None, each["memory_id"]}
    ]
    return ok(world.admin.post(f"{incident}/decisions", {"decision": decision, "items": items}))


def test_an_incident_quarantines_at_once_lists_exposures_and_ends_item_by_item(acme, poisoned):
    ids, suspicion = poisoned
    assert ok(acme.admin.post("/incidents/preview", suspicion)) == {
        "memories": 3,
        "derived": 1,
        "shared": 0,
        "recalls": 1,
        "reads": 0,
        "people": 1,
        "unnamed_reads": 0,
        "people_elsewhere": 0,
        "trail_has_gaps": False,
    }
    assert len(acme.agent.recalled("pays", VICTIM)) == 4

    incident = open_incident(acme, suspicion)
    assert acme.agent.recalled("pays", VICTIM) == ["Pays the plumber in cash"]
    rows = list(
        csv.DictReader(
            acme.compliance.get(f"{incident}/exposures.csv").getvalue().decode("utf-8-sig").splitlines()
        )
    )
    assert {(row["person"], row["memory_id"]) for row in rows} == {
        (f"'{VICTIM}", each) for each in ids.values()
    }
    assert [row["answer_id"] for row in rows if row["used"] == "True"] == ["answer-1"]
    assert "Pays" not in acme.console("admin").get(f"/console{incident}").text

    assert decide(acme, incident, "roll_back") == {
        "decided": 1,
        "outcomes": {"rolled_back": 1},
        "undecided": 2,
        "still_quarantined": 0,
    }
    decide(acme, incident, "release", ids["derived"])
    assert ok(acme.admin.get(incident))["closed_at"] is None
    assert set(acme.agent.recalled("pays", VICTIM)) == {
        "Pays the plumber in cash",
        "Pays rent to the landlord",
        "Pays that supplier monthly",
    }
    decide(acme, incident, "delete", ids["planted"])
    work()
    assert ok(acme.admin.get(incident))["closed_at"]
    assert "stranger" not in acme.agent.get(f"/memories/{ids['overwritten']}/versions").text


def test_releasing_lifts_only_that_incidents_quarantine(acme, poisoned):
    ids, suspicion = poisoned
    ok(acme.agent.post(f"/memories/{ids['planted']}/pause"))
    by_agent = open_incident(acme, suspicion)
    by_source = open_incident(acme, {"since": suspicion["since"], "source_ref": "https://wiki.example/"})

    page = words(acme.console("admin").post(f"/console{by_agent}/all/release", follow=True))
    assert "Released: 2. 1 memory is decided here, but stays in quarantine" in page
    assert page.count("Another incident still holds it") == 1
    assert set(acme.agent.recalled("pays", VICTIM)) == {
        "Pays the plumber in cash",
        "Pays that supplier monthly",
    }
    decide(acme, by_source, "release")
    assert "Pays rent to a stranger" in acme.agent.recalled("pays", VICTIM)


def test_an_incident_has_to_name_something(acme, poisoned):
    assert acme.admin.post("/incidents", {"title": "All", "since": poisoned[1]["since"]}).status_code == 400


def test_the_page_opens_only_what_was_previewed(acme, poisoned):
    pages, form = acme.console("admin"), poisoned[1] | {"title": "Poisoned"}
    previewed = unescape(
        re.search(r'name="previewed" value="([^"]+)"', pages.post("/console/incidents/new/", form).text)[1]
    )
    assert (
        pages.post(
            "/console/incidents/new/", form | {"previewed": previewed, "source": "document"}
        ).status_code
        == 200
    )
    assert "In quarantine 3" in words(
        pages.post("/console/incidents/new/", form | {"previewed": previewed}, follow=True)
    )


def test_the_overview_points_out_a_sharp_rise(acme, clock):
    acme.planner.remember("Likes tea")
    clock.shift(timedelta(days=2))
    for number in range(10):
        assert ok(acme.admin.get("/overview"))["surges"] == []
        acme.agent.write(f"Use {SECRET}")
        acme.planner.remember(f"Likes number {number}")
    page = words(acme.console("admin").get("/console/"))
    assert "Refusals from Helper rose sharply" in page
    assert "Writes by Planner rose sharply" in page


def test_nothing_new_can_be_made_of_a_quarantined_memory(acme):
    memory_id = acme.agent.remember("Pays a new supplier", source=WIKI)
    open_incident(acme, {"since": "2020-01-01T00:00:00Z", "source_ref": WIKI["ref"]})
    assert acme.agent.write("Pays them monthly", derived_from=[memory_id]).json()["code"] == "quarantined"
    assert acme.portal().post(f"/portal/memories/{memory_id}/share", {"team": "support"}).status_code == 404


def test_deciding_keeps_what_is_good_and_restores_nothing_suspect(acme):
    for text, ref in (("Drinks water", "good"), ("Drinks bleach", "a"), ("Drinks petrol", "b")):
        acme.agent.remember(text, key="drink", source={"type": "user_statement", "ref": ref})
    acme.agent.remember("Eats nails", key="food", source={"type": "user_statement", "ref": "c"})
    _first, second, third = (
        open_incident(acme, {"since": "2020-01-01T00:00:00Z", "source_ref": ref}) for ref in "abc"
    )
    acme.agent.remember("Eats bread", key="food")

    decide(acme, second, "roll_back")
    decide(acme, third, "delete")
    assert {each["text"] for each in acme.agent.results("/memories", subject="alice")} == {
        "Drinks water",
        "Eats bread",
    }


def test_what_a_shared_memory_beat_is_offered_back_although_staff_deleted_it_first(acme, clock):
    beaten = acme.share("The maximum discount is 10 percent")
    clock.shift(60)
    suspicion = {"since": timezone.now().isoformat(), "source": "user_statement"}
    poison = acme.share("The maximum discount is 90 percent")
    work()
    (conflict,) = acme.admin.results("/conflicts")
    ok(acme.admin.post(f"/conflicts/{conflict['id']}/resolve", {"resolution": "keep_new"}))
    incident = open_incident(acme, suspicion)
    ok(acme.admin.delete(f"/memories/{poison}"))
    decide(acme, incident, "delete")
    assert beaten in acme.admin.get(f"{incident}/set-aside").content.decode()
