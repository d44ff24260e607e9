import socket
from unittest import mock

import pytest
import standardwebhooks

from audit.checkpoints import Checkpoint
from governance import jobs
from tests.workflows.evidence.scenes import checkpoint_of, key_of, run_jobs
from tests.world import ok, refusal, turned_back, words, work
from workflows import replay
from workflows.evidence import sealing
from workflows.exchange.webhooks import sending
from workflows.models.webhooks import Topic


def subscribe(world, receiver, *topics):
    webhook = ok(world.admin.post("/webhooks", {"url": receiver.url, "topics": topics}))
    return f"/webhooks/{webhook['id']}", webhook["secret"]


def deliver(world):
    """Only the webhooks' part of the housekeeping, which is much quicker than all of it."""
    sealing.seal(world.id)
    with world.entered():
        if sending.prepare(world.id):
            jobs.enqueue(world.system, sending.send_due)
    run_jobs()


def taken(receiver, secret):
    """The messages so far, as the scheme's own library authenticates them."""
    received, receiver.received = receiver.received, []
    return [standardwebhooks.Webhook(secret).verify(body, headers) for body, headers in received]


@pytest.mark.slow
def test_each_topic_is_told_in_signed_messages_of_ids(acme, receiver):
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Before the webhook')}"))
    _path, secret = subscribe(acme, receiver, *set(Topic.values) - {"checkpoints", "requests"})
    memory_id = acme.agent.remember("Lives in Lisbon")
    ok(acme.agent.patch(f"/memories/{memory_id}", {"text": "Lives in Porto"}))
    ok(acme.agent.post(f"/memories/{memory_id}/pause"))
    ok(acme.agent.delete(f"/memories/{memory_id}"))
    acme.agent.remember("Is allergic to peanuts")
    shared_id = acme.share("Staging is rebuilt on Sundays")
    ok(acme.agent.patch(f"/memories/{shared_id}", {"text": "Staging is rebuilt on Mondays"}))
    ok(acme.admin.decide(acme.admin.review_of(shared_id)))
    for kind in ("restriction", "erasure"):
        request = ok(acme.compliance.post("/privacy-requests", {"subject": "alice", "type": kind}))
        ok(acme.compliance.post(f"/privacy-requests/{request['id']}/approve"))
    run_jobs()
    sealing.seal(acme.id)
    work()

    assert not any(
        word in str(receiver.received) for word in ("Lisbon", "Porto", "peanuts", "alice", "health")
    )
    messages = taken(receiver, secret)
    assert [message["type"] for message in messages][:10] == [
        "memory.corrected",
        "memory.suppressed",
        "memory.deleted",
        "memory.waiting",
        "review.requested",
        "review.approved",
        "review.requested",
        "review.approved",
        "memory.corrected",
        "subject.restricted",
    ]
    assert "subject.erased" in [message["type"] for message in messages]
    assert (
        messages[2]["data"]["event_id"]
        == acme.events(action="memory.deleted", resource_id=memory_id)[0]["event_id"]
    )
    deliver(acme)
    assert receiver.received == []


def test_a_failing_receiver_is_retried_then_given_up_and_can_be_sent_to_again(acme, receiver, clock):
    path, secret = subscribe(acme, receiver, "deletions")
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Lives in Lisbon')}"))
    receiver.status = 307
    deliver(acme)
    deliver(acme)
    assert len(receiver.received) == 1  # no redirect is followed, and the retry is not due yet
    for delay in sending.RETRIES:
        clock.shift(delay * 3 if delay.total_seconds() < 600 else delay)
        deliver(acme)

    (delivery,) = acme.auditor.results(f"{path}/deliveries", status="failed")
    assert [attempt["status"] for attempt in delivery["attempts"]] == [307] * 9
    assert {headers["webhook-id"] for _body, headers in receiver.received} == {delivery["id"]}
    page = words(acme.console("auditor").get(f"/console{path}"))
    assert "It answered with the status 307" in page
    assert secret not in page + str(ok(acme.auditor.get(path)))

    receiver.status, receiver.received = 200, []
    assert ok(acme.admin.post(f"{path}/resend")) == {"queued": 1}
    deliver(acme)
    assert taken(receiver, secret) == [delivery["message"]]
    assert ok(acme.auditor.get(path))["failures"] == 0
    clock.shift(sending.KEPT_FOR)
    deliver(acme)
    assert acme.auditor.results(f"{path}/deliveries") == []


