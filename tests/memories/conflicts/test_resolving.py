import pytest
from django.urls import reverse

from memories.conflicts import checking
from tests.world import SECRET, ok, refusal, turned_back, words, work
from workflows.replay import replay

LOVE, HATE = "I love Chinese food", "I hate Chinese food"


def conflicts(world, **filters):
    work()
    return world.agent.results("/conflicts", subject="alice", **filters)


@pytest.fixture
def conflict(acme):
    for text in (LOVE, HATE):
        acme.agent.remember(text)
    (found,) = conflicts(acme)
    return found


def resolve(api, conflict, resolution, **fields):
    return api.post(f"/conflicts/{conflict['id']}/resolve", {"resolution": resolution, **fields})


def marked(world, query, subject="alice"):
    return {each["text"]: each["conflicts"] for each in world.agent.recall(query, subject)["results"]}


@pytest.mark.parametrize(
    ("texts", "kinds"),
    [
        (["My name is Ann", "My name is Anna"], ["contradiction"]),
        (["Works at Acme", "Administers Acme's GitHub"], []),
        (
            ["Favourite colour is blue", "Prefers the colour blue", "Dislikes blue"],
            ["contradiction", "contradiction", "paraphrase"],
        ),
    ],
)
def test_the_job_flags_pairs_and_changes_nothing(acme, texts, kinds):
    for text in texts:
        acme.agent.remember(text)
        acme.agent.remember(text, f"someone-{len(text)}")
    assert sorted(each["kind"] for each in conflicts(acme)) == kinds
    assert len(acme.agent.results("/memories", subject="alice")) == len(texts)


def test_recall_marks_both_sides_of_an_open_conflict(acme, conflict):
    older, newer = conflict["memories"]
    assert marked(acme, "Chinese food") == {LOVE: [newer], HATE: [older]}
    assert acme.admin.results("/conflicts") == []


@pytest.mark.parametrize(
    ("resolution", "left"),
    [
        ("keep_new", {HATE}),
        ("keep_old", {LOVE}),
        ("merge", {"Likes Chinese food, if it is mild"}),
        ("keep_both", {LOVE, HATE}),
        ("dismiss", {LOVE, HATE}),
    ],
)
def test_each_resolution_shows_in_the_next_recall_and_can_be_undone(acme, conflict, resolution, left):
    portal, path = acme.portal(), f"/portal/memories/conflicts/{conflict['id']}"
    assert "Which is right?" in words(portal.get("/portal/"))
    portal.post(
        path,
        {
            "resolution": resolution,
            "seen": conflict["seen"],
            "text": "Likes Chinese food, if it is mild",
            "since": "2026-03-03",
        },
    )
    assert conflicts(acme) == []
    assert marked(acme, "Chinese food") == {text: [] for text in left}
    dated = ok(acme.agent.get(f"/memories/{conflict['memories'][0]}"))["valid_until"]
    assert dated == ("2026-03-03T00:00:00Z" if resolution == "keep_both" else None)

    portal.post(f"{path}/undo")
    assert [each["id"] for each in conflicts(acme)] == [conflict["id"]]
    assert {text for text, others in marked(acme, "Chinese food").items() if others} == {LOVE, HATE}


def test_a_dismissed_pair_stays_dismissed_and_a_corrected_one_closes(acme, conflict):
    path = f"/memories/{conflict['memories'][1]}"
    ok(resolve(acme.agent, conflict, "dismiss"))
    ok(acme.agent.patch(path, {"text": "I really hate Chinese food"}))
    assert conflicts(acme) == []
    ok(acme.agent.post(f"/conflicts/{conflict['id']}/undo"))
    assert refusal(resolve(acme.agent, conflict, "keep_new", seen=conflict["seen"])) == (
        409,
        "conflict_changed",
    )
    ok(acme.agent.patch(path, {"text": "Commutes by train"}))
    assert conflicts(acme) == []


@pytest.mark.replays("memory.superseded")
def test_what_was_set_aside_does_not_come_back_with_a_deletion_or_a_restore(acme, conflict):
    with turned_back():
        ok(resolve(acme.agent, conflict, "keep_new"))
    replay()
    ok(acme.agent.delete(f"/memories/{conflict['memories'][1]}"))
    assert acme.agent.recalled("Chinese food") == []
    assert acme.agent.write(LOVE).status_code == 201


def test_a_merge_goes_through_admission(acme, conflict):
    assert resolve(acme.agent, conflict, "merge", text=f"Use {SECRET}").status_code == 400
    assert len(conflicts(acme)) == 1


def test_a_private_memory_can_win_over_a_shared_one_for_its_person_alone(acme):
    shared, own = "Stand-up is at 9:00", "Stand-up is at 10:00"
    acme.share(shared, "tenant")
    acme.agent.remember(own)
    (conflict,) = conflicts(acme)
    assert marked(acme, "stand-up", "bob") == {shared: []}
    assert acme.admin.get(f"/conflicts/{conflict['id']}").status_code == 404

    ok(resolve(acme.agent, conflict, "keep_new"))
    assert (acme.agent.recalled("stand-up"), acme.agent.recalled("stand-up", "bob")) == ([own], [shared])


