import pytest

from memsteward.config.connections import MailServer, mail_server
from memsteward.config.environment import SetupError
from tests.world import ok, work


def told(inbox):
    work()
    recipients = sorted(envelope.rcpt_tos[0].partition("@")[0] for envelope in inbox)
    inbox.clear()
    return recipients


def test_a_notice_has_a_count_and_a_link_and_no_content(acme, inbox):
    for day in ("Sundays", "Mondays"):
        acme.agent.remember(f"Staging is rebuilt on {day}", scope="tenant")
    work()
    (mail,) = [envelope.content.decode() for envelope in inbox]
    assert "Subject: 2 proposals wait for your review" in mail
    assert ("/console/reviews" in mail, "Staging" in mail, "alice" in mail) == (True, False, False)


def test_only_those_who_can_decide_and_want_to_hear_are_told_and_not_too_often(acme, inbox, clock):
    acme.agent.remember("One", scope="team", team="support")
    assert told(inbox) == ["admin", "reviewer"]

    acme.agent.remember("Two", "ada", scope="team", team="support")
    assert told(inbox) == []
    clock.shift(16 * 60)
    assert told(inbox) == ["reviewer"]

    ok(acme.reviewer.patch("/me", {"wants_notices": False}))
    acme.agent.remember("Three", scope="team", team="support")
    clock.shift(16 * 60)
    assert told(inbox) == ["admin"]


def test_the_mail_servers_address_is_read_strictly(monkeypatch):
    monkeypatch.setenv("MEMSTEWARD_EMAIL_URL", "smtp+tls://me%40example.com:p%2Fw@mail.example.com")
    assert mail_server() == MailServer("smtp+tls", "mail.example.com", 587, "me@example.com", "p/w")
    monkeypatch.setenv("MEMSTEWARD_EMAIL_URL", "mail.example.com:25")
    with pytest.raises(SetupError, match="must look like"):
        mail_server()
