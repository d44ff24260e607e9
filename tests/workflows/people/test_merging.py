from datetime import timedelta

import pytest

from governance.people import owners
from memories.recall import traces
from tests.workflows.compliance.erasure.scene import hold, id_of
from tests.workflows.people.linking import alias, columns_with, merge
from tests.workflows.state.runs.tasks import Task
from tests.workflows.state.sessions.chats import opened, said_in, set_value
from tests.workflows.state.test_threads import save, saved
from tests.world import at_once, ok, refusal, turned_back, words, work
from workflows.replay import replay

pytestmark = pytest.mark.slow

REFUND = {"tool": "refund", "resource": "order-1"}


def choose(world, subject, granted, **fields):
    ok(world.agent.post("/consents", {"subject": subject, "granted": granted, **fields}))


def remembered(world, subject):
    return sorted(each["text"] for each in world.agent.results("/memories", subject=subject) if each["text"])


def test_everything_comes_over_and_is_found_as_before(acme, desk):
    agent = acme.agent
    agent.remember("Likes coffee", "cust_1")
    assert agent.recalled("coffee", "cust_1") == ["Likes coffee"]  # so that an index is cached
    home = agent.remember("Lives in Lisbon", key="home")
    unwanted = agent.remember("Sails a boat")
    ok(agent.delete(f"/memories/{unwanted}", block_relearning="true"))
    acme.share("The tea is in the kitchen")
    acme.share("Tea is best brewed loose", "global")
    agent.recall("home")
    chat = opened(agent, "Hello", name="today")
    ok(set_value(agent, chat, "topic", "tea"))
    ok(save(agent, "1"))
    task = Task(agent, external_id="job-1")
    approval = ok(task.ask(REFUND))
    ok(alias(agent, "alice", "alice@example.com"))
    choose(acme, "alice", True)
    bound, portal, held = acme.key(subject="alice"), acme.portal(), hold(acme)
    request = desk.file("access", details="All of it, please")
    desk.ask_for_access("alice", request)
    former, person = id_of(acme), str(id_of(acme, "cust_1"))

    preview = ok(merge(acme.compliance, "alice", "cust_1", "merge/preview"))
    counts = {"memories": 1, "sessions": 2, "runs": 1, "blocks": 1, "holds": 1, "open_requests": 1}
    assert preview.items() >= counts.items()
    assert ok(merge(agent, "alice", "cust_1", "merge/preview"))["holds"] is None
    assert remembered(acme, "cust_1") == ["Likes coffee"]
    assert ok(merge(acme.compliance, "alice", "cust_1")) == preview
    assert ok(merge(agent, "alice", "cust_1"))["merged"] is False

    named_by_history = {each for each in columns_with(former) if each.startswith("audit_")}
    assert columns_with(former) - named_by_history == {
        "governance_subject.merged_ids",
        "workflows_thread.key_id",
    }
    for name in ("alice", "cust_1", "Alice@example.com"):
        assert "Lives in Lisbon" in agent.recalled("Which city is home?", name)
    assert "The tea is in the kitchen" in bound.recalled("tea in the kitchen", "cust_1")
    assert "Likes coffee" in words(portal.get("/portal/"))
    assert ok(agent.write("Lives in Lisbon", "cust_1", key="home"))["outcome"] == "duplicate"
    assert agent.remember("Lives in Porto", "cust_1", key="home") == home
    assert agent.write("Sails a boat", "cust_1").status_code == 422
    assert opened(agent, subject="cust_1", name="today") == chat
    assert said_in(agent, chat) == ["Hello"]
    ok(set_value(agent, chat, "topic", "coffee"))
    assert len(ok(agent.get(f"{chat}/values"))["values"]) == 1
    assert saved(agent, subject="cust_1", namespace="/") == [b"state"]
    assert Task(agent, subject="cust_1", external_id="job-1").id == task.id
    assert ok(task.ask(REFUND))["id"] == approval["id"]
    assert ok(desk.api.get(f"/holds/{held}"))["subject_id"] == person
    assert desk.read(request).items() >= {"subject_id": person, "details": "All of it, please"}.items()
    assert [each["id"] for each in desk.api.results("/privacy-requests", subject="alice")] == [request]
    assert refusal(desk.api.get("/memories", subject="cust_1")) == (403, "private")
    assert acme.console("auditor").get(f"/console/people/{former}")["Location"] == f"/console/people/{person}"


def test_where_choices_differ_the_stricter_stands(acme):
    agent = acme.agent
    choose(acme, "a", True, categories=["health", "religion"])
    for text in ("Has diabetes", "Is a practising Muslim", "Has a beagle"):
        agent.remember(text, "a")
    agent.remember("Pays monthly", "a", purpose="billing")
    choose(acme, "b", True, categories=["health"])
    choose(acme, "b", False, categories=["health"])
    choose(acme, "b", False, purpose="billing")
    ok(agent.post(f"/memories/{agent.remember('Has a beagle', 'b', key='pet')}/pause"))
    ok(agent.patch("/choices", {"subject": "a", "learning_paused": True}))

    preview = ok(merge(agent, "a", "b", "merge/preview"))
    assert preview.items() >= {"deleted": 2, "paused": 1, "ended_purposes": ["billing"]}.items()
    assert refusal(merge(agent, "a", "b", may_delete=1)) == (409, "preview_changed")
    ok(merge(agent, "a", "b", may_delete=2))

    assert remembered(acme, "b") == ["Is a practising Muslim"]
    assert ok(agent.get("/choices", subject="b"))["learning_paused"] is True


