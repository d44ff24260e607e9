import pytest

from memories.conflicts.groups import relating
from tests.browsing import form_on
from tests.world import at_once, ok, refusal, words, work

TUESDAYS, EVERY_TUESDAY, THURSDAYS = WORDINGS = (
    "Release notes go out on Tuesdays",
    "We send the release notes every Tuesday",
    "Release notes go out on Thursdays",
)
OTHER = "Invoices go out on Tuesdays"


def propose(world, text, subject="alice", **fields):
    return world.agent.remember(text, subject, **{"scope": "team", "team": "support"} | fields)


def group_of(world, memory_id, api=None):
    api = api or world.admin
    return ok(api.get(f"/reviews/groups/{api.review_of(memory_id)['group']}"))


def decision(group, *texts):
    return {
        "members": [{"id": each["id"], "digest": each["digest"]} for each in group["members"]],
        "keep": [each["id"] for each in group["members"] if each["text"] in texts],
    }


def keep(api, group, *texts, **more):
    return api.post(f"/reviews/groups/{group['id']}/decide", decision(group, *texts) | more)


def in_use(world, scope="team"):
    return sorted(each["text"] for each in world.admin.results("/memories", scope=scope))


def test_repeats_and_contradictions_wait_as_one_group_with_who_proposed_them_how_often(acme):
    ids = [propose(acme, text) for text in (*WORDINGS, OTHER)]
    for person in ("bob", "bob", "carol"):
        propose(acme, TUESDAYS, person)
    *together, alone = (acme.admin.review_of(each) for each in ids)
    assert len({each["group"] for each in together}) == 1
    assert (alone["group"], together[0]["times_proposed"], together[0]["proposers"]) == (None, 4, 3)
    group = group_of(acme, ids[0])
    assert (group["times_proposed"], group["proposers"], group["members"][0]["text"]) == (6, 3, TUESDAYS)
    assert len(acme.admin.results("/reviews", group=group["id"])) == 3


@pytest.mark.parametrize(
    ("one", "other", "unrelated"),
    [
        ("Die Kantine öffnet um 11 Uhr", "Die Kantine öffnet um 12 Uhr", "Der Parkplatz ist für Gäste frei"),
        ("倉庫は18時に閉まります", "倉庫は20時に閉まります", "新人には先輩が一人つきます"),
    ],
)
def test_groups_form_in_other_languages(acme, one, other, unrelated):
    groups = [
        acme.admin.review_of(each)["group"]
        for each in [propose(acme, text) for text in (one, other, unrelated)]
    ]
    assert groups[0] == groups[1] != groups[2] is None


def test_one_decision_keeps_one_wording_and_leaves_no_conflict(acme):
    old = acme.share("Release notes go out on Mondays")
    ids = [propose(acme, text) for text in WORDINGS]
    group = group_of(acme, ids[0])
    assert [each["memory_id"] for each in group["members"] if each["in_use"]] == [old]

    decided = ok(keep(acme.reviewer, group, THURSDAYS))
    work()
    assert [len(decided[name]) for name in ("approved", "rejected", "conflicts")] == [1, 2, 1]
    assert acme.agent.recalled("release notes") == [THURSDAYS]
    assert acme.admin.results("/reviews") == acme.admin.results("/conflicts") == []
    assert refusal(keep(acme.reviewer, group, THURSDAYS)) == (409, "group_changed")

    ok(acme.admin.post(f"/conflicts/{decided['conflicts'][0]}/undo"))
    assert len(in_use(acme)) == 2


def test_keeping_what_is_in_use_rejects_the_proposals(acme):
    acme.share(TUESDAYS)
    ok(keep(acme.admin, group_of(acme, propose(acme, THURSDAYS)), TUESDAYS))
    assert (in_use(acme), acme.admin.results("/reviews")) == ([TUESDAYS], [])


def test_wordings_that_are_kept_together_do_not_come_back_as_a_conflict(acme):
    first, _second = (propose(acme, text) for text in (TUESDAYS, THURSDAYS))
    ok(keep(acme.admin, group_of(acme, first), TUESDAYS, THURSDAYS))
    work()
    assert (in_use(acme), acme.admin.results("/conflicts")) == ([THURSDAYS, TUESDAYS], [])


def test_a_member_that_was_approved_alone_stays_in_the_group_as_in_use(acme):
    first, second = (propose(acme, text) for text in (TUESDAYS, THURSDAYS))
    ok(acme.admin.decide(acme.admin.review_of(second)))
    assert {each["text"]: each["in_use"] for each in group_of(acme, first)["members"]} == {
        THURSDAYS: True,
        TUESDAYS: False,
    }


def test_a_change_to_a_memory_is_decided_with_its_rivals(acme):
    memory_id = acme.share(TUESDAYS)
    ok(acme.agent.patch(f"/memories/{memory_id}", {"text": THURSDAYS}))
    assert acme.admin.review_of(memory_id)["group"] is None
    group = group_of(acme, propose(acme, "Release notes go out on Fridays"))
    assert refusal(keep(acme.admin, group, TUESDAYS, THURSDAYS)) == (400, "invalid")
    ok(keep(acme.admin, group, THURSDAYS))
    assert in_use(acme) == [ok(acme.agent.get(f"/memories/{memory_id}"))["text"]] == [THURSDAYS]


