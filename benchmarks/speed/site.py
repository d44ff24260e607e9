"""Memsteward as its users meet it: `memsteward up`, and requests over HTTP."""

import http.client
import json
import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from memsteward.operations.local.children import python_module


@dataclass(frozen=True)
class Site:
    port: int
    pid: int

    def largest_web_process_mb(self) -> int:
        listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,rss=,args="], text=True)
        rows = [line.split(maxsplit=3) for line in listing.splitlines()]
        ours = {str(self.pid)}
        while more := {pid for pid, parent, *_ in rows if parent in ours} - ours:
            ours |= more
        return max(int(rss) for pid, _, rss, command in rows if pid in ours and "gunicorn" in command) // 1024


@contextmanager
def served(*options: str) -> Iterator[Site]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = python_module("memsteward", "up", f"--port={port}", *options)
    with subprocess.Popen(command, env=os.environ, stdout=subprocess.PIPE, text=True) as process:
        try:
            if not any("is running" in line for line in process.stdout or ()):
                raise SystemExit("Memsteward did not start.")
            yield Site(port, process.pid)
        finally:
            process.terminate()


class Caller:
    """One kept connection. The standard library's client adds least to what is measured."""

    def __init__(self, site: Site, **headers: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", site.port)
        self._headers = {"Content-Type": "application/json", **headers}

    def send(self, method: str, path: str, body: Any = None) -> bytes:
        self._connection.request(method, path, body and json.dumps(body).encode(), self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path} answered {response.status}: {answer[:300]!r}")
        return answer

    def recall(self, person: str, query: str) -> list[str]:
        answer = self.send("POST", "/api/v1/recall", {"subject": person, "query": query})
        return [each["text"] for each in json.loads(answer)["results"]]

    def write(self, person: str, text: str) -> None:
        body = {"subject": person, "text": text, "source": {"type": "user_statement"}}
        json.loads(self.send("POST", "/api/v1/memories", body))
