"""A stand-in for an OpenAI-compatible service, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Model(BaseHTTPRequestHandler):
    """Speaks the chat-completions format, with a script of answers: a status, a text, or None to hang."""

    def do_POST(self):
        self.server.requests.append(
            (
                self.path,
                self.headers["Authorization"],
                self.rfile.read(int(self.headers["Content-Length"])).decode(),
            )
        )
        if self.path.endswith("/embeddings"):
            given = json.loads(self.server.requests[-1][2])["input"]
            if self.server.refuses(given):
                self.answer(413, {})
                return
            data = [
                {"index": index, "embedding": [1, 0] if "dog" in text or "pets" in text else [0, 1]}
                for index, text in enumerate([given] if isinstance(given, str) else given)
            ]
            self.answer(200, {"data": data[::-1]})
            return
        answer = self.server.script.pop(0)
        if answer is None:
            self.server.finished.wait(30)
            return
        self.answer(
            answer if isinstance(answer, int) else 200, {"choices": [{"message": {"content": answer}}]}
        )

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def model(acme, settings):
    settings.ALLOW_PRIVATE_ADDRESSES, settings.MODEL_TIMEOUT = True, 2
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests, server.script, server.finished = [], [], threading.Event()
        server.refuses = lambda texts: False
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        acme.seconded(
            acme.admin.request(
                "PUT", "/model-endpoint", {"url": server.url, "model": "tiny-1", "api_key": "made-up"}
            )
        )
        yield server
        server.finished.set()
        server.shutdown()
