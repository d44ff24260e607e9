"""Programs that register themselves for OAuth, and the addresses that they are answered at.

Anyone can register under any name. So admins allow a client by the one thing that it cannot fake: the
address that receives its code.
"""

import hmac
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from governance.auth import tokens
from governance.db.locks import lock_name
from governance.errors import Invalid
from governance.models import McpClient

LOCAL = "localhost"  # stands for every loopback address and port: a program on the person's own computer
MAX_NAME = 60
MAX_REDIRECTS = 10
MAX_REDIRECT = 500
MAX_UNUSED = 10_000

# Narrower than a URL may be, so that no browser can read one otherwise than we do.
_REDIRECT = re.compile(
    r"(?:http://(?P<loopback>localhost|127\.0\.0\.1|\[::1\])|https://[a-z0-9][a-z0-9.-]{0,99})(?::\d{1,5})?"
    r"(?P<rest>[/?](?:[\w.~!$&'()*+,;=:@/?-]|%[0-9a-fA-F]{2})*)?",
    re.ASCII,
)


@dataclass(frozen=True)
class Registration:
    client: McpClient
    secret: str | None = field(repr=False)


def register(name: str, redirect_uris: Sequence[str], *, wants_secret: bool) -> Registration:
    """Leave out the addresses that we would never answer at: some clients list one for each platform."""
    usable = list(dict.fromkeys(filter(is_redirect, redirect_uris)))
    if not 1 <= len(usable) <= MAX_REDIRECTS:
        message = _("List 1 to %d addresses, with https, or with http on loopback, and no fragment.")
        raise Invalid("redirect_uris", message % MAX_REDIRECTS)
    secret = tokens.mint("msk_client_") if wants_secret else None
    with transaction.atomic():
        lock_name(b"mcp clients")
        # The oldest make room, since refusing the newest would let a flood shut everyone out.
        unused = McpClient.objects.filter(used=False)
        unused.filter(id__in=unused.order_by("-created_at").values("id")[MAX_UNUSED - 1 :]).delete()
        client = McpClient.objects.create(
            name=_plain(name) or destination(usable[0]),
            redirect_uris=usable,
            secret_digest=tokens.digest(secret) if secret else None,
        )
    return Registration(client, secret)


def find(client_id: str | None) -> McpClient | None:
    try:
        return McpClient.objects.filter(id=UUID(client_id or "")).first()
    except ValueError:
        return None


def authenticated(client_id: str | None, secret: str | None) -> McpClient | None:
    client = find(client_id)
    if client is None or client.secret_digest is None:
        return client
    return client if hmac.compare_digest(bytes(client.secret_digest), tokens.digest(secret or "")) else None


def is_redirect(uri: str) -> bool:
    return len(uri) <= MAX_REDIRECT and bool(_REDIRECT.fullmatch(uri))


def has_registered(client: McpClient, uri: str) -> bool:
    """The match is exact, except that a program on loopback takes whichever port is free (RFC 8252)."""
    return is_redirect(uri) and _without_loopback_port(uri) in map(
        _without_loopback_port, client.redirect_uris
    )


def destination(uri: str) -> str:
    """Return the origin that a redirect address is on, or `LOCAL`."""
    parts = urlsplit(uri)
    return LOCAL if parts.scheme == "http" else f"https://{parts.netloc.removesuffix(':443')}"


def entries_allowing(uri: str) -> list[str]:
    return [destination(uri), uri]


def is_allowed(uri: str, allowed: Collection[str]) -> bool:
    return any(entry in allowed for entry in entries_allowing(uri))


def _without_loopback_port(uri: str) -> str:
    parts = _REDIRECT.fullmatch(uri)
    return f"http://{parts['loopback']}{parts['rest'] or '/'}" if parts and parts["loopback"] else uri


def _plain(name: str) -> str:
    """A name is shown inside our sentences, which control characters could turn round or hide."""
    visible = (" " if unicodedata.category(each).startswith("C") else each for each in name[: MAX_NAME * 4])
    return " ".join("".join(visible).split())[:MAX_NAME]
