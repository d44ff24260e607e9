import pytest

from tests.world import ok, words


@pytest.fixture
def chain(acme):
    source = acme.agent.remember("Lives in Lisbon")
    child = acme.agent.remember("Is on Lisbon time", derived_from=[source])
    return source, child, acme.agent.remember("Book calls for Lisbon mornings", derived_from=[child])


@pytest.mark.parametrize("change", ["correct", "delete"])
def test_what_derives_from_a_changed_memory_is_withheld_until_reviewed(acme, chain, change):
    source, child, _grandchild = chain
    ok(
        acme.agent.patch(f"/memories/{source}", {"text": "Moved abroad"})
        if change == "correct"
        else acme.agent.delete(f"/memories/{source}")
    )
    reply = acme.agent.recall("Lisbon")
    assert ([each for each in reply["results"] if each["id"] != source], reply["waiting"]) == ([], 2)

    portal = acme.portal()
    assert "based on a memory that has since been corrected or forgotten" in words(portal.get("/portal/"))
    portal.post(f"/portal/memories/{child}/1/accept")
    assert acme.agent.recalled("Lisbon")[0] == "Is on Lisbon time"


def test_a_change_that_leaves_the_words_alone_unsettles_nothing(acme, chain):
    ok(acme.agent.patch(f"/memories/{chain[0]}", {"tags": ["home"]}))
    assert len(acme.agent.recalled("Lisbon")) == 3


def test_a_cycle_ends(acme, chain):
    ok(acme.agent.patch(f"/memories/{chain[0]}", {"derived_from": [chain[2]]}))
    assert acme.portal().get(f"/portal/memories/{chain[0]}").status_code == 200
    ok(acme.agent.delete(f"/memories/{chain[1]}"))
    assert acme.agent.recalled("Lisbon") == []


def test_the_graph_is_drawn_on_the_memorys_page(acme, chain):
    page = words(acme.portal().get(f"/portal/memories/{chain[1]}"))
    assert "Lives in Lisbon Is on Lisbon time Book calls for Lisbon mornings" in page
    assert ok(acme.agent.get(f"/memories/{chain[0]}/lineage"))["children"][0]["beyond"][0]["id"] == chain[2]


def test_an_approved_change_to_a_shared_memory_reaches_shared_and_private_descendants(acme):
    source = acme.share("The office is in Lisbon")
    shared = acme.share("Parcels go to Lisbon", derived_from=[source])
    acme.agent.remember("Cycles to Lisbon", derived_from=[source])
    page = words(acme.console("admin").get(f"/console/memories/{source}"))
    assert ("A private memory" in page, "Cycles" in page) == (True, False)

    acme.agent.patch(f"/memories/{source}", {"text": "The office has closed"})
    assert len(acme.agent.recalled("Lisbon")) == 3
    ok(acme.admin.decide(acme.admin.review_of(source)))
    assert "Lisbon" not in str(acme.agent.recalled("Lisbon"))
    review = acme.admin.review_of(shared)
    assert [reason["code"] for reason in review["reasons"]] == ["source_changed"]
    ok(acme.admin.decide(review))
    assert acme.agent.recalled("Lisbon")[0] == "Parcels go to Lisbon"