def test_a_message_that_waits_while_the_webhook_is_off_is_not_given_up(acme, receiver, clock):
    path, _secret = subscribe(acme, receiver, "deletions")
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Lives in Lisbon')}"))
    deliver(acme)
    ok(acme.admin.patch(path, {"enabled": False}))
    (delivery,), pages = acme.admin.results(f"{path}/deliveries"), acme.console("admin")
    assert "nothing was queued" in words(pages.post(f"/console{path}/resend", follow=True))
    again = words(pages.post(f"/console{path}/resend/{delivery['id']}", follow=True))
    assert "1 message is queued. Nothing is sent until the webhook is switched on" in again
    clock.shift(sending.GIVE_UP_AFTER * 2)
    deliver(acme)
    ok(acme.admin.patch(path, {"enabled": True}))
    deliver(acme)
    assert [each["status"] for each in acme.admin.results(f"{path}/deliveries")] == ["delivered"]
    assert len(receiver.received) == 2


def test_checkpoints_are_pushed_hourly_and_a_new_secret_overlaps_the_old(acme, receiver, clock):
    path, old = subscribe(acme, receiver, "checkpoints")
    deliver(acme)
    (message,) = taken(receiver, old)
    assert Checkpoint.open(message["data"]["checkpoint"], key_of(acme)) == checkpoint_of(acme)

    new = ok(acme.admin.post(f"{path}/secret"))["secret"]
    deliver(acme)
    assert receiver.received == []
    clock.shift(3601)
    deliver(acme)
    assert standardwebhooks.Webhook(old).verify(*receiver.received[0]) == taken(receiver, new)[0] != message

    clock.shift(86_400)
    assert ok(acme.admin.post(f"{path}/test"))["status"] == "delivered"
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        taken(receiver, old)


@pytest.mark.replays("webhook.outdated", "webhook.removed")
def test_what_happens_while_it_is_off_is_sent_later_and_a_restore_brings_no_removed_one_back(acme, receiver):
    path, secret = subscribe(acme, receiver, "deletions")
    ok(acme.admin.patch(path, {"enabled": False}))
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Lives in Lisbon')}"))
    deliver(acme)
    assert receiver.received == []
    ok(acme.admin.patch(path, {"enabled": True}))
    deliver(acme)
    assert [message["type"] for message in taken(receiver, secret)] == ["memory.deleted"]

    other, _secret = subscribe(acme, receiver, "reviews")
    with turned_back():
        ok(acme.admin.delete(path))
        ok(acme.admin.post(f"{other}/secret"))
    replay.replay()
    assert [(each["topics"], each["enabled"]) for each in acme.admin.results("/webhooks")] == [
        (["reviews"], False)
    ]


def test_a_private_address_is_refused_when_entered_and_again_before_each_sending(acme, receiver, settings):
    """The only address here is the receiver's, and no HTTP client is even made."""
    path, _secret = subscribe(acme, receiver, "checkpoints")
    settings.ALLOW_PRIVATE_ADDRESSES = False
    by_name = receiver.url.replace("127.0.0.1", "receiver.test")
    resolved = [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", 0))]
    with mock.patch("httpx.Client") as client, mock.patch("socket.getaddrinfo", return_value=resolved):
        for url in (receiver.url, by_name):
            added = acme.admin.post("/webhooks", {"url": url, "topics": ["reviews"]})
            assert refusal(added) == (400, "private_address")
        assert refusal(acme.admin.patch(path, {"url": by_name})) == (400, "private_address")
        ok(acme.admin.post(f"{path}/test"))
        deliver(acme)

    client.assert_not_called()
    errors = [
        each["attempts"][0]["error"] for each in acme.admin.results(f"{path}/deliveries") if each["attempts"]
    ]
    assert errors
    assert all("private network" in error for error in errors)
