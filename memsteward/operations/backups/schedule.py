"""How `up` looks after backups: from a thread, so that a slow disk delays neither the start nor the site."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from governance import disk
from memsteward.config import environment
from memsteward.operations.backups import folder, tending, vault_file
from memsteward.operations.local import logs, progress, tether
from memsteward.operations.local.children import Child, python_module

LOOK_SECONDS = 10
ROUND_SECONDS = 60 * 60
LOG = "backups"


def announcement() -> str:
    if (path := folder.chosen_path()) is None:
        return "Backups     Off, since MEMSTEWARD_BACKUP_DIR is none."
    lines = [f"Backups     Daily, to {path}, and kept for as long as people are told."]
    if disk.is_shared(path, environment.data_dir()):
        lines.append("That is the same disk as the data. Set MEMSTEWARD_BACKUP_DIR to a folder on another.")
    if not vault_file.is_used():
        lines.append("They leave out the vault, which is in Postgres: back it up with Postgres's own tools.")
    lines.append("They leave out the master key, and are useless without it: keep a copy elsewhere.")
    return "\n            ".join(lines)


class Schedule:
    def __init__(self, lock: int) -> None:
        self._lock = lock
        self._child: Child | None = None
        self._started_at = 0.0
        self._told: list[str] = []
        self._ending = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        logs.appending(LOG).close()
        thread = threading.Thread(target=self._run, name="backups", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._ending.set()
            thread.join(tether.GRACE_SECONDS + 2)

    def _run(self) -> None:
        while not self._ending.wait(LOOK_SECONDS):
            problems: list[str] = []
            with tending.noting(problems):
                problems += tending.tend()
                self._keep_rounds_going()
            if problems and problems != self._told:
                progress.say("\n".join(problems))
            self._told = problems
        if self._child:
            self._child.stop()
        if problems := tending.tend():  # an erasure may have ended since the last look
            progress.say("\n".join(problems))

    def _keep_rounds_going(self) -> None:
        if self._child and self._child.has_ended():
            status, self._child = self._child.stop(), None
            if status:
                progress.say(f"The backup failed, and is tried again within the hour. {logs.pointer(LOG)}")
        # By the wall clock, which unlike the monotonic one goes on while a laptop sleeps.
        if self._child or abs(time.time() - self._started_at) < ROUND_SECONDS:
            return
        if vault_file.is_used() and not vault_file.has_keys(environment.vault_file()):
            return  # nothing has been set up yet
        with logs.appending(LOG) as log:
            command = python_module("memsteward", "backup-due")
            self._child = Child(command, stdout=log, stderr=log, inherits=[self._lock])
        self._started_at = time.time()
