"""A message says what happened, which is not always what was asked for."""

from governance.models import Job
from tests.world import ok, words, work


def test_adding_to_a_team_says_whom_it_found(acme):
    acme.agent.remember("Likes tea", "carol")
    console = acme.console("admin")

    def add(name):
        return words(console.post("/console/teams/support", {"subject": name}, follow=True))

    assert "in this team already" in add("alice")
    assert "Agents can recall this team’s memories" in add("carol")
    assert "as someone new" in (page := add("Carol"))
    assert "these come close: carol" in page


def test_a_change_that_waits_for_a_second_approver_says_so(acme):
    ok(acme.admin.patch("/safeguards", {"keys_need_approval": True}))
    change = {"name": "Planner", "purposes": ["personalization", "billing"], "ceiling": "sensitive"}
    change |= {"sources": ["model_inference"], "permissions": ["memories:read"], "enabled": "on"}
    page = words(acme.console("admin").post("/console/agents/planner/edit", change, follow=True))
    assert "waits for a second approver" in page
    assert "follow at once" not in page


def test_an_approval_says_when_no_agent_may_read_the_memory(acme):
    memory_id = acme.agent.remember("Escalations go to dana@example.com", scope="team", team="support")
    for agent in ("helper", "planner"):
        ok(acme.admin.patch(f"/agents/{agent}", {"ceiling": "normal"}))
    console, review = acme.console("admin"), acme.admin.review_of(memory_id)
    page = f"/console/reviews/{review['id']}"
    assert "through 0 agents" in words(console.get(page))
    approved = words(console.post(f"{page}/approve", {"digest": review["digest"]}, follow=True))
    assert "Approved. No agent that is switched on may read it" in approved


def test_the_conflicts_page_says_what_has_not_been_compared(acme):
    acme.share("Stand-up is at 9:00")
    acme.agent.remember("Likes tea")
    console = acme.console("reviewer")
    assert "1 shared memory has not been compared yet" in words(console.get("/console/conflicts"))
    work()
    assert "not been compared" not in words(console.get("/console/conflicts"))


def test_a_verification_whose_job_has_failed_is_not_shown_as_running(acme):
    console = acme.console("auditor")
    assert "Running" in words(console.post("/console/audit/integrity/verify", follow=True))
    with acme.entered():
        Job.objects.filter(kind="audit.verify").update(status=Job.Status.FAILED)
    page = words(console.get("/console/audit/integrity"))
    assert "Running" not in page
    assert "did not finish" in page
    assert ok(acme.auditor.get("/audit/status"))["is_interrupted"]
    console.post("/console/audit/integrity/verify")
    work()
    assert "Intact" in words(console.get("/console/audit/integrity"))