def test_staff_decide_between_shared_memories_and_can_ask_the_person(acme):
    sunday, monday = "Staging is rebuilt on Sundays", "Staging is rebuilt on Mondays"
    acme.share(sunday)
    proposal = acme.admin.review_of(acme.agent.remember(monday, scope="team", team="support"))
    assert sunday in words(acme.console("reviewer").get("/console/reviews"))
    ok(acme.admin.decide(proposal))
    work()
    (conflict,) = acme.reviewer.results("/conflicts")
    assert resolve(acme.agent, conflict, "keep_old").status_code == 403

    ok(acme.reviewer.post(f"/conflicts/{conflict['id']}/ask"))
    assert acme.agent.recall("x")["waiting"] == 1
    acme.portal().post(
        f"/portal/memories/conflicts/{conflict['id']}", {"resolution": "keep_new", "seen": conflict["seen"]}
    )
    assert "alice would have: kept the newer" in words(
        acme.console("reviewer").get(f"/console/conflicts/{conflict['id']}")
    )
    assert (len(acme.agent.recalled("staging")), acme.agent.recall("x")["waiting"]) == (2, 0)

    ok(resolve(acme.reviewer, conflict, "merge", text="Staging is rebuilt weekly"))
    assert set(acme.agent.recalled("staging")) == {sunday, monday}
    assert acme.reviewer.decide(acme.reviewer.results("/reviews")[0]).status_code == 403
    ok(acme.reviewer.post(f"/conflicts/{conflict['id']}/undo"))
    assert (len(acme.agent.recalled("staging")), acme.admin.results("/reviews")) == (2, [])


def test_the_model_endpoint_can_add_a_second_opinion(acme, model):
    acme.seconded(
        acme.admin.request(
            "PUT", "/model-endpoint", {"url": model.url, "model": "tiny-1", "checks_conflicts": True}
        )
    )
    acme.agent.remember("Never sets foot on a sailing boat")
    work()
    model.script = ["Contradiction."]
    acme.agent.remember("Sails a boat across the sea every summer")
    assert [each["rule"] for each in conflicts(acme)] == ["model"]
    assert len(acme.events(action="conflict.sent")) == len(model.requests) == 1


def test_only_the_persons_word_revives_what_was_set_aside_and_the_pair_is_then_marked_again(acme):
    berlin, _paris = acme.agent.remember("Lives in Berlin", key="home"), acme.agent.remember("Lives in Paris")
    ok(resolve(acme.agent, conflicts(acme)[0], "keep_new"))
    for text in ("Lives in Berlin", "Lives in Berlin, Germany"):
        assert acme.agent.write(text, key="home", source="model_inference").status_code == 200
    assert acme.agent.recalled("Where does she live?") == ["Lives in Paris"]

    acme.portal().post(f"/portal/memories/{berlin}/1/confirm")
    assert len(conflicts(acme)) == 1


def test_a_shared_memory_that_lost_serves_again_once_it_says_something_else(acme):
    shared = acme.share("Stand-up is at 9:00", "tenant")
    acme.agent.remember("Stand-up is at 10:00")
    ok(resolve(acme.agent, conflicts(acme)[0], "keep_new"))
    acme.agent.patch(f"/memories/{shared}", {"text": "Fire drills meet by the gate"})
    ok(acme.admin.decide(acme.admin.review_of(shared)))
    work()
    assert acme.agent.recalled("fire drills") == ["Fire drills meet by the gate"]


TEN, TWENTY = "The maximum discount is 10 percent", "The maximum discount is 20 percent"


@pytest.mark.parametrize("wider_first", [True, False])
@pytest.mark.parametrize("scope", ["team", "application"])
def test_an_exception_holds_in_its_own_scope_only_whichever_came_first(acme, scope, wider_first):
    def served():
        outsider = (acme.agent, "bob") if scope == "team" else (acme.planner, "alice")
        return acme.agent.recalled(TEN, limit=1), outsider[0].recalled(TEN, outsider[1])

    ids = {}
    for text, where in [(TEN, "tenant"), (TWENTY, scope)][:: 1 if wider_first else -1]:
        ids[text] = acme.share(text, where)
        work()
    (conflict,) = acme.admin.results("/conflicts")
    assert resolve(acme.admin, conflict, "merge", text="It depends").status_code == 400
    with turned_back():
        assert ok(resolve(acme.admin, conflict, "keep_new" if wider_first else "keep_old"))["is_exception"]
    replay()
    assert served() == ([TWENTY], [TEN])
    assert "Holds for everyone else" in words(
        acme.console("admin").get(f"/console/conflicts/{conflict['id']}")
    )

    acme.console("admin").post(reverse("console:pause", args=[ids[TWENTY]]))
    assert served() == ([TEN], [TEN])


