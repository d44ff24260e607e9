"""How a worker process shares itself out among the jobs that are due.

A job can wait long for someone else's server, so each runs on a thread, and only for a turn. Tenants take
turns, none can have every thread, and some are kept for erasure and deletion. A message from the broker only
says to look now: the process also looks by itself, so it outlasts a broker that has stopped delivering.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from uuid import UUID

from django.conf import settings
from django.db import connections

from governance import jobs
from governance.jobs import Due

logger = logging.getLogger(__name__)

THREADS = 8
KEPT_FOR_URGENT = 2
PER_TENANT = 3  # urgent jobs and others count apart, and each is of another kind
TURN_SECONDS = 2  # a batch that has begun is finished


def in_order(due: Iterable[Due], running: Iterable[Due], last_turns: Mapping[UUID, float]) -> list[Due]:
    """Return those that may start beside the running ones, the next first."""
    running = list(running)
    busy = Counter((each.tenant_id, each.is_urgent) for each in running)
    taken = {(each.tenant_id, each.kind) for each in running}
    only_urgent = sum(not each.is_urgent for each in running) >= THREADS - KEPT_FOR_URGENT
    allowed = [
        each
        for each in due
        if len(running) < THREADS
        and (each.is_urgent or not only_urgent)
        and busy[each.tenant_id, each.is_urgent] < PER_TENANT
        and (each.tenant_id, each.kind) not in taken
    ]
    return sorted(
        allowed,
        key=lambda each: (
            not each.is_urgent,
            busy[each.tenant_id, each.is_urgent],
            last_turns.get(each.tenant_id, 0),
            each.due_at,
        ),
    )


class Dispatcher:
    def __init__(self) -> None:
        self._bell, self._stopping = threading.Event(), False
        self._threads = ThreadPoolExecutor(THREADS, "job")
        self._turns: dict[Future[None], Due] = {}
        self._last_turns: dict[UUID, float] = {}
        self._watch = threading.Thread(target=self._keep_looking, name="dispatcher", daemon=True)
        self._starting = threading.Lock()

    def wake(self) -> None:
        with self._starting:
            if self._watch.ident is None:
                self._watch.start()
        self._bell.set()

    def stop(self) -> None:
        """Wait for the turns that have begun."""
        self._stopping = True
        self.wake()
        self._watch.join()
        self._threads.shutdown()

    def _keep_looking(self) -> None:
        while not self._stopping:
            self._bell.clear()
            try:
                self._start_turns()
            except Exception as error:
                logger.warning("The worker found the database unavailable (%s)", type(error).__name__)
                connections.close_all()
            self._bell.wait(settings.SWEEP_SECONDS)
        connections.close_all()

    def _start_turns(self) -> None:
        self._turns = {turn: job for turn, job in self._turns.items() if not turn.done()}
        due, passed_over = jobs.first_of_each_kind(), list[UUID]()
        while allowed := in_order(due, self._turns.values(), self._last_turns):
            job = allowed[0]
            due.remove(job)
            if claim := jobs.claim(job.id):
                self._last_turns[job.tenant_id] = time.monotonic()
                turn = self._threads.submit(_take_turn, job, claim)
                self._turns[turn] = job
                turn.add_done_callback(lambda _turn: self._bell.set())
            else:  # another process has it, and the next of its kind may be free
                passed_over.append(job.id)
                due = jobs.first_of_each_kind(without=passed_over)


def _take_turn(job: Due, claim: UUID) -> None:
    try:
        # The thread may have been idle since before the database was restarted.
        for each in connections.all(initialized_only=True):
            if each.connection is not None and not each.is_usable():
                each.close()
        jobs.work_on(job.id, claim, TURN_SECONDS)
    except Exception as error:
        logger.warning("Job %s was cut off (%s), and will be taken up again", job.id, type(error).__name__)


dispatcher = Dispatcher()
