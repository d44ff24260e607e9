from unittest import mock

import pytest

from tests.world import ok, refusal, turned_back, words
from workflows.replay import replay

TEA, ASTHMA = "Likes green tea", "Has asthma"


def ask(staff, subject="alice", **terms):
    terms = terms if "case_id" in terms else {"purpose": "support", "reason": "Ticket 7"} | terms
    return ok(staff.post("/access-grants", {"subject": subject, **terms}))


def texts(staff, subject="alice"):
    return sorted(memory["text"] for memory in staff.results("/memories", subject=subject))


def is_shut_out(staff, memory_id):
    listed, read = staff.get("/memories", subject="alice"), staff.get(f"/memories/{memory_id}")
    return (refusal(listed), read.status_code) == ((403, "private"), 404)


def test_a_grant_opens_one_person_to_one_staff_member_and_the_person_sees_each_look(acme):
    tea, bobs = acme.agent.remember("Likes tea"), acme.agent.remember("Likes coffee", "bob")
    ok(acme.agent.patch(f"/memories/{tea}", {"text": TEA}))
    trace = f"/traces/{acme.agent.recall('Which tea?')['trace_id']}"
    assert is_shut_out(acme.compliance, tea)
    assert ok(acme.compliance.get(trace))["query"] is None

    grant = ask(acme.compliance)
    assert texts(acme.compliance) == [TEA]
    assert [each["text"] for each in acme.compliance.results(f"/memories/{tea}/versions")] == [
        "Likes tea",
        TEA,
    ]
    explained = ok(acme.compliance.get(trace))
    assert (explained["query"], explained["results"][0]["text"]) == ("Which tea?", TEA)
    assert acme.compliance.get(f"/memories/{bobs}").status_code == 404
    assert refusal(acme.compliance.get("/memories", subject="bob")) == (403, "private")
    assert is_shut_out(acme.admin, tea)

    looks = acme.events(action="staff.looked")
    assert [(each["details"]["shown"], each["approval_id"]) for each in looks] == [
        (shown, grant["id"]) for shown in ("memories", "memories", "traces")
    ]
    told = words(acme.portal().get("/portal/looks"))
    assert "Our staff looked at memories" in told
    assert "To help with a problem · 2 times in a row" in told
    assert "Helper asked" in told
    assert "Ticket 7" not in told
    assert "Our staff" not in words(acme.portal("bob").get("/portal/looks"))


def test_a_look_is_on_record_even_if_the_page_fails_and_is_not_shown_if_recording_fails(acme):
    acme.agent.remember(TEA)
    page, pages = f"/console/people/{ask(acme.admin)['subject_id']}/memories", acme.console("admin")
    with (
        mock.patch("memories.access.uses.counts", side_effect=RuntimeError),
        pytest.raises(RuntimeError),
    ):
        pages.get(page)
    assert len(acme.events(action="staff.looked")) == 1

    pages.raise_request_exception = False
    with mock.patch("audit.log.append", side_effect=RuntimeError):
        failed = pages.get(page)
    assert (failed.status_code, TEA in words(failed)) == (500, False)


@pytest.mark.replays("grant.ended")
def test_expiry_an_end_or_a_lost_role_shuts_the_door_at_once_and_a_restore_does_not_reopen_it(acme, clock):
    tea = acme.agent.remember(TEA)
    ask(acme.compliance, minutes=15)
    clock.shift(14 * 60)
    assert texts(acme.compliance) == [TEA]
    clock.shift(60)
    assert is_shut_out(acme.compliance, tea)

    grant = ask(acme.compliance)
    with turned_back():
        assert ok(acme.admin.post(f"/access-grants/{grant['id']}/end"))["live"] is False
        assert is_shut_out(acme.compliance, tea)
        assert acme.console("compliance").get(f"/console/people/memories/{tea}").status_code == 404
    replay()
    assert is_shut_out(acme.compliance, tea)

    ok(acme.admin.patch(f"/staff/{ask(acme.compliance)['staff_id']}", {"roles": ["auditor"]}))
    assert is_shut_out(acme.compliance, tea)


