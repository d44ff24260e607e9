import pytest

from tests.world import SECRET, ok, words

HTMX = {"HX-Request": "true"}
TEXTS = "Lives in Lisbon", "Works as a teacher", "Drinks green tea"


@pytest.fixture
def ids(acme):
    return [*map(acme.agent.remember, TEXTS[:2]), acme.planner.remember(TEXTS[2], source="model_inference")]


def listed(portal, query=""):
    page = words(portal.get(f"/portal/?{query}"))
    return [text for text in TEXTS if text in page]


def test_the_summary_counts_by_topic_and_each_filter_narrows(acme, ids):
    portal = acme.portal()
    assert "Home and getting around 1 Work and study 1 Food and drink 1" in words(portal.get("/portal/"))
    assert listed(portal, "topic=work") == [TEXTS[1]]
    assert listed(portal, "assistant=planner") == listed(portal, "source=model_inference") == [TEXTS[2]]
    assert listed(portal, "topic=work&assistant=planner") == []
    assert listed(portal, "topic=nonsense") == list(TEXTS)


def test_what_is_new_or_changed_since_the_last_visit_is_marked(acme, ids):
    assert "since your last visit" not in words(acme.portal().get("/portal/"))
    ok(acme.agent.patch(f"/memories/{ids[0]}", {"text": "Lives in Lisbon, by the river"}))
    acme.agent.remember("Has a cat")
    page = words(acme.portal().get("/portal/?new=1"))
    assert all(each in page for each in ("last visit 2", "Has a cat New", "by the river Changed"))
    assert TEXTS[1] not in page


def test_several_are_paused_with_undo_and_forgotten_after_a_question(acme, ids):
    portal, bobs = acme.portal(), acme.agent.remember("Likes jazz", "bob")

    def do(verb):
        return words(
            portal.post(
                "/portal/memories/several", {"verb": verb, "memory": [*ids[:2], bobs, "x"]}, follow=True
            )
        )

    assert "Undo" in do("pause")
    assert (acme.agent.recalled("Lisbon"), acme.agent.recalled("jazz", "bob")) == ([], ["Likes jazz"])
    assert "2 memories are resumed" in do("resume")
    assert "Forget these memories?" in do("ask")
    assert acme.agent.recalled("Lisbon") == [TEXTS[0]]
    assert "2 memories are forgotten" in do("forget")
    assert (listed(portal), "Tick at least one" in do("forget")) == ([TEXTS[2]], True)


def test_a_correction_happens_in_its_row_and_can_be_undone_once(acme, ids):
    portal, path = acme.portal(), f"/portal/memories/{ids[2]}"
    refused = portal.post(f"{path}/correct", {"text": f"Key {SECRET}"}, headers=HTMX)
    assert ("For your safety" in words(refused), "<html" in refused.text) == (True, False)
    assert f"{path}/2/undo" in portal.post(f"{path}/correct", {"text": "Drinks black tea"}, headers=HTMX).text
    assert [portal.post(f"{path}/2/undo", headers=HTMX).status_code for _press in range(2)] == [200, 409]
    memory = ok(acme.agent.get(f"/memories/{ids[2]}"))
    assert (memory["text"], memory["source"]["type"]) == (TEXTS[2], "model_inference")
