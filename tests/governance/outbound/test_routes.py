"""How a request gets to its server. The servers and the proxy are the tests' own, on loopback."""

import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from governance.outbound import Unreachable, post_json
from tests.outside import relay_between, running, serving, tls_for

NAME = "store.example"


class Proxy(BaseHTTPRequestHandler):
    """Allows one name, as a company's proxy does, and only ever connects to loopback."""

    def do_CONNECT(self):
        self.server.asked.append(self.path)
        name, _colon, port = self.path.partition(":")
        self.send_response(200 if name == NAME else 403)
        self.end_headers()
        if name == NAME:
            with socket.create_connection(("127.0.0.1", int(port))) as target:
                relay_between(self.connection, target)

    def do_POST(self):
        self.server.asked.append(self.path)
        self.send_error(403)

    def log_message(self, *args):
        pass


@pytest.fixture
def authority(monkeypatch):
    made = trustme.CA()
    with made.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        yield made


@pytest.fixture
def proxy(monkeypatch):
    with running(ThreadingHTTPServer(("127.0.0.1", 0), Proxy)) as server:
        server.asked = []
        for name in ("https_proxy", "http_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "")
        yield server


@pytest.fixture
def dns(monkeypatch):
    """The addresses that the name has."""
    addresses, real = [], socket.getaddrinfo

    def look_up(host, *args, **kwargs):
        if not host.endswith(".example"):
            return real(host, *args, **kwargs)
        if not addresses:
            raise socket.gaierror
        return [found for each in addresses for found in real(each, *args, **kwargs)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return addresses


def post(server, name=NAME, scheme="https"):
    return post_json(f"{scheme}://{name}:{server.server_port}/", {}, {}, 5)


def test_https_goes_through_a_proxy_by_name(authority, proxy, dns, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    with serving(lambda call: {"ok": True}, tls_for(NAME, authority)) as server:
        assert post(server) == {"ok": True}
        dns.append("127.0.0.1")
        assert post(server) == {"ok": True}
        assert proxy.asked == [f"{NAME}:{server.server_port}"] * 2
        with pytest.raises(Unreachable, match="proxy refused"):
            post(server, "other.example")
    with serving(lambda call: {}, tls_for("other.example", authority)) as impostor:
        with pytest.raises(Unreachable, match="could not be reached"):
            post(impostor)
        assert impostor.calls == []


def test_a_proxy_is_no_way_around_the_guard(authority, proxy, dns, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = False
    with serving(lambda call: {}, tls_for(NAME, authority)) as server:
        with pytest.raises(Unreachable, match="No host"):
            post(server)
        dns.append("127.0.0.1")
        with pytest.raises(Unreachable, match="private network"):
            post(server)
    assert proxy.asked == []


def test_plain_http_asks_the_proxy_for_the_address_that_was_checked(proxy, dns, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    dns.append("127.0.0.1")
    with serving(lambda call: {}) as server, pytest.raises(Unreachable, match="403"):
        post(server, scheme="http")
    assert proxy.asked == [f"http://127.0.0.1:{server.server_port}/"]


def test_a_name_in_no_proxy_is_reached_directly_at_whichever_address_answers(
    authority, proxy, dns, settings, monkeypatch
):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    monkeypatch.setenv("no_proxy", NAME)
    dns += ["::1", "127.0.0.1"]
    with serving(lambda call: {"ok": True}, tls_for(NAME, authority)) as server:
        assert (post(server), proxy.asked) == ({"ok": True}, [])
