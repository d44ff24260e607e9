import re

import pytest

from tests.memories.lifecycle.test_enforcement import activate, draft
from tests.world import SECRET, ok, refusal, words


def outcome(world, text, **fields):
    return world.agent.write(text, **fields).json()["outcome"]


def test_terms_and_patterns_refuse_and_hold_however_they_are_typed(acme):
    activate(acme, refused_terms=["Projekt Möwe", r"/EMP-\d{6}/", "ΑΘΗΝΑ", "极光"], held_terms=["merger"])
    for text in (
        "Works on PROJEKT-MOWE",
        "Badge emp-123456",
        "Πάει στην Αθήνα",
        "负责极光项目",
        "Projekt Mö\u200bwe",
    ):
        assert outcome(acme, text) == "rejected", text
    assert outcome(acme, "Is keen on the merger") == "pending_review"
    assert outcome(acme, "Has badge EMP-12 and reads about mergers") == "stored"

    (reason,) = acme.agent.write("Has badge EMP-123456").json()["reasons"]
    (finding,) = reason["findings"]
    assert (reason["code"], finding["rule"], finding["confidence"]) == ("own_term", "refused_terms:2", 1)
    assert "EMP" not in reason["message"]


def test_an_allowed_term_is_not_screened_but_the_rest_is_and_so_is_a_secret(acme):
    product = "Orders the Diabetes Care Box"
    assert outcome(acme, product, subject="bob") == "pending_consent"
    activate(acme, allowed_terms=["Diabetes Care Box", "help@example.com", "/sk-.*/"], email="redact")
    assert outcome(acme, product) == "stored"
    assert outcome(acme, f"{product} and has epilepsy") == "pending_consent"
    assert outcome(acme, SECRET) == "rejected"
    memory = ok(acme.agent.write("Forwarded from help@example.com by ann@example.com"))["memory"]
    assert memory["text"] == "Forwarded from help@example.com by [email]"


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ("/(a/", "cannot read"),
        (r"/(a)\1/", "cannot read"),
        ("/a*/", "empty text"),
        ("!!", "a letter"),
        ("/(a{99}){99}/", ""),
    ],
)
def test_a_term_that_cannot_work_is_refused_with_its_cause(acme, term, cause):
    reply = acme.admin.post("/policy/versions", {"rules": {"held_terms": ["fine", term]}})
    assert refusal(reply)[0] == 400
    assert "Term 2" in reply.json()["detail"]
    assert cause in reply.json()["detail"]


def test_a_pattern_that_would_backtrack_for_ever_is_just_run(acme):
    activate(acme, refused_terms=["/(a+)+b/"])
    assert outcome(acme, "a" * 5000) == "stored"


def test_a_draft_of_terms_is_typed_in_the_console_and_tried_in_the_playground(acme):
    console = acme.console("admin")
    form = console.get("/console/policy/edit").context["form"]
    typed = {field.name: "" if field.value() is None else field.value() for field in form}
    page = console.post(
        "/console/policy/edit", typed | {"held_terms": " Kestrel \r\n\r\nKestrel\r\n/x\\d/"}, follow=True
    )
    assert "These figures leave out the changed terms" in words(page)
    assert ok(acme.admin.get("/policy/versions/2"))["rules"]["held_terms"] == ["Kestrel", r"/x\d/"]

    trial = {"source": "user_statement", "scope": "user", "purpose": "personalization", "version": 2}
    shown = words(console.post("/console/playground", trial | {"text": "Works on Kestrel"}))
    assert "It would be held for review" in shown
    assert "held_terms:1 at 9–16, an exact match" in shown
    shown = words(console.post("/console/playground", trial | {"text": "Le client est séropositif."}))
    assert re.search(r"health_classifier at 0–26, \d\d% sure", shown)


@pytest.mark.parametrize(
    ("rule", "text"),
    [("criminal_offence", "Wurde 2019 wegen Betrugs verurteilt"), ("child", "User is 12 years old")],
)
def test_policy_decides_on_offences_and_children(acme, rule, text):
    assert [reason["code"] for reason in acme.agent.write(text).json()["reasons"]] == [rule]
    assert outcome(acme, text) == "rejected"
    assert rule not in str(acme.events())
    activate(acme, **{rule: "hold"})
    assert outcome(acme, text, subject="bob") == "pending_review"
    activate(acme, **{rule: "allow"})
    memory = ok(acme.agent.write(text))["memory"]
    assert (memory["status"], memory["sensitivity"], memory["labels"]) == ("active", "sensitive", [rule])
    assert draft(acme, **{rule: "refuse"})["impact"]["deleted"] == 2
