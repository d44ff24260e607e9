from datetime import timedelta

from django.utils import timezone

from tests.browsing import form_on
from tests.workflows.reviews.test_queue import staff_id
from tests.world import ok, refusal, words, work

LOCKERS, STAGING = "Lockers are free", "Staging is rebuilt on Sundays"


def symptoms(api, **filters):
    return {each["text"]: each["symptoms"] for each in api.results("/upkeep", **filters)}


def act(api, action, *ids, version=1, **more):
    return api.post(
        "/upkeep", {"action": action, "memories": [{"id": each, "version": version} for each in ids], **more}
    )


def rate(world, query, rating, **more):
    trace = world.agent.recall(query, limit=1)["trace_id"]
    ok(world.agent.post(f"/traces/{trace}/answer", {"rating": rating, **more}))


def test_the_approver_answers_for_a_memory_until_it_is_handed_over_or_they_leave(acme):
    memory_id = acme.share(LOCKERS)
    admin, reviewer = staff_id(acme, "admin"), staff_id(acme, "reviewer")

    def steward():
        (listed,) = acme.admin.results("/upkeep", show="all")
        assert symptoms(acme.admin, show="all", steward=listed["steward"]) == {LOCKERS: []}
        return listed["steward"]

    assert (steward(), symptoms(acme.reviewer, show="all", steward="me")) == (admin, {})
    assert (
        refusal(act(acme.admin, "hand_over", memory_id, steward=staff_id(acme, "auditor")))[1]
        == "not_a_reviewer"
    )
    ok(act(acme.admin, "hand_over", memory_id, steward=reviewer))
    assert steward() == reviewer
    ok(acme.admin.delete(f"/staff/{reviewer}"))
    assert steward() == admin


def test_unused_and_stale_memories_are_listed_until_they_are_renewed(acme, clock):
    ok(acme.admin.patch("/purposes/personalization", {"retention_days": 365}))
    ids = [acme.share(text) for text in (LOCKERS, STAGING)]
    assert symptoms(acme.reviewer) == {}
    clock.shift(timedelta(days=61))
    acme.agent.recall("staging", limit=1)
    assert symptoms(acme.reviewer) == {LOCKERS: ["unused"]}
    clock.shift(timedelta(days=120))
    assert symptoms(acme.reviewer, show="stale") == {each: ["unused", "stale"] for each in (LOCKERS, STAGING)}
    ok(act(acme.reviewer, "renew", ids[0]))
    assert list(symptoms(acme.reviewer)) == [STAGING]
    clock.shift(timedelta(days=300))
    work()
    assert [each["text"] for each in acme.admin.results("/memories", scope="team")] == [LOCKERS]


def test_renewing_does_not_prolong_what_its_writer_gave_an_end(acme):
    memory_id = acme.share(LOCKERS, expires_at=(timezone.now() + timedelta(days=9)).isoformat())
    before = ok(acme.admin.get(f"/memories/{memory_id}"))["expires_at"]
    assert ok(act(acme.admin, "renew", memory_id))["done"] == [memory_id]
    assert ok(acme.admin.get(f"/memories/{memory_id}"))["expires_at"] == before


def test_ratings_of_answers_and_mem0s_feedback_both_count_against_a_shared_memory(acme):
    lockers, _staging = (acme.share(text) for text in (LOCKERS, STAGING))
    rate(acme, "lockers", "unhelpful")
    rate(acme, "lockers", "unhelpful", used=[])  # it did not go into that answer
    for rating in ("unhelpful", "helpful", "helpful"):
        rate(acme, "staging", rating)
    for count in range(2):
        assert symptoms(acme.admin) == {}, count
        feedback = {"memory_id": lockers, "feedback": "NEGATIVE", "feedback_reason": "Alice pays for hers"}
        kept = ok(acme.agent.post("http://testserver/compat/mem0/v1/feedback/", feedback))
    assert (symptoms(acme.admin), kept["feedback_reason"]) == ({LOCKERS: ["unhelpful"]}, None)
    ok(act(acme.admin, "renew", lockers))
    assert symptoms(acme.admin) == {}


def test_retiring_in_bulk_leaves_what_has_changed_and_can_be_undone(acme):
    lockers, staging = (acme.share(text) for text in (LOCKERS, STAGING))
    theirs, pages = acme.share("Receipts are kept", team="finance"), acme.console("reviewer")
    form = form_on(pages, "/console/memories/upkeep?show=all", "Retire")
    page = form.send(
        pages, follow=True, verb="retire", memory=[f"{lockers}:1", f"{staging}:2", f"{theirs}:1"]
    )
    assert ("You retired 1 memory" in words(page), "2 had changed" in words(page)) == (True, True)
    assert LOCKERS not in acme.agent.recalled("lockers")
    ok(acme.reviewer.post(f"/memories/{lockers}/reinstate"))
    assert LOCKERS in acme.agent.recalled("lockers")
