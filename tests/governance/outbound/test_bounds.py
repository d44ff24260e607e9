"""Servers on loopback that answer for ever, or never."""

import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections

from governance import outbound
from governance.outbound.bounds import lines
from tests.memsteward.operations.local.running import eventually
from tests.model_server import model  # noqa: F401
from tests.world import refusal

TRICKLES = {
    "interim answers": (b"", b"HTTP/1.1 102 Processing\r\n\r\n"),
    "headers": (b"HTTP/1.1 200 OK\r\nX-Slow: ", b"a"),
    "a body that is whole JSON at any point": (b"HTTP/1.0 200 OK\r\n\r\n", b"1"),
}


@pytest.mark.parametrize(("first", "again"), TRICKLES.values(), ids=TRICKLES)
def test_the_timeout_covers_the_whole_call(settings, first, again):
    settings.ALLOW_PRIVATE_ADDRESSES, was_cut_off = True, threading.Event()

    class Trickle(socketserver.BaseRequestHandler):
        def handle(self):
            try:
                self.request.sendall(first)
                for _ in range(600):
                    self.request.sendall(again)
                    threading.Event().wait(0.05)
            except OSError:
                was_cut_off.set()

    with socketserver.TCPServer(("127.0.0.1", 0), Trickle) as server, ThreadPoolExecutor(1) as aside:
        aside.submit(server.handle_request)
        with pytest.raises(outbound.Unreachable, match="did not answer in time"):
            outbound.post_json(f"http://127.0.0.1:{server.server_address[1]}", {}, {}, 0.5)
    assert was_cut_off.is_set()


def test_hanging_calls_take_only_a_share_of_a_web_process(acme, globex, model, settings, monkeypatch):  # noqa: F811
    monkeypatch.setattr(lines, "most", 4)
    settings.MODEL_TIMEOUT, model.script = 120, [None, None, "Ready"]

    def hang():
        acme.admin.post("/model-endpoint/test")
        connections.close_all()

    with ThreadPoolExecutor(2) as callers:
        try:
            for _ in range(2):
                callers.submit(hang)
            eventually(lambda: len(model.requests) == 2)
            third = acme.admin.post("/model-endpoint/test")
            assert refusal(third) == (409, "endpoint_unreachable")
            assert "Too many other calls" in third.json()["detail"]
            with globex.entered():
                assert outbound.post_json(f"{model.url}/chat/completions", {}, {}, 30)["choices"]
        finally:
            model.finished.set()
