"""A message says what happened, which is not always what was asked for."""

from tests.world import ok, words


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
