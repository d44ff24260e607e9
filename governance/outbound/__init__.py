"""Requests to addresses that an admin entered, which must not be a way into the server's own network."""

import ipaddress
import json
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx
from django.conf import settings
from django.utils.translation import gettext as _

from governance.errors import Invalid
from governance.outbound.bounds import Deadline, bounded
from governance.outbound.bounds import Unreachable as Unreachable

MAX_REPLY_BYTES = 1024 * 1024


class _Route(NamedTuple):
    host: str
    proxy: str | None


def checked_address(url: str, *, field: str = "url", takes_query: bool = False) -> str:
    """Return where the URL's host may be connected to. Nothing is sent to the host.

    A query often holds a credential, so `takes_query` is only for an address that is stored encrypted.
    """
    return _routes(_parsed(url, field, takes_query), field)[0].host


def checked_host(host: str, field: str) -> list[str]:
    """Return the IP addresses to try: one of each version, as a server may listen on only one."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Invalid(field, _("No host of that name can be found.")) from None
    first: dict[int, str] = {}
    for family, _type, _protocol, _name, (address, *_rest) in found:
        if not settings.ALLOW_PRIVATE_ADDRESSES and not _is_public(str(address)):
            message = _("This address is on a private network. The operator can allow those with %s.")
            raise Invalid(field, message % "MEMSTEWARD_ALLOW_PRIVATE_ADDRESSES", code="private_address")
        first.setdefault(family, str(address))
    return list(first.values())


def _parsed(url: str, field: str, takes_query: bool) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in {"http", "https"} or not parsed.host or parsed.userinfo:
        raise Invalid(field, _("Use an http or https address, with no password."))
    if parsed.query and not takes_query:
        raise Invalid(field, _("Use an http or https address with no query."))
    return parsed


def _routes(url: httpx.URL, field: str) -> list[_Route]:
    """Connecting to the address that was checked stops a second look-up from giving another.

    A proxy's tunnel has to be asked for by name. There the certificate does that job, as no private
    server has one for a name that an outsider controls.
    """
    name, proxies = url.raw_host.decode(), getproxies()
    proxy = None if proxy_bypass(url.netloc.decode()) else proxies.get(url.scheme) or proxies.get("all")
    if proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    if proxy and url.scheme == "https":
        if not settings.ALLOW_PRIVATE_ADDRESSES:  # otherwise only the proxy needs to know the name
            checked_host(name, field)
        return [_Route(name, proxy)]
    return [_Route(each, None if proxy_bypass(each) else proxy) for each in checked_host(name, field)]


def _is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        parsed = parsed.ipv4_mapped or parsed.sixtofour or parsed
    return parsed.is_global and not (parsed.is_multicast or parsed.is_reserved)


def post_json(url: str, body: Any, headers: dict[str, str], timeout: float) -> Any:
    with posting(url, headers, timeout, json=body) as response:
        return _read(response)


@contextmanager
def sending(
    method: str, url: str, headers: dict[str, str], timeout: float, **body: Any
) -> Iterator[httpx.Response]:
    """Give the answer with its body unread. No redirect is followed, and the timeout covers all of it."""
    try:
        with bounded(timeout) as deadline, ExitStack() as stack:
            try:
                target = _parsed(url, "url", takes_query=True)
                routes = _routes(target, "url")
            except Invalid as refusal:
                raise Unreachable(refusal.message) from None
            request: dict[str, Any] = {
                "headers": {**headers, "Host": target.netloc.decode(), "Accept-Encoding": "identity"},
                "timeout": httpx.Timeout(timeout, connect=timeout / len(routes)),
                **body,
            }
            yield _first_answer(stack, routes, method, target, request, deadline)
    except httpx.TimeoutException:
        raise Unreachable(_("It did not answer in time.")) from None
    except httpx.ProxyError:
        raise Unreachable(_("This server’s proxy refused to connect to it.")) from None
    except httpx.HTTPError:
        raise Unreachable(_("It could not be reached.")) from None


def _first_answer(
    stack: ExitStack,
    routes: list[_Route],
    method: str,
    target: httpx.URL,
    request: dict[str, Any],
    deadline: Deadline,
) -> httpx.Response:
    def watch(event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            deadline.watch(info["return_value"].get_extra_info("socket").fileno())

    def ask(route: _Route) -> httpx.Response:
        # With a transport of our own, httpx does not choose a proxy by the IP address.
        client = stack.enter_context(httpx.Client(transport=httpx.HTTPTransport(proxy=route.proxy)))
        # Through a proxy, this name would be expected of the proxy's own certificate.
        extensions = {} if route.proxy else {"sni_hostname": target.raw_host.decode()}
        url = target.copy_with(host=route.host)
        return stack.enter_context(
            client.stream(method, url, extensions={"trace": watch, **extensions}, **request)
        )

    for route in routes[:-1]:
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):  # nothing has been sent yet
            return ask(route)
    return ask(routes[-1])


posting = partial(sending, "POST")


def _read(response: httpx.Response) -> Any:
    if response.status_code != httpx.codes.OK:
        raise Unreachable(_("It answered with the status %d.") % response.status_code)
    data = bytearray()
    for chunk in response.iter_raw():
        data += chunk
        if len(data) > MAX_REPLY_BYTES:
            raise Unreachable(_("Its answer was too long."))
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise Unreachable(_("Its answer was not JSON.")) from None