@pytest.mark.parametrize(("scope", "flagged"), [("tenant", {"alice", "bob"}), ("team", {"alice"})])
def test_a_shared_memory_is_compared_with_what_each_person_in_its_reach_said_before(
    acme, monkeypatch, scope, flagged
):
    monkeypatch.setattr(checking, "_OWNERS_AT_ONCE", 1)
    for person in ("alice", "bob"):
        acme.agent.remember("Stand-up is at 10:00", person)
    work()
    acme.share("Stand-up is at 9:00", scope)
    work()
    assert {each for each in ("alice", "bob") if acme.agent.results("/conflicts", subject=each)} == flagged
    assert acme.admin.results("/conflicts") == []


def test_a_merge_sets_the_older_aside_only_once_its_wording_is_approved(acme):
    both = {"Staging is rebuilt on Sundays", "Staging is rebuilt on Mondays"}
    for text in both:
        acme.share(text)
    work()
    (conflict,) = acme.admin.results("/conflicts")

    def merge():
        assert ok(resolve(acme.reviewer, conflict, "merge", text="Staging is rebuilt daily"))["merge_waits"]
        assert set(acme.agent.recalled("staging")) == both
        return acme.admin.results("/reviews")[0]

    review = merge()
    assert refusal(resolve(acme.admin, conflict, "keep_old")) == (409, "merge_waits")
    ok(acme.admin.decide(review, "reject", reason="Wrong"))
    assert set(acme.agent.recalled("staging")) == both
    assert acme.admin.results("/conflicts")[0]["merge_failed"]

    ok(acme.admin.post(f"/reviews/{review['id']}/lift"))
    ok(acme.reviewer.decide(merge(), "resubmit", text="Staging is rebuilt weekly"))
    ok(acme.admin.decide(acme.admin.results("/reviews")[0]))
    work()
    assert (acme.agent.recalled("staging"), acme.admin.results("/conflicts")) == (
        ["Staging is rebuilt weekly"],
        [],
    )
    assert "approved a merged wording" in words(acme.console("admin").get("/console/audit"))
    ok(acme.admin.post(f"/conflicts/{conflict['id']}/undo"))
    assert set(acme.agent.recalled("staging")) == both


def test_an_exception_outlasts_a_rewording_of_the_rule_and_not_a_new_rule(acme):
    rule = acme.share(TEN, "tenant")
    acme.share(TWENTY)
    work()
    (conflict,) = acme.admin.results("/conflicts")
    assert resolve(acme.admin, conflict, "keep_both", since="2026-03-03T00:00:00Z").status_code == 400
    assert "with dates" not in words(acme.console("admin").get(f"/console/conflicts/{conflict['id']}"))
    ok(resolve(acme.admin, conflict, "keep_new"))
    for text, flagged in ((f"{TEN}.", 0), ("The maximum discount is 5 percent", 1)):
        acme.agent.patch(f"/memories/{rule}", {"text": text, "tags": ["sales"]})
        ok(acme.admin.decide(acme.admin.review_of(rule)))
        work()
        assert len(acme.admin.results("/conflicts")) == flagged


def test_someone_who_joins_a_team_has_their_memories_compared_with_its(acme):
    acme.share("Stand-up is at 9:00")
    acme.agent.remember("Stand-up is at 10:00", "bob")
    work()
    ok(acme.admin.post("/teams/support/members", {"subject": "bob"}))
    work()
    assert len(acme.agent.results("/conflicts", subject="bob")) == 1


@pytest.mark.replays("memory.dated", "record.memories.conflict")
def test_a_restore_keeps_the_dates_of_both(acme, conflict):
    with turned_back():
        ok(resolve(acme.agent, conflict, "keep_both", since="2026-03-03T00:00:00Z"))
    replay()
    assert conflicts(acme) == []
    assert ok(acme.agent.get(f"/memories/{conflict['memories'][0]}"))["valid_until"] == "2026-03-03T00:00:00Z"


def test_a_restore_that_loses_a_merged_wording_leaves_the_older_side_in_use(acme, conflict):
    with turned_back():
        ok(resolve(acme.agent, conflict, "merge", text="Likes Chinese food, if it is mild"))
    replay()
    assert acme.agent.recalled("Chinese food") == [LOVE]
    assert not ok(acme.agent.get(f"/conflicts/{conflict['id']}"))["resolution"]


def test_what_lost_to_a_memory_that_a_restore_lost_can_be_brought_back(acme):
    beaten = acme.share(TEN)
    with turned_back():
        acme.share(TWENTY)
        work()
        ok(resolve(acme.admin, acme.admin.results("/conflicts")[0], "keep_new"))
    replay()
    assert acme.agent.recalled(TEN) == []
    ok(acme.admin.post(f"/memories/{beaten}/reinstate"))
    assert acme.agent.recalled(TEN) == [TEN]


def test_a_change_says_that_it_replaced_someone_elses(acme):
    path = f"/memories/{acme.share(TEN)}"
    replies = [
        ok(api.patch(path, {"text": f"The maximum discount is {number} percent"}))
        for api, number in ((acme.agent, 11), (acme.agent, 12), (acme.reviewer, 13))
    ]
    told = ["replaced_waiting_change" in {each["code"] for each in reply["reasons"]} for reply in replies]
    assert told == [False, False, True]
