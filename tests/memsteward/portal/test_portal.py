from datetime import timedelta

from django.test import Client

from tests.world import SECRET, at_once, ok, words

HTMX = {"headers": {"HX-Request": "true"}}


def link(world, subject="alice"):
    return ok(world.agent.post("/portal-links", {"subject": subject}))["url"]


def test_opening_a_link_does_not_use_it_up_and_posting_does(acme):
    url, client = link(acme), Client()
    assert [client.get(url).status_code for _ in range(2)] == [200, 200]
    assert client.get("/portal/").status_code == 403
    assert sorted(reply.status_code for reply in at_once(*[lambda: Client().post(url)] * 4)) == [
        302,
        410,
        410,
        410,
    ]
    assert client.get(url).status_code == 410


def test_a_link_is_not_a_visit(acme):
    client = Client()
    client.cookies["memsteward_portal"] = link(acme).rpartition("/")[2]
    assert client.get("/portal/").status_code == 403


def test_links_and_visits_are_short_lived(acme, clock):
    url, portal = link(acme), acme.portal()
    clock.shift(timedelta(minutes=11))
    assert (Client().post(url).status_code, portal.get("/portal/").status_code) == (410, 200)
    clock.shift(timedelta(minutes=50))
    assert portal.get("/portal/").status_code == 403


def test_signing_out_ends_the_visit_for_a_copied_cookie_too(acme):
    portal, copy = acme.portal(), Client()
    copy.cookies["memsteward_portal"] = portal.cookies["memsteward_portal"].value
    portal.post("/portal/leave")
    assert copy.get("/portal/").status_code == 403


def test_a_memorys_page_shows_its_source_purpose_history_and_uses(acme):
    acme.agent.remember("Is 45", key="age", source="model_inference")
    memory_id = acme.agent.remember("Is 46", key="age", source={"type": "user_statement", "ref": "chat 12"})
    acme.agent.recall("Is she 46 years old?")
    response = acme.portal().get(f"/portal/memories/{memory_id}")

    for expected in (
        "You told us · Helper · chat 12",
        "It is private",
        "Personalization",
        "Kept until",
        "Is 45 Replaced · Our guess",
        "Helper asked “Is she 46 years old?”",
    ):
        assert expected in words(response)
    assert response["Cache-Control"] == "no-store"


def test_each_change_shows_in_the_very_next_recall(acme):
    path, portal = f"/portal/memories/{acme.agent.remember('Lives in Berlin', value='Berlin')}", acme.portal()
    assert acme.agent.recalled("Where does she live?") == ["Lives in Berlin"]

    portal.post(f"{path}/correct", {"text": "Lives in Lisbon"})
    (corrected,) = acme.agent.recall("Where does she live?")["results"]
    assert (corrected["text"], corrected["value"], corrected["source"]["type"]) == (
        "Lives in Lisbon",
        None,
        "portal",
    )

    assert "Resume" in words(portal.post(f"{path}/pause", **HTMX))
    assert acme.agent.recalled("Where does she live?") == []
    portal.post(f"{path}/resume")
    assert acme.agent.recalled("Where does she live?") == ["Lives in Lisbon"]

    assert "Its earlier wording goes too" in words(portal.get(f"{path}/forget"))
    receipt = words(portal.post(f"{path}/forget", follow=True))
    assert acme.agent.recalled("Where does she live?") == []
    assert acme.events(action="memory.deleted")[0]["correlation_id"] in receipt


def test_an_agent_cannot_undo_the_persons_correction_without_their_word(acme):
    memory_id = acme.agent.remember("Lives in Berlin")
    acme.portal().post(f"/portal/memories/{memory_id}/correct", {"text": "Lives in Lisbon"})
    assert (
        ok(acme.agent.patch(f"/memories/{memory_id}", {"text": "Lives in Berlin"}))["outcome"] == "outdated"
    )


def test_a_refused_correction_says_why_and_keeps_what_was_typed(acme):
    response = acme.portal().post(
        f"/portal/memories/{acme.agent.remember('Likes tea')}/correct", {"text": f"Use {SECRET}"}
    )
    assert response.status_code == 400
    assert "a password, a PIN or a key" in words(response)
    assert f"Use {SECRET}</textarea>" in response.text


def test_search_finds_paused_memories_and_only_ones_own(acme):
    ok(acme.agent.post(f"/memories/{acme.agent.remember('Visits cafés in Malmö')}/pause"))
    acme.agent.remember("Likes trains", purpose="billing")
    acme.agent.remember("Visits cafés in Porto", "bob")
    portal = acme.portal()

    found = words(portal.post("/portal/", {"query": "CAFE malmo"}, **HTMX))
    assert ("1 match" in found, "Malmö" in found, "trains" in found) == (True, True, False)
    assert "Likes trains" in words(portal.post("/portal/", {"query": "liking train"}))
    assert "Nothing matches" in words(portal.post("/portal/", {"query": "Porto"}))


def test_the_person_sees_who_looked_and_what_was_shared_from_their_conversations(acme):
    acme.agent.remember("Likes tea")
    acme.share("Staging is rebuilt on Sundays")
    acme.share("Invoices go out on Fridays", subject="bob")
    acme.agent.recall("What about tea?")
    acme.planner.results("/memories", subject="alice")
    acme.agent.recall("About bob", "bob")
    portal = acme.portal()

    looks, home = words(portal.get("/portal/looks")), words(portal.get("/portal/"))
    assert "Planner read your memories" in looks
    assert ("Helper asked “What about tea?”" in looks, "About bob" in looks) == (True, False)
    assert ("Staging" in home, "Invoices" in home) == (True, False)


def test_memory_text_is_never_markup(acme):
    markup = "<img src=x> {{ 7|add:7 }} <c-messages />"
    memory_id = acme.agent.remember(
        f"Likes {markup}", key="k", tags=[markup], source={"type": "user_statement", "ref": markup}
    )
    acme.agent.remember(f"Loves {markup}", key="k", tags=[markup])
    trace_id, portal = acme.agent.recall(markup)["trace_id"], acme.portal()
    pages = [
        portal.get(f"/portal/{path}")
        for path in (
            "",
            "looks",
            f"looks/{trace_id}",
            f"memories/{memory_id}",
            f"memories/{memory_id}/forget",
        )
    ]
    for response in [*pages, portal.post("/portal/", {"query": f'">{markup}'})]:
        assert "<img src=x" not in response.text
        assert "&lt;img src=x&gt; {{ 7|add:7 }}" in response.text


def test_times_show_in_the_readers_zone(acme, clock):
    clock.move_to("2027-03-05T23:30:00Z")
    path, portal = f"/portal/memories/{acme.agent.remember('Likes tea')}", acme.portal()
    for zone, shown in (("Asia%2FTokyo", "6 Mar 2027, 08:30"), ("../nonsense", "5 Mar 2027, 23:30")):
        portal.cookies["memsteward_zone"] = zone
        assert shown in words(portal.get(path))


def test_a_correction_takes_the_old_words_out_of_the_other_fields_too(acme):
    memory_id = acme.agent.remember(
        "Loves peanuts", tags=["food", "peanut"], metadata={"quote": "I love peanuts", "app": 7}
    )
    acme.portal().post(f"/portal/memories/{memory_id}/correct", {"text": "Loves cashews"})
    corrected = ok(acme.agent.get(f"/memories/{memory_id}"))
    assert (corrected["tags"], corrected["metadata"]) == (["food"], {"app": 7})