def test_a_team_that_keeps_its_own_wording_leaves_the_organisations_to_the_others(acme):
    acme.share(TUESDAYS, "tenant")
    ok(keep(acme.admin, group_of(acme, propose(acme, THURSDAYS)), THURSDAYS))
    work()
    assert (acme.agent.recalled("release notes"), acme.agent.recalled("release notes", "bob")) == (
        [THURSDAYS],
        [TUESDAYS],
    )
    assert acme.admin.results("/conflicts") == []


@pytest.mark.parametrize("meanwhile", ["joins", "changes", "leaves"])
def test_a_decision_is_bound_to_every_member_that_was_seen(acme, meanwhile):
    ids = [propose(acme, text) for text in WORDINGS]
    seen = group_of(acme, ids[0])
    if meanwhile == "joins":
        propose(acme, "Release notes go out on Fridays")
    elif meanwhile == "changes":
        ok(acme.agent.patch(f"/memories/{ids[2]}", {"metadata": {"a": 1}}))
    else:
        ok(acme.agent.delete(f"/memories/{ids[2]}"))
    assert refusal(keep(acme.admin, seen, TUESDAYS)) == (409, "group_changed")
    assert (in_use(acme), acme.admin.results("/reviews", status="rejected")) == ([], [])


def test_keeping_ones_own_proposal_is_refused_and_rejects_nothing(acme):
    own, _other = propose(acme, TUESDAYS, "ada"), propose(acme, THURSDAYS)
    assert refusal(keep(acme.admin, group_of(acme, own), TUESDAYS)) == (403, "own_proposal")
    assert len(acme.admin.results("/reviews")) == 2


def test_with_two_approvers_the_rest_waits_for_the_second(acme):
    acme.share("Release notes go out on Mondays")
    draft = ok(acme.admin.post("/policy/versions", {"rules": {"team_approvers": 2}}))["version"]
    ok(acme.admin.post(f"/policy/versions/{draft}/activate"))
    first, _second = (propose(acme, text) for text in (TUESDAYS, THURSDAYS))
    decided = ok(keep(acme.admin, group_of(acme, first), TUESDAYS))
    assert (len(decided["endorsed"]), decided["rejected"], in_use(acme)) == (
        1,
        [],
        ["Release notes go out on Mondays"],
    )
    ok(keep(acme.reviewer, group_of(acme, first), TUESDAYS))
    assert (in_use(acme), acme.admin.results("/reviews")) == ([TUESDAYS], [])


def test_of_two_reviewers_who_keep_different_wordings_one_wins(acme):
    ids = [propose(acme, text) for text in WORDINGS]
    group = group_of(acme, ids[0])
    replies = at_once(
        lambda: keep(acme.admin, group, TUESDAYS), lambda: keep(acme.reviewer, group, THURSDAYS)
    )
    assert (sorted(each.status_code for each in replies), len(in_use(acme))) == ([200, 409], 1)


def test_a_job_groups_what_a_failure_left_and_the_queue_says_so_meanwhile(acme, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(relating, "relate", lambda review_id: 1 / 0)
        ids = [propose(acme, text) for text in WORDINGS]
    assert "3 proposals have not been compared" in words(acme.console("admin").get("/console/reviews"))
    work()
    assert len(group_of(acme, ids[0])["members"]) == 3


def test_the_queue_has_one_line_for_a_group_and_one_press_decides_it(acme):
    for text in (*WORDINGS, OTHER):
        propose(acme, text)
    pages = acme.console("reviewer")
    page = pages.get("/console/reviews")
    assert "4 proposals wait. Grouped by what they are about, they take 2 decisions." in words(page)
    assert "<mark>Thursdays</mark>" in page.text
    group = group_of(acme, acme.admin.results("/reviews")[0]["memory"]["id"])
    sent = decision(group, TUESDAYS)
    seen = [f"{each['id']}:{each['digest']}" for each in sent["members"]]
    form = form_on(pages, "/console/reviews", "Keep this")
    assert "Say why you are rejecting them" in words(form.send(pages, seen=seen, reject=""))
    ticked = decision(group, THURSDAYS)["keep"]
    done = form.send(pages, follow=True, seen=seen, keep=ticked, only=sent["keep"][0])
    assert "You approved 1 proposal. You rejected 2 proposals." in words(done)
    assert in_use(acme) == [TUESDAYS]


def test_conflicts_that_share_a_memory_are_decided_together(acme):
    for hour in (9, 10, 11):
        acme.share(f"Stand-up is at {hour}:00")
    work()
    conflicts = acme.admin.results("/conflicts")
    assert (len(conflicts), len({each["group"] for each in conflicts})) == (3, 1)
    assert words(acme.console("admin").get("/console/conflicts")).count("3 memories, one decision") == 1
    path = f"/conflicts/{conflicts[0]['id']}/group"
    group = ok(acme.admin.get(path))
    assert refusal(acme.admin.post(path, decision(group))) == (400, "invalid")
    assert len(ok(acme.admin.post(path, decision(group, "Stand-up is at 10:00")))["conflicts"]) == 2
    work()
    assert (in_use(acme), acme.admin.results("/conflicts")) == (["Stand-up is at 10:00"], [])


def test_a_teams_proposal_and_the_organisations_wait_together_and_another_teams_outlasts_the_decision(acme):
    ours = propose(acme, TUESDAYS)
    acme.agent.remember(THURSDAYS, scope="tenant")
    theirs = propose(acme, "Release notes go out on Mondays", team="finance")
    group = group_of(acme, ours)
    assert len(group["members"]) == 3
    ok(keep(acme.admin, group, TUESDAYS))
    assert [each["memory"]["id"] for each in acme.admin.results("/reviews")] == [theirs]