def test_special_categories_need_someone_else_to_approve(acme, clock):
    ok(acme.agent.post("/consents", {"subject": "alice", "granted": True, "categories": ["health"]}))
    asthma, reworded = acme.agent.remember(ASTHMA), acme.agent.remember("Has diabetes")
    ok(acme.agent.patch(f"/memories/{reworded}", {"text": TEA}))
    trace = f"/traces/{acme.agent.recall('I have asthma, what helps?')['trace_id']}"
    grant = ask(acme.admin, special_categories=True, minutes=15)
    approve = f"/access-grants/{grant['id']}/approve"

    assert texts(acme.admin) == [TEA]
    assert acme.admin.delete(f"/memories/{asthma}").status_code == 404
    for path in (trace, f"/memories/{reworded}/versions"):
        assert not any(word in acme.admin.get(path).text for word in ("asthma", "diabetes", "health"))
    assert refusal(acme.admin.post(approve)) == (403, "own_request")
    alias = acme.hire("alias", roles=["compliance"], subject="ada")
    assert refusal(alias.post(approve)) == (403, "own_request")

    clock.shift(3600)
    ok(acme.compliance.post(approve))
    assert texts(acme.admin) == [ASTHMA, TEA]
    assert "asthma" in ok(acme.admin.get(trace))["query"]
    assert refusal(acme.compliance.post(approve)) == (409, "not_waiting")

    declined = ask(acme.compliance, special_categories=True)
    ok(acme.admin.post(f"/access-grants/{declined['id']}/decline"))
    assert texts(acme.compliance) == [TEA]


def test_an_open_request_is_a_reason_for_as_long_as_it_is_open(acme):
    tea, _bobs = acme.agent.remember(TEA), acme.agent.remember(TEA, "bob")
    case = ok(acme.compliance.post("/privacy-requests", {"subject": "alice", "type": "correction"}))["id"]
    for terms, field in [
        ({"subject": "bob", "case_id": case}, "case_id"),
        ({"subject": "alice", "purpose": "privacy_request", "reason": "Trust me"}, "case_id"),
        ({"subject": "alice", "purpose": "support", "reason": " "}, "reason"),
        ({"subject": "alice", "reason": "Curious"}, "purpose"),
        ({"subject": "alice", "case_id": case, "minutes": 10**6}, "minutes"),
    ]:
        assert acme.compliance.post("/access-grants", terms).json()["errors"][0]["field"] == field

    assert ask(acme.compliance, case_id=case)["purpose"] == "privacy_request"
    assert texts(acme.compliance) == [TEA]
    ok(acme.compliance.post(f"/privacy-requests/{case}/cancel"))
    assert is_shut_out(acme.compliance, tea)


def test_staff_correct_pause_and_delete_under_their_own_name_and_nothing_more(acme):
    tea, shared = acme.agent.remember("Likes black tea"), acme.share("Staging is rebuilt on Sundays")
    grant, path = ask(acme.compliance), f"/memories/{tea}"
    assert acme.compliance.patch(path, {"text": "Her password is hunter2-x9"}).status_code == 422
    assert ok(acme.compliance.patch(path, {"text": TEA}))["memory"]["source"]["type"] == "staff"
    assert acme.agent.recalled("tea") == [TEA]
    ok(acme.compliance.post(f"{path}/pause"))
    assert acme.agent.recalled("tea") == []
    assert acme.compliance.write("Likes jazz").status_code == 403
    assert acme.compliance.delete(f"/memories/{shared}").status_code == 403
    ok(acme.compliance.delete(path))

    done = [each for each in acme.events(resource_id=tea) if each["approval_id"] == grant["id"]]
    assert {each["actor_id"] for each in done} == {grant["staff_id"]}
    told = words(acme.portal().get("/portal/looks?staff=only"))
    assert all(f"Our staff {verb} a memory" in told for verb in ("corrected", "paused", "deleted"))


