"""A real SMTP server on loopback."""

from email import message_from_bytes, policy
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller

from tests.memsteward.operations.local.running import free_port
from tests.world import work


@pytest.fixture
def inbox(settings):
    """The envelopes that it has taken. It refuses any address at nowhere.example."""
    envelopes = []

    async def recipient(server, session, envelope, address, options):
        if address.endswith("@nowhere.example"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def receive(server, session, envelope):
        envelopes.append(envelope)
        return "250 OK"

    handler = SimpleNamespace(handle_RCPT=recipient, handle_DATA=receive)
    server = Controller(handler, hostname="127.0.0.1", port=free_port())
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    server.start()
    yield envelopes
    server.stop()


def mail_to(inbox, address):
    """Run the jobs, and take out the texts that have come for this address."""
    work()
    work()  # the sweep after the one that wrote a letter sends it
    theirs = [each for each in inbox if address in each.rcpt_tos]
    inbox[:] = [each for each in inbox if each not in theirs]
    return [message_from_bytes(each.content, policy=policy.default).get_content() for each in theirs]