def test_of_two_with_one_key_or_one_wording_the_weaker_is_set_aside(acme, clock):
    agent = acme.agent
    older = agent.remember("Lives in Lisbon", "a", key="home")
    agent.remember("Likes tea", "a")
    clock.shift(timedelta(days=1))
    agent.remember("Lives in Porto", "b", key="home")
    agent.remember("likes tea.", "b")
    agent.remember("Works in Braga", "a", key="work")
    agent.remember("Probably works in Faro", "b", key="work", source="model_inference")
    assert ok(merge(agent, "a", "b"))["set_aside"] == 3
    assert remembered(acme, "a") == ["Lives in Porto", "Works in Braga", "likes tea."]
    assert [each["text"] for each in agent.results("/memories/keyed", subject="a", key="work")] == [
        "Works in Braga"
    ]
    decided = agent.results("/conflicts", subject="b", status="resolved")
    ok(agent.post(f"/conflicts/{next(each['id'] for each in decided if older in str(each))}/undo"))
    assert ok(agent.patch(f"/memories/{older}", {"text": "Summers in Lisbon"}))["outcome"] == "stored"


def test_who_may_not_merge(acme):
    for name in ("alice", "bob"):
        acme.agent.remember("Likes tea", name)
    assert refusal(merge(acme.key(subject="alice"), "bob", "alice")) == (403, "bound_key")
    officer = acme.hire("officer", roles=["compliance"], subject="bob")
    assert refusal(merge(officer, "alice", "bob")) == (403, "own_record")
    assert refusal(merge(acme.compliance, "alice", "Bob")) == (400, "unknown_subject")
    assert refusal(merge(acme.agent, "nobody", "no one")) == (404, "not_found")
    # A host links a visitor to their account, whether or not anything is known of either.
    assert ok(merge(acme.agent, "visitor-1", "alice"))["merged"] is False
    assert ok(merge(acme.agent, "bob", "cust_2"))["subject"] == "cust_2"
    assert acme.agent.recalled("tea", "visitor-1") == acme.agent.recalled("tea", "cust_2") == ["Likes tea"]


@pytest.mark.parametrize(("module", "step"), [(owners, "lock_all"), (traces, "leave")])
def test_a_call_that_a_merge_overtakes_goes_to_the_merged_person(acme, monkeypatch, module, step):
    acme.agent.remember("Likes tea", "a")
    acme.agent.remember("Likes coffee", "b")
    original = getattr(module, step)

    def overtaken(*arguments):
        monkeypatch.undo()
        ok(*at_once(lambda: merge(acme.agent, "a", "b")))
        return original(*arguments)

    monkeypatch.setattr(module, step, overtaken)
    if step == "lock_all":
        acme.agent.remember("Likes cocoa", "a")
        assert "Likes cocoa" in remembered(acme, "b")
    else:
        assert "Likes coffee" in acme.agent.recalled("coffee", "a")


@pytest.mark.replays("subject.merged")
def test_a_restore_repeats_the_merge_and_what_was_chosen_after_it(acme):
    acme.agent.remember("Lives in Lisbon", "a", key="home")
    acme.agent.remember("Lives in Porto", "b", key="home")
    acme.agent.remember("Pays monthly", "a", purpose="billing")
    with turned_back():
        ok(merge(acme.agent, "a", "b"))
        ok(merge(acme.agent, "b", "met-later"))
        choose(acme, "a", False, purpose="billing")
    replay()
    work()
    assert remembered(acme, "a") == remembered(acme, "met-later") == ["Lives in Porto"]
    assert acme.agent.write("Pays by card", "a", purpose="billing").status_code == 422


def test_the_console_previews_a_merge_and_says_what_it_did(acme):
    acme.agent.remember("Pays monthly", "Carol", purpose="billing")
    acme.agent.remember("Likes tea", "Carol")
    choose(acme, "carol", False, purpose="billing")
    console, page = acme.console("compliance"), f"/console/people/{id_of(acme, 'carol')}"
    assert "People with a similar id Carol" in words(console.get(f"{page}/merge"))
    merging = console.post(f"{page}/merge", {"other": "Carol"})["Location"]
    preview = words(console.get(merging))
    assert "1 memory is deleted" in preview
    assert "Likes tea" not in preview
    assert "Merged, with 2 memories. Deleted: 1." in words(
        console.post(merging, {"may_delete": 1}, follow=True)
    )
    assert "merged already" in words(console.post(merging, {"may_delete": 1}, follow=True))
