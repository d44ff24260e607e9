import pytest

from memsteward.api.core import head_start
from tests.world import Api, ok


@pytest.fixture
def begun(monkeypatch):
    texts = []
    monkeypatch.setattr(head_start, "embedding", type("Spy", (), {"read_ahead": texts.append}))
    return texts


def ask(api, query):
    return api.post("/recall", {"subject": "alice", "query": query}).status_code


def test_a_key_has_a_head_start_after_a_call_that_succeeded(acme, begun):
    agent = acme.key()
    assert [ask(agent, "first"), ask(agent, "second")] == [200, 200]
    agent.remember("Likes tea")
    assert begun == ["second", "Likes tea"]


def test_a_stranger_cannot_set_the_encoder_going(acme, begun):
    assert [ask(Api("msk_unknown"), "tea") for _ in range(3)] == [401] * 3
    assert begun == []


def test_a_revoked_key_is_refused_at_once_and_earns_no_more(acme, begun):
    known = {each["id"] for each in acme.admin.results("/agents/helper/keys")}
    agent = acme.key()
    (key_id,) = {each["id"] for each in acme.admin.results("/agents/helper/keys")} - known
    assert ask(agent, "before") == 200
    ok(acme.admin.post(f"/keys/{key_id}/revoke"))
    assert [ask(agent, "once"), ask(agent, "twice")] == [401, 401]
    assert begun == ["once"]


@pytest.mark.parametrize("body", [b"{", b"[]", b'"query"', b'{"query": 5}', b"\xff", b"[" * 9000, b""])
def test_a_bad_body_gets_the_same_answer_with_a_head_start_as_without(acme, body):
    agent = acme.key()
    without = agent.post("/recall", body)
    assert ask(agent, "tea") == 200
    after = agent.post("/recall", body)
    assert (after.status_code, after.json()) == (400, without.json())
