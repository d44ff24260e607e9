from datetime import timedelta

import pytest
from django.utils import timezone

from memories.models import Version
from tests.memories.lifecycle.test_enforcement import activate
from tests.memsteward.compat.test_mem0 import send
from tests.world import ok, words, work

OLD, NEW, WHERE = "Lives in Manchester", "Moved to Leeds", "Where does she live?"


def write(world, *texts, **fields):
    ids = []
    for text in texts:
        ids.append(world.agent.remember(text, **fields))
        work()
    return ids


def status(world, memory_id):
    return ok(world.agent.get(f"/memories/{memory_id}"))["status"]


def recalled(world, query=WHERE, **fields):
    return [(each["text"], each["outdated_by"]) for each in world.agent.recall(query, **fields)["results"]]


@pytest.mark.parametrize(
    ("older", "newer", "query"),
    [
        (OLD, NEW, WHERE),
        (
            "The repo uses npm",
            "The repo migrated from npm to pnpm",
            "Which package manager does the repo use?",
        ),
        ("Customer is on the Starter plan", "Account upgraded to Enterprise on 3 June", "Which plan?"),
        ("Wohnt in Köln", "Ist nach Bonn umgezogen", "Wo wohnt sie?"),
    ],
)
def test_the_newer_fact_is_recalled_first(acme, older, newer, query):
    others = ["Likes jazz", "Has a dog called Rex", "Works at Acme", "Speaks French"]
    *bystanders, _older, newer_id = write(acme, *others, older, newer)
    ours = [each for each in recalled(acme, query) if each[0] not in others]
    assert ours in ([(newer, None)], [(newer, None), (older, newer_id)])
    assert {status(acme, each) for each in bystanders} == {"active"}


def test_a_fact_about_someone_else_updates_nothing(acme):
    write(acme, "User lives in Dublin", "User's mother lives in Galway")
    assert acme.agent.results("/conflicts", subject="alice") == []


def test_a_sure_update_is_audited_and_shown_and_leads_to_the_newer(acme):
    older, newer = write(acme, OLD, NEW)
    assert (status(acme, older), recalled(acme, "Manchester")) == ("superseded", [(NEW, None)])
    assert acme.events(action="memory.superseded", memory_id=older)[0]["details"]["pair"] == [older, newer]
    portal = acme.portal()
    assert f"We updated this It replaces “{OLD}”" in words(portal.get("/portal/"))
    assert "Set aside, because a newer memory updated it" in words(portal.get(f"/portal/memories/{older}"))


def test_an_undo_sticks_when_pressed_twice_and_against_a_rewording(acme):
    older, _newer = write(acme, OLD, NEW)
    (update,) = acme.agent.results("/conflicts", subject="alice", status="resolved")
    portal = acme.portal()
    for _press in range(2):
        assert portal.post(f"/portal/memories/updates/{update['id']}/undo").status_code == 302
    assert sorted(recalled(acme, "Manchester or Leeds?")) == [(OLD, None), (NEW, None)]
    write(acme, "Has moved to Leeds for good", "Lives in Leeds")
    assert status(acme, older) == "active"


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ({}, {"source": "model_inference"}),
        ({"text": "Lives in Manchester and works as a nurse"}, {}),
        ({"key": "home"}, {}),
        ({"standing": True}, {}),
        ({}, {"expires_at": (timezone.now() + timedelta(30)).isoformat()}),
    ],
)
def test_in_doubt_both_stay_and_the_newer_comes_first(acme, older, newer):
    older = {"text": OLD} | older
    acme.agent.remember(**older)
    (newer_id,) = write(acme, NEW, **newer)
    assert recalled(acme, "Manchester") == [(NEW, None), (older["text"], newer_id)]
    assert recalled(acme, "Manchester", limit=1) == [(NEW, None)]


def test_the_order_and_the_mark_reach_a_context_and_mem0(acme):
    acme.agent.remember(OLD, key="home")
    (newer,) = write(acme, NEW)
    text = ok(acme.agent.post("/context", {"subject": "alice", "query": "Manchester"}))["text"]
    assert text.index(NEW) < text.index('"probably_outdated":true') < text.index(OLD)
    body = {"query": "Manchester", "filters": {"user_id": "alice"}}
    found = ok(send(acme.agent, "POST", "/v3/memories/search/", body))["results"]
    assert [(each["memory"], each["outdated_by"]) for each in found] == [(NEW, None), (OLD, newer)]
    assert found[0]["observed_at"] > found[1]["observed_at"]


