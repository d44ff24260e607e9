"""Looks at the processes that a test has started."""

import os
import signal
import subprocess

from memsteward.operations.local import locks


def descendants(ancestor):
    """Return {pid: command line} of everything below a process."""
    table = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    rows = [line.split(None, 2) for line in table.splitlines()]
    found, parents = {}, {ancestor}
    while children := {int(pid): command for pid, parent, command in rows if int(parent) in parents}:
        found |= children
        parents = set(children)
    return found


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in {"", "Z"}


def postgres_runs(folder):
    return (folder / "postgres").exists() and locks.is_held(folder / "postgres")


def postgres_pid(folder):
    return int((folder / "postgres" / "postmaster.pid").read_text().split()[0])


def kill_postgres(folder):
    assert postgres_runs(folder)
    os.kill(postgres_pid(folder), signal.SIGKILL)
