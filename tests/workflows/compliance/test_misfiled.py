import pytest
from django.utils import timezone

from tests.outside import errand_of, result_of
from tests.workflows.compliance.privacy.desk import Desk, unpacked
from tests.workflows.compliance.test_incidents import open_incident
from tests.world import ok, refusal, turned_back, words, work
from workflows.compliance import refiling
from workflows.replay import replay

pytestmark = pytest.mark.slow


def misfile(acme, person, text="Likes tea", holder="smalltalk", name="1"):
    """As a store with the wrong order did, for the namespace (person, holder)."""
    return acme.agent.remember(text, holder, key=f"langgraph/{person}/~/{name}", value={"text": text})


def texts(acme, subject, **filters):
    return sorted(each["text"] for each in acme.agent.results("/memories", subject=subject, **filters))


def test_a_namespace_is_refused_unless_it_bears_out_which_label_is_the_person(acme):
    def advice(namespace, **stated):
        reply = acme.agent.post("/namespaces/check", {"namespace": namespace.split(), **stated})
        return None if reply.status_code == 200 else reply.json()["errors"][0]["message"]

    for fine in (
        "memories zoe", "memories zoe alice", "recipes zoe", "food alice", "food u_17", "org_4 zoe",
        "users zoe notes", "travel_notes zoe", "memories default_user", "9f1c 77e2",
    ):  # fmt: skip
        assert advice(fine) is None, fine
    for wrong in ("zoe memories", "alice Gespräch", "u_17 cooking", "user_3 thread_9", "zoe notes_v2"):
        assert "Pass subject_segment=0" in advice(wrong), wrong
        assert advice(wrong, subject_segment=0) is None
    for unclear in ("zoe smalltalk", "james 雑談", "food zoe", "squad platform"):
        assert "Say which is" in advice(unclear), unclear
    for team in ("team platform", "org 42", "squads finance"):
        assert "names a team" in advice(team), team
    assert advice("food zoe", subject_segment=1) is None
    assert advice("zoe memories", subject_segment=1)
    assert advice("memories org_7_user_3") is None
    assert advice("memories team-lead-anna", subject_segment=1) is None
    assert advice("memories team_7", subject_segment=1)

    misfile(acme, "dora")
    assert advice("emil smalltalk"), "the person that a slip has made is no evidence"
    for person in ("yan", "xia"):
        acme.agent.remember("Likes tea", person, key="langgraph/food/~/1")
    assert advice("food zoe") is None, "a program that has always filed this way goes on"


def test_misfiled_items_are_found_and_refiled_under_their_peoples_own_choices(acme, monkeypatch):
    monkeypatch.setattr(refiling, "BATCH", 2)
    for person in ("alice", "dora", "gone", "no", "*"):
        misfile(acme, person)
    ok(acme.agent.post(f"/memories/{misfile(acme, 'dora', 'Plays chess', name='2')}/pause"))
    misfile(acme, "alice", "Owns a kayak", name="2")
    blocked = acme.agent.remember("Owns a kayak")
    ok(acme.agent.delete(f"/memories/{blocked}", block_relearning="true"))
    ok(acme.agent.post("/consents", {"subject": "no", "granted": False}))
    erasure = Desk(acme).run("erasure", "gone")
    acme.agent.remember("Deploys on Fridays", "platform", key="langgraph/team/~/1")
    acme.agent.remember("Likes tea", "zoe", key="langgraph/food/~/1")

    found = acme.compliance.results("/subjects/misfiled")
    assert [(each["subject"], each["subject_segment"]) for each in found] == [
        ("smalltalk", 0),
        ("platform", None),
    ]
    officer, page = acme.console("compliance"), f"/console/people/{found[0]['subject_id']}/refile/0"
    assert "smalltalk 7 items" in words(officer.get("/console/people/misfiled"))
    assert "Items to refile 6 People they go to 4 Known here already 2" in words(officer.get(page))
    progress = officer.post(page)["Location"]
    work()

    assert acme.compliance.results("/refilings")[0]["counts"] == {"moved": 3, "dropped": 3, "left": 1}
    assert "Done" in words(officer.get(progress))
    assert [texts(acme, each) for each in ("alice", "dora", "gone", "no")] == [["Likes tea"]] * 2 + [[], []]
    assert acme.agent.results("/memories/keyed", subject="dora", key="langgraph/~/smalltalk/1")
    assert len(acme.events(action="memory.refiled")) == 3
    assert "to the person whom it is about" in words(officer.get("/console/audit"))
    assert Desk(acme).read(erasure)["status"] == "completed"
    again = acme.compliance.post("/refilings", {"subject": "smalltalk", "subject_segment": 0})
    assert refusal(again) == (409, "nothing_to_refile")


