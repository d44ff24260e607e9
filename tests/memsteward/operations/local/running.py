"""Drives the `memsteward` command as an operator would, in a data folder of the test's own."""

import atexit
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

TIMEOUT_SECONDS = 240
# These describe the machine. Every other setting belongs to the installation of the test process.
MACHINE_SETTINGS = {"MEMSTEWARD_POSTGRES", "MEMSTEWARD_PROGRAMS_DIR"}


def clean_environment():
    theirs = ("MEMSTEWARD_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
    return {
        name: value
        for name, value in os.environ.items()
        if name in MACHINE_SETTINGS or not name.startswith(theirs)
    }


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@cache
def _deaf_socket():
    deaf = socket.socket()
    deaf.bind(("127.0.0.1", 0))
    atexit.register(deaf.close)
    return deaf


def closed_url():
    """An address that refuses connections. This process holds its port, so nothing else can be there."""
    return f"http://127.0.0.1:{_deaf_socket().getsockname()[1]}"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(condition):
    """Return the condition's first true value."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


class Operator:
    """Runs commands on one data folder. `options` go to subprocess: `user`, `cwd` and the like."""

    def __init__(self, folder, *, env=None, program=(sys.executable, "-m", "memsteward"), **options):
        self.folder = Path(folder)
        self.env = clean_environment() | {"MEMSTEWARD_DATA_DIR": str(folder)} | (env or {})
        self.program = program
        self.options = options

    def run(self, *arguments, check=True):
        result = subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            **self.options,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    @contextmanager
    def up(self, *arguments, port=None, wait=True):
        """Yield the running server once it has printed its welcome, and stop it afterwards."""
        with tempfile.TemporaryDirectory() as outputs:
            server = Server(self, arguments, port or free_port(), Path(outputs))
            try:
                if wait:
                    server.wait_for("Memsteward is running")
                yield server
            finally:
                server.stop()


class Server:
    def __init__(self, operator, arguments, port, outputs):
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self._outputs = outputs
        with (outputs / "stdout").open("w") as stdout, (outputs / "stderr").open("w") as stderr:
            self.process = subprocess.Popen(
                [*operator.program, "up", "--port", str(port), *arguments],
                env=operator.env,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                process_group=0,
                **operator.options,
            )

    @property
    def output(self):
        """The welcome."""
        return (self._outputs / "stdout").read_text()

    @property
    def progress(self):
        return (self._outputs / "stderr").read_text()

    @property
    def links(self):
        return re.findall(rf"{re.escape(self.url)}/\S+", self.output)

    def wait_for(self, text):
        eventually(lambda: text in self.progress + self.output or self.process.poll() is not None)
        assert text in self.progress + self.output, self.progress + self.output

    def stop(self, number=signal.SIGTERM):
        """Signal the launcher, and return its exit status."""
        self.process.send_signal(number)
        try:
            return self.process.wait(TIMEOUT_SECONDS)
        finally:
            self.process.kill()

    def kill(self, *, group=False):
        if group and self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.stop(signal.SIGKILL)
