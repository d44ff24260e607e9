import asyncio

import httpx
import pytest
from memsteward_client import AsyncMemsteward, Memsteward, NotFound, Unavailable, drivers

from tests.memsteward.operations.local.running import closed_url


class Flaky(httpx.HTTPTransport):
    """Follows a script: a response to give in the server's place, or "lose" to drop the server's own."""

    def __init__(self):
        super().__init__()
        self.script, self.seen = [], []

    def handle_request(self, request):
        self.seen.append(request)
        step = self.script.pop(0) if self.script else None
        if isinstance(step, httpx.Response):
            return step
        response = super().handle_request(request)
        if step == "lose":
            response.close()
            raise httpx.ReadTimeout("The answer was lost.")
        return response


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(drivers, "time", type("Clock", (), {"sleep": taken.append}))
    return taken


def test_a_recall_is_sent_without_an_idempotency_key_and_still_tried_again(acme, site, pauses):
    acme.agent.remember("Likes tea")
    network = Flaky()
    network.script = ["lose"]
    client = Memsteward(site, acme.agent.key, http=httpx.Client(transport=network))
    assert [each.text for each in client.recall("alice", "tea").memories] == ["Likes tea"]
    assert [request.headers.get("Idempotency-Key") for request in network.seen] == [None, None]


def test_a_lost_answer_is_asked_for_again_only_where_that_is_safe(acme, site, pauses):
    network = Flaky()
    client = Memsteward(site, acme.agent.key, http=httpx.Client(transport=network))

    network.script = ["lose", "lose"]
    admission = client.remember("alice", "Likes tea")
    assert admission.outcome == "stored"
    assert (len(network.seen), acme.events(action="memory.unchanged")) == (3, [])

    network.script = ["lose"]
    with pytest.raises(Unavailable):
        client.correct(admission.memory_id, "Likes green tea")
    network.script = [httpx.Response(429, headers={"Retry-After": "7"})]
    assert client.correct(admission.memory_id, "Likes black tea").memory.version == 3
    assert pauses[-1] == 7

    network.script = ["lose"]
    client.forget(admission.memory_id)
    with pytest.raises(NotFound):
        client.forget(admission.memory_id)


@pytest.mark.parametrize(
    ("retry_after", "attempts"), [("3", 3), ("soon", 3), ("3600", 1), ("Fri, 01 Jan 2100 00:00:00 GMT", 1)]
)
def test_retries_end(pauses, retry_after, attempts):
    network = Flaky()
    network.script = [httpx.Response(503, headers={"Retry-After": retry_after}, text="<h1>Down</h1>")] * 3
    with pytest.raises(Unavailable, match="503"):
        Memsteward("http://127.0.0.1", "key", http=httpx.Client(transport=network)).recall("alice", "tea")
    assert (len(network.seen), len(pauses)) == (attempts, attempts - 1)


def test_carrying_on_does_without_memory_but_never_pretends_to_delete(pauses, caplog):
    url, network = closed_url(), Flaky()
    client = Memsteward(url, "key", carry_on=True, http=httpx.Client(transport=network))

    recollection = client.recall("alice", "tea")
    assert (recollection.mode, recollection.memories) == ("unavailable", [])
    assert client.remember("alice", "Likes tea").outcome == "unavailable"
    client.report_answer(recollection.trace_id)
    assert len(network.seen) == 1, "one failure spares the next calls their wait"
    assert "Carrying on" in caplog.text
    assert "tea" not in caplog.text

    for call in (
        lambda: client.forget("1"),
        lambda: client.forget_all("alice"),
        lambda: client.forget_keyed("alice", key="tea"),
        lambda: client.erase("alice"),
        lambda: list(client.keyed("alice", key="profile")),
        lambda: client.correct("1", "Likes coffee"),
        lambda: client.consent("alice", granted=False),
        lambda: client.clear_session("1"),
        lambda: list(client.memories("alice")),
    ):
        with pytest.raises(Unavailable):
            call()
    assert (
        asyncio.run(AsyncMemsteward(url, "key", carry_on=True).recall("alice", "tea")).mode == "unavailable"
    )