@pytest.mark.parametrize("is_known", [True, False])
def test_an_erasure_waits_for_a_decision_on_misfiled_items_which_a_restore_keeps(acme, is_known):
    desk = Desk(acme)
    misfile(acme, "dora")
    misfile(acme, "emil", "Plays chess")
    acme.agent.remember("Owes dora a call", key="langgraph/memories/~/dora/1")
    if is_known:
        acme.agent.remember("Lives in Graz", "dora")
    with turned_back():
        request_id = desk.run("erasure", "dora")
        errand = errand_of(acme, request_id)
        assert (desk.read(request_id)["status"], errand["doubtful"]) == ("waiting", 1)
        page = words(acme.console("compliance").get(f"/console/requests/errands/{errand['id']}/decide"))
        assert "They lie under: smalltalk" in page
        ok(acme.compliance.post(f"/errands/{errand['id']}/decide", {"decision": "include"}))
        work()
    replay()
    work()

    assert (desk.read(request_id)["status"], result_of(acme, request_id)) == ("completed", ("erased", 1))
    assert desk.read(request_id)["receipt"]["backups"]["expire_by"]
    assert (texts(acme, "smalltalk"), texts(acme, "alice")) == (["Plays chess"], ["Owes dora a call"])


@pytest.mark.parametrize("way", ["decide", "refile"])
def test_an_access_request_gets_the_misfiled_items(acme, way):
    desk = Desk(acme)
    misfile(acme, "u_17", "Plays the oboe")
    request_id = desk.run("access", "u_17")
    assert desk.read(request_id)["status"] == "waiting"

    if way == "decide":
        ok(
            acme.compliance.post(
                f"/errands/{errand_of(acme, request_id)['id']}/decide", {"decision": "include"}
            )
        )
    else:
        ok(acme.compliance.post("/refilings", {"subject": "smalltalk", "subject_segment": 0}))
    work()
    # The id is in the item's key, so the search for mentions has found it too.
    for mention in desk.api.results(f"/privacy-requests/{request_id}/mentions"):
        desk.do(request_id, f"mentions/{mention['id']}", decision="leave_out")
    desk.do(request_id, "release")
    work()

    assert desk.read(request_id)["status"] == "completed"
    desk.ask_for_access("u_17", request_id)
    _data, page = unpacked(desk.api.get(f"/privacy-requests/{request_id}/package"))
    assert "Plays the oboe" in page


def refile(acme):
    ok(acme.compliance.post("/refilings", {"subject": "smalltalk", "subject_segment": 0}))
    work()


@pytest.mark.slow
@pytest.mark.replays("memory.refiled")
def test_a_restore_refiles_again_and_keeps_what_was_decided_afterwards(acme):
    for person in ("dora", "emil", "finn"):
        misfile(acme, person)
    with turned_back():
        refile(acme)
        (deleted,) = acme.agent.results("/memories", subject="emil")
        ok(acme.agent.delete(f"/memories/{deleted['id']}"))
        Desk(acme).run("erasure", "finn")
    replay()
    work()
    held = [texts(acme, each) for each in ("dora", "emil", "finn", "smalltalk")]
    assert held == [["Likes tea"], [], [], []]


def test_refiling_leaves_what_a_request_has_found_under_another_spelling(acme):
    misfile(acme, "Dora")
    misfile(acme, "emil", "Plays chess")
    request_id = Desk(acme).run("erasure", "dora")
    refile(acme)
    assert (texts(acme, "smalltalk"), result_of(acme, request_id)[0]) == (["Likes tea"], "needs_decision")


def test_letters_previews_and_holds_own_up_to_misfiled_items(acme):
    desk = Desk(acme)
    misfile(acme, "alice")
    objection = desk.run("objection")
    assert "filed under another id" in desk.read(objection)["reply"]
    preview = ok(desk.api.get(f"/privacy-requests/{desk.file('erasure')}/preview"))
    assert [each["kind"] for each in preview["stores"]] == ["misfiled"]
    hold = ok(desk.api.post("/holds", {"subject": "alice", "reason": "A claim"}))
    assert "is not held. Refile" in words(acme.console("compliance").get(f"/console/holds/{hold['id']}"))


def test_an_incident_follows_a_refiled_item(acme, clock):
    since = timezone.now().isoformat()
    misfile(acme, "dora")
    clock.shift(60)
    until = timezone.now().isoformat()
    clock.shift(60)
    refile(acme)
    open_incident(
        acme, {"since": since, "until": until, "agent_id": ok(acme.admin.get("/agents/helper"))["id"]}
    )
    assert acme.agent.recalled("tea", "dora") == []
