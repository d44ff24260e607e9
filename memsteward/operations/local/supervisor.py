"""Keeps the long-running children alive, and gives up on one that cannot stay so."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from memsteward.config.environment import SetupError
from memsteward.operations.local import logs, progress
from memsteward.operations.local.children import Child

BACK_OFF_SECONDS = (0.5, 1.0, 2.0, 4.0)
STEADY_SECONDS = 60  # A child that lived this long starts with a clean record.


@dataclass(frozen=True)
class Service:
    name: str
    command: Sequence[str]
    inherits: Sequence[int] = ()


class Supervised:
    def __init__(self, service: Service, back_off: Sequence[float]) -> None:
        self.child: Child | None = None
        self._service = service
        self._back_off = back_off
        self._failures = 0
        self._start_at = time.monotonic()

    def tend(self) -> None:
        if self.child and self.child.has_ended():
            status = self.child.stop()
            self.child = None
            self._plan_restart(status)
        if not self.child and time.monotonic() >= self._start_at:
            with logs.appending(self._service.name) as log:
                self.child = Child(
                    self._service.command, stdout=log, stderr=log, inherits=self._service.inherits
                )

    def _plan_restart(self, status: int) -> None:
        name, now = self._service.name, time.monotonic()
        if now - self._start_at > STEADY_SECONDS:
            self._failures = 0
        if self._failures == len(self._back_off):
            raise SetupError(f"The {name} process keeps ending, so Memsteward stopped. {logs.pointer(name)}")
        progress.say(f"The {name} process ended (status {status}); starting it again. See {logs.path(name)}")
        self._start_at = now + self._back_off[self._failures]
        self._failures += 1


class Supervisor:
    def __init__(self, services: Sequence[Service], back_off: Sequence[float] = BACK_OFF_SECONDS) -> None:
        self._supervised = [Supervised(service, back_off) for service in services]

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            self.tend()
            yield
        finally:
            children = [each.child for each in self._supervised if each.child]
            for child in children:  # All are asked first, so that they share one grace period.
                child.ask_to_stop()
            for child in children:
                child.stop()

    def tend(self) -> None:
        for each in self._supervised:
            each.tend()
        logs.trim()
