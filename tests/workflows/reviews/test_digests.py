import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.world import ok, refusal, turned_back, words, work
from workflows import replay


class Channel(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append(
            (self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        )
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def channel(settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    with HTTPServer(("127.0.0.1", 0), Channel) as server:
        server.posts, server.status, server.url = (
            [],
            202,
            f"http://127.0.0.1:{server.server_port}/in?sig=made-up",
        )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def configure(world, **changes):
    return world.admin.patch("/reviews/settings", changes)


def propose(world):
    world.agent.remember("Lockers are free", scope="team", team="support")


@pytest.mark.parametrize("chat", ["slack", "teams"])
def test_a_channel_gets_counts_and_links_once_a_day(acme, channel, clock, chat):
    ok(acme.admin.patch("/tenant", {"name": "<!channel> & Co"}))
    propose(acme)
    assert "made-up" not in json.dumps(ok(configure(acme, digest="daily", chat=chat, chat_url=channel.url)))
    for hours in (0, 0, 24):
        clock.shift(timedelta(hours=hours))
        work()
    (path, message), _next_day = channel.posts
    sent = json.dumps(message)
    assert (path, "1 proposal waits for review" in sent, "/console/reviews" in sent) == (
        "/in?sig=made-up",
        True,
        True,
    )
    assert "Lockers" not in sent
    if chat == "slack":
        assert "&lt;!channel&gt; &amp; Co" in message["text"]
    else:
        assert message["attachments"][0]["content"]["type"] == "AdaptiveCard"


def test_a_weekly_digest_is_emailed_on_monday_to_those_for_whom_something_waits(
    acme, clock, settings, mailoutbox
):
    settings.EMAIL_HOST = "mail.example"
    today = datetime.now(UTC).replace(hour=7, minute=0)
    clock.move_to(today + timedelta(days=13 - today.weekday()))  # a Sunday
    ok(configure(acme, digest="weekly", target_hours=1000))
    work()
    acme.agent.remember("Receipts are kept for six years", scope="team", team="finance")
    sent = []
    for hours in (24, 2, 24):
        clock.shift(timedelta(hours=hours))
        work()
        sent.append([each.to for each in mailoutbox if each.subject.startswith("Review digest")])
    assert sent == [[], [[acme.email("admin")]], [[acme.email("admin")]]]


def test_a_channel_that_refuses_is_reported_until_a_post_arrives(acme, channel, clock):
    propose(acme)
    channel.status = 404
    ok(configure(acme, digest="daily", chat="slack", chat_url=channel.url))
    for _attempt in range(4):
        work()
        clock.shift(timedelta(seconds=30))
    assert "did not reach its channel It answered with the status 404" in words(
        acme.console("admin").get("/console/")
    )
    channel.status = 200
    assert ok(acme.admin.post("/reviews/settings/test")) == {"ok": True, "problem": ""}
    assert ok(acme.admin.get("/reviews/settings"))["chat_problem"] == ""


def test_a_channel_needs_a_public_address_and_its_kind(acme):
    assert refusal(configure(acme, chat="slack", chat_url="http://127.0.0.1:1/in")) == (
        400,
        "private_address",
    )
    assert refusal(configure(acme, chat="slack")) == (400, "invalid")


@pytest.mark.replays("record.governance.reviewsettings")
def test_a_restore_does_not_bring_back_a_channel_that_was_removed(acme, channel):
    ok(configure(acme, chat="teams", chat_url=channel.url))
    with turned_back():
        ok(configure(acme, chat=""))
    replay.replay()
    assert refusal(acme.admin.post("/reviews/settings/test")) == (409, "no_channel")
