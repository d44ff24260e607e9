"""Requests to addresses that an admin entered, which must not be a way into the server's own network."""

import ipaddress
import json
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import httpx
from django.conf import settings
from django.utils.translation import gettext as _

from governance.errors import Invalid

MAX_REPLY_BYTES = 1024 * 1024


class Unreachable(Exception):
    """The message is ours, and safe to show: it never quotes what the other side sent."""


def checked_address(url: str, *, field: str = "url", takes_query: bool = False) -> str:
    """Return an IP address of the URL's host that may be connected to. Nothing is sent to the host.

    A query often holds a credential, so `takes_query` is only for an address that is stored encrypted.
    """
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in {"http", "https"} or not parsed.host or parsed.userinfo:
        raise Invalid(field, _("Use an http or https address, with no password."))
    if parsed.query and not takes_query:
        raise Invalid(field, _("Use an address with no query."))
    try:
        found = socket.getaddrinfo(parsed.raw_host.decode(), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Invalid(field, _("No host of that name can be found.")) from None
    addresses = [str(each[4][0]) for each in found]
    if not settings.ALLOW_PRIVATE_ADDRESSES and not all(map(_is_public, addresses)):
        message = _("This address is on a private network. The operator can allow those with %s.")
        raise Invalid(field, message % "MEMSTEWARD_ALLOW_PRIVATE_ADDRESSES", code="private_address")
    return addresses[0]


def _is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        parsed = parsed.ipv4_mapped or parsed.sixtofour or parsed
    return parsed.is_global and not (parsed.is_multicast or parsed.is_reserved)


def post_json(url: str, body: Any, headers: dict[str, str], timeout: float) -> Any:
    with posting(url, headers, timeout, json=body) as response:
        return _read(response, time.monotonic() + timeout)


@contextmanager
def sending(
    method: str, url: str, headers: dict[str, str], timeout: float, **body: Any
) -> Iterator[httpx.Response]:
    """Give the answer with its body unread. No redirect is followed."""
    try:
        address = checked_address(url, takes_query=True)
    except Invalid as refusal:
        raise Unreachable(refusal.message) from None
    # Connecting to the address that was checked stops a second look-up from giving another.
    target = httpx.URL(url)
    request: dict[str, Any] = {
        "headers": {**headers, "Host": target.netloc.decode(), "Accept-Encoding": "identity"},
        "extensions": {"sni_hostname": target.raw_host.decode()},
        **body,
    }
    try:
        with (
            httpx.Client(timeout=timeout) as client,
            client.stream(method, target.copy_with(host=address), **request) as response,
        ):
            yield response
    except httpx.TimeoutException:
        raise Unreachable(_("It did not answer in time.")) from None
    except httpx.HTTPError:
        raise Unreachable(_("It could not be reached.")) from None


posting = partial(sending, "POST")


def _read(response: httpx.Response, deadline: float) -> Any:
    if response.status_code != httpx.codes.OK:
        raise Unreachable(_("It answered with the status %d.") % response.status_code)
    data = bytearray()
    for chunk in response.iter_raw():
        data += chunk
        if len(data) > MAX_REPLY_BYTES or time.monotonic() > deadline:
            raise Unreachable(_("Its answer was too long, or too slow."))
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise Unreachable(_("Its answer was not JSON.")) from None
