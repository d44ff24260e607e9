import pytest

from tests.workflows.compliance.privacy.desk import texts, unpacked
from tests.world import ok, refusal, words, work
from workflows.compliance.privacy import following
from workflows.compliance.requests.access import find_request
from workflows.models.privacy import RequestStep

VERIFIED = {"subject": "alice", "type": "access", "identity_verified": "Signed in to their account"}


@pytest.fixture
def tool(acme):
    acme.agent.remember("Likes tea")
    return acme.key(permissions=["requests:access"])


def file(api, **fields):
    request = ok(api.post("/privacy-requests", VERIFIED | fields))["id"]
    work()
    return request


def test_a_tool_files_a_verified_request_and_fetches_its_package_which_the_person_sees(acme, tool):
    data, _page = unpacked(tool.get(f"/privacy-requests/{file(tool)}/package"))
    assert texts(data["memories"]) == ["Likes tea"]
    for address in ("/portal/looks", "/portal/looks?staff=only"):
        assert "Helper fetched a copy of all your data" in words(acme.portal().get(address))
    assert tool.post("/recall", {"subject": "alice", "query": "tea"}).status_code == 403
    assert tool.post("/privacy-requests", {"subject": "alice", "type": "erasure"}).status_code == 403


def test_no_other_permission_can_vouch_or_fetch(acme, tool):
    host = acme.key(permissions=["consents:write", "memories:read", "subjects:erase"])
    assert refusal(host.post("/privacy-requests", VERIFIED)) == (403, "permission_missing")
    assert refusal(host.get(f"/privacy-requests/{file(tool)}/package")) == (403, "permission_missing")


def test_it_gets_no_package_of_a_request_that_it_did_not_verify(desk, tool):
    unverified = ok(tool.post("/privacy-requests", {"subject": "alice", "type": "access"}))
    assert unverified["status"] == "received"
    desk.do(unverified["id"], "approve")
    work()
    assert refusal(tool.get(f"/privacy-requests/{unverified['id']}/package")) == (403, "not_verified")
    assert tool.get(f"/privacy-requests/{desk.run('access')}/package").status_code == 404


def test_an_officers_doubt_or_a_lower_ceiling_stops_it(acme, desk, tool):
    request = file(tool)
    ok(acme.admin.patch("/agents/helper", {"ceiling": "personal"}))
    assert refusal(tool.get(f"/privacy-requests/{request}/package")) == (403, "above_ceiling")
    desk.do(request, "identity", method="The account was taken over", confirmed=False)
    assert refusal(tool.get(f"/privacy-requests/{request}/package")) == (409, "identity_in_doubt")


def test_such_a_key_needs_a_second_approver(acme):
    assert ok(acme.admin.post("/agents/helper/keys", {"permissions": ["requests:access"]}))["awaits_approval"]


def test_no_letter_offers_the_package_at_an_address_that_only_the_tool_has_vouched_for(acme, desk, tool):
    request = file(tool, contact="other@example.org")

    def may_fetch():
        with acme.entered():
            return following.may_fetch(find_request(request))

    assert not may_fetch()
    with acme.entered():
        officer = RequestStep.objects.filter(kind=RequestStep.Kind.IDENTITY_CONFIRMED)
        assert officer.update(actor_type="staff") == 1
    assert may_fetch()


def test_it_cannot_cancel_what_another_key_of_its_agent_has_filed(acme, tool):
    host = acme.key(permissions=["consents:write"])
    objection = ok(host.post("/privacy-requests", {"subject": "alice", "type": "objection"}))["id"]
    assert tool.post(f"/privacy-requests/{objection}/cancel").status_code == 404