def test_an_update_that_the_agent_may_not_have_is_neither_given_nor_named(acme):
    acme.agent.remember(OLD, key="home")
    (newer,) = write(acme, NEW)
    acme.portal().post(f"/portal/memories/{newer}/pause")
    assert recalled(acme, "Manchester") == [(OLD, None)]


def test_what_is_said_again_is_no_longer_outdated(acme):
    acme.agent.remember(OLD, key="home")
    write(acme, NEW)
    acme.agent.remember(OLD, key="home")
    assert recalled(acme, "Manchester")[0] == (OLD, None)


def test_a_fact_that_is_dated_back_gives_way_to_what_is_known(acme):
    (newer,) = write(acme, NEW)
    (older,) = write(acme, OLD, observed_at=(timezone.now() - timedelta(90)).isoformat())
    assert (status(acme, older), status(acme, newer)) == ("superseded", "active")


def test_several_moves_in_one_go_end_with_the_last_and_one_can_move_back(acme):
    for text in (OLD, NEW, "Moved to York"):
        acme.agent.remember(text, source="model_inference")
    work()
    assert recalled(acme, "Manchester")[0] == ("Moved to York", None)
    write(acme, OLD, source="model_inference")
    assert recalled(acme)[0] == (OLD, None)


def test_correcting_the_update_brings_the_older_back(acme):
    older, newer = write(acme, OLD, NEW)
    ok(acme.agent.patch(f"/memories/{newer}", {"text": "Visited Leeds"}))
    work()
    assert status(acme, older) == "active"


def test_shared_memories_wait_for_a_reviewer(acme):
    older, newer = acme.share("The repo uses npm"), acme.share("The repo migrated from npm to pnpm")
    work()
    assert [(each["memories"], each["resolution"]) for each in acme.admin.results("/conflicts")] == [
        ([older, newer], "")
    ]
    assert status(acme, older) == "active"


def test_a_shared_memory_that_is_likely_outdated_ranks_below_its_update(acme):
    _older, newer = acme.share("The office is in Manchester"), acme.share("The office moved to Leeds")
    work()
    assert recalled(acme, "Where is the office?")[1] == ("The office is in Manchester", newer)


def test_what_was_stored_before_an_upgrade_sets_nothing_aside(acme):
    older, _newer = acme.agent.remember(OLD), acme.agent.remember(NEW)
    with acme.entered():
        Version.objects.update(is_new=False)  # as the migration leaves them
    work()
    assert status(acme, older) == "active"


def test_a_policy_can_leave_every_update_to_the_person(acme):
    activate(acme, automatic_updates="hold")
    _older, newer = write(acme, OLD, NEW)
    assert recalled(acme, "Manchester") == [(NEW, None), (OLD, newer)]


@pytest.mark.parametrize(
    "texts",
    [
        ("Has a dog", "Has a cat"),
        ("Likes tea", "Likes jazz"),
        ("Speaks French", "Speaks Spanish"),
        ("Parcel 1 has arrived", "Parcel 2 has arrived"),
        ("User's mother lives in Galway", "User moved to Cork"),
    ],
)
def test_what_can_be_true_together_is_left_alone(acme, texts):
    write(acme, *texts)
    assert acme.events(action="conflict.found") == acme.events(action="memory.superseded") == []


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (OLD, "Has not moved to Leeds"),
        ("Wohnt in Köln", "Ist nicht nach Bonn umgezogen"),
        ("Customer is on the Starter plan", "Upgrade to Enterprise was cancelled"),
        ("The frontend repo uses npm", "The backend repo migrated from npm to pnpm"),
        ("Service A runs on Postgres", "Service B migrated from Postgres to MySQL"),
        ("Work laptop runs Windows", "Switched home laptop to Linux"),
    ],
)
def test_a_change_that_did_not_happen_or_is_to_something_else_sets_nothing_aside(acme, older, newer):
    assert status(acme, write(acme, older, newer)[0]) == "active"


def test_nothing_is_set_aside_for_what_ends_sooner_or_if_others_derive_from_it(acme):
    activate(acme, episode_days=60)
    older, _newer = write(acme, OLD, NEW)
    (plan,) = write(acme, "The repo uses npm")
    acme.agent.remember("Keeps a lock file", derived_from=[plan])
    write(acme, "The repo migrated from npm to pnpm", kind="fact")
    assert (status(acme, older), status(acme, plan)) == ("active", "active")
