"""The launcher's side of a tethered child: see tether."""

import os
import select
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from memsteward.operations.local import tether


def python_module(name: str, *arguments: str) -> list[str]:
    # -P: a file in the operator's current folder must not be imported in place of ours.
    return [sys.executable, "-P", "-u", "-m", name, *arguments]


class Child:
    def __init__(
        self,
        command: Sequence[str],
        *,
        stdout: IO[bytes] | int,
        stderr: IO[bytes] | None = None,
        inherits: Sequence[int] = (),
    ) -> None:
        self._report, report_end = os.pipe()
        try:
            self._tether = subprocess.Popen(
                [sys.executable, "-I", "-S", tether.__file__, str(report_end), *command],
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                pass_fds=[report_end, *inherits],
                start_new_session=True,
            )
        finally:
            os.close(report_end)
        self._status = -int(signal.SIGKILL)

    def output(self) -> bytes:
        """Read a piped stdout to its end."""
        assert self._tether.stdout
        with self._tether.stdout as pipe:
            return pipe.read()

    def has_ended(self, within: float = 0) -> bool:
        return self._tether.returncode is not None or bool(select.select([self._report], [], [], within)[0])

    def ask_to_stop(self) -> None:
        assert self._tether.stdin
        self._tether.stdin.close()

    def stop(self) -> int:
        """End whatever is left of it, and return the command's exit status."""
        if self._tether.returncode is None:
            self.ask_to_stop()
            if self.has_ended(within=tether.GRACE_SECONDS + 1):
                self._status = int(os.read(self._report, 16) or self._status)
            # In case the tether itself was killed. Until it is waited for, its id can be no one else's.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._tether.pid, signal.SIGKILL)
            self._tether.wait()
            os.close(self._report)
        return self._status
