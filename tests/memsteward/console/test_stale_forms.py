"""What was opened before a colleague's change does not undo it unseen, and is no dead end."""

import re

import pytest
from django.urls import reverse

from tests.world import ok, words


def hidden(response):
    return dict(re.findall(r'type="hidden"\s+name="(opened_with|digest)"\s+value="([^"]*)"', response.text))


@pytest.mark.parametrize(
    ("route", "args", "form", "path", "change"),
    [
        (
            "edit_agent",
            ["planner"],
            {"name": "Mine", "purposes": "personalization", "ceiling": "normal", "enabled": "on"},
            "/agents/planner",
            {"name": "Theirs"},
        ),
        ("organisation", [], {"name": "Mine"}, "/tenant", {"name": "Theirs"}),
    ],
)
def test_a_form_shows_a_colleagues_change_before_it_saves_over_it(acme, route, args, form, path, change):
    pages, url = acme.console("admin"), reverse(f"console:{route}", args=args)
    opened = hidden(pages.get(url))
    ok(acme.admin.patch(path, change))
    refused = pages.post(url, form | opened)
    assert "Save again to replace: Theirs" in words(refused)
    assert ok(acme.admin.get(path))["name"] == "Theirs"
    pages.post(url, form | hidden(refused))
    assert ok(acme.admin.get(path))["name"] == "Mine"


def test_a_waiting_change_is_replaced_only_knowingly_and_its_reject_form_recovers(acme):
    memory, pages = acme.share("Refunds take five days"), acme.console("admin")
    ok(acme.agent.patch(f"/memories/{memory}", {"text": "Refunds take six days"}))
    reject = reverse("console:reject", args=[acme.admin.review_of(memory)["id"]])
    opened, edit = hidden(pages.get(reject)), reverse("console:edit_memory", args=[memory])

    mine = {"text": "Refunds take a week"}
    assert "It says: “Refunds take six days”" in words(acme.console("reviewer").post(edit, mine))
    assert acme.console("reviewer").post(edit, mine | {"replace_2": "on"}).status_code == 302

    refused = pages.post(reject, {"reason": "Too slow"} | opened)
    assert all(each in words(refused) for each in ("changed after you opened it", "a week", "Too slow"))
    assert pages.post(reject, {"reason": "Too slow"} | hidden(refused)).status_code == 302
    assert acme.admin.results("/reviews") == []


def test_adding_a_tool_rule_does_not_replace_one(acme):
    ok(acme.admin.request("PUT", "/tool-rules", {"tool": "refund", "effect": "deny"}))
    page = acme.console("admin").post(reverse("console:new_tool_rule"), {"tool": "Refund", "effect": "allow"})
    assert "have a rule already" in words(page)
    assert [each["effect"] for each in acme.admin.results("/tool-rules")] == ["deny"]
