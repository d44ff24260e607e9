"""Runs a command for as long as the launcher lives: `python tether.py REPORT_FD COMMAND...`.

The launcher holds the other end of stdin, and the kernel closes it even after `kill -9`. This process leads
a process group, and takes the group with it: no worker of a dead parent keeps the port. Unlike a
parent-death signal, this reaches grandchildren and works on macOS. It imports nothing of the project.
"""

import os
import select
import signal
import subprocess
import sys
from contextlib import suppress

GRACE_SECONDS = 3


def run(report: int, command: list[str]) -> None:
    os.set_inheritable(report, False)
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, close_fds=False)
    while child.poll() is None:
        if select.select([sys.stdin], [], [], 0.1)[0]:
            child.terminate()
            with suppress(subprocess.TimeoutExpired):
                child.wait(GRACE_SECONDS)
            return
    os.write(report, str(child.returncode).encode())


if __name__ == "__main__":
    try:
        run(int(sys.argv[1]), sys.argv[2:])
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)