def test_the_console_leads_from_asking_to_correcting_and_deleting(acme):
    tea, pages = acme.agent.remember("Likes black tea"), acme.console("compliance")
    person = f"/console/people/{acme.admin.results('/subjects', subject='alice')[0]['id']}"
    assert "Ask for access" in words(pages.get(f"{person}/memories"))
    asking = {"why": "correction", "minutes": 15}
    assert "Say why" in words(pages.post(f"{person}/access", asking))
    opened = pages.post(
        f"{person}/access?next=//example.org", asking | {"reason": "<b>Mail</b>"}, follow=True
    )
    assert "Likes black tea" in words(opened)
    assert "Likes black tea" not in words(pages.post(f"{person}/memories", {"query": "coffee"}))

    memory = f"/console/people/memories/{tea}"
    pages.post(f"{memory}/correct", {"text": TEA})
    pages.post(f"{memory}/pause")
    history = words(pages.get(memory))
    assert all(part in history for part in (TEA, "Likes black tea", "Paused", acme.email("compliance")))
    pages.post(f"{memory}/delete")
    assert acme.agent.get(f"/memories/{tea}").status_code == 404

    record = words(
        acme.console("auditor").get(f"/console/access/{acme.auditor.results('/access-grants')[0]['id']}")
    )
    assert "<b>Mail</b>" in record
    assert "deleted a memory about alice" in record


def test_a_hold_is_a_reason_until_it_is_released(acme):
    tea = acme.agent.remember(TEA)
    hold = ok(acme.compliance.post("/holds", {"subject": "alice", "reason": "A claim"}))["id"]
    assert acme.admin.post("/access-grants", {"subject": "alice", "case_id": hold}).status_code == 400
    assert ask(acme.compliance, case_id=hold)["purpose"] == "legal"
    assert texts(acme.compliance) == [TEA]
    ok(acme.compliance.post(f"/holds/{hold}/release", {"reason": "Settled"}))
    assert is_shut_out(acme.compliance, tea)


def test_the_person_sees_that_a_reviewer_read_an_action_that_waited(acme):
    ok(acme.admin.request("PUT", "/tool-rules", {"tool": "refund", "effect": "approval_required"}))
    run = ok(acme.agent.post("/runs", {"subject": "alice", "workflow": "refund"}))["id"]
    waiting = ok(acme.agent.post(f"/runs/{run}/approvals", {"tool": "refund", "resource": "order 7"}))
    assert "order 7" in acme.admin.get(f"/reviews/{waiting['id']}").text
    assert "Our staff saw what an assistant wanted to do" in words(acme.portal().get("/portal/looks"))


def test_a_grant_is_shown_as_in_force_only_while_it_opens_something(acme):
    acme.agent.remember(TEA)
    case = ok(acme.compliance.post("/holds", {"subject": "alice", "reason": "A dispute"}))["id"]
    cited = ask(acme.compliance, case_id=case, special_categories=True)
    second, third, pages = ask(acme.compliance), ask(acme.compliance), acme.console("compliance")
    ended = ok(acme.compliance.post(f"/access-grants/{third['id']}/end"))
    assert ended["still_open_by"] == [cited["id"], second["id"]]
    page = words(pages.post(f"/console/access/{second['id']}/end", follow=True))
    assert ("still has access" in page, "The access has ended" in page) == (True, False)

    ok(acme.compliance.post(f"/holds/{case}/release", {"reason": "Settled"}))
    now = ok(acme.compliance.get(f"/access-grants/{cited['id']}"))
    assert (now["live"], now["ended_at"]) == (False, None)
    assert [acme.compliance.results("/access-grants", state=each) for each in ("live", "waiting")] == [[], []]
    assert refusal(acme.admin.post(f"/access-grants/{cited['id']}/approve")) == (409, "not_waiting")
    page = words(pages.get(f"/console/access/{cited['id']}"))
    assert ("Case closed" in page, "In force" in page, "never decided" in page) == (True, False, True)
