"""The job behind an errand: copy a person's items, or count them, delete them and look again.

Each batch talks to the store first and takes locks only afterwards. A store that is down, or that still lists
the person, is tried again without end: only the store's own answer, or an officer's word, settles an errand.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import holds, jobs
from governance.actors import SystemActor
from governance.models import Job
from governance.outbound import Unreachable
from workflows.connections import settling, setup, waking
from workflows.connections.stores.protocol import Item, Store
from workflows.models.connections import Connection, Errand

Result = Errand.Result

MAX_PAGES = 1000
# The request hears of it in a batch of its own, once the result is committed.
_TO_REPORT = jobs.Progress("reporting", remaining=1)
_SETTLING = {Result.ERASED, Result.UNLISTED, Result.COPIED, Result.NOTHING, Result.DROPPED}


@dataclass(frozen=True, repr=False)
class Attempt:
    result: Errand.Result
    found: int | None = None
    items: tuple[Item, ...] = ()
    problem: str = ""


@jobs.job_kind("connections.errand", gettext_lazy("Take a request to a connection"))
def run_errand(actor: SystemActor, job: Job) -> jobs.Progress:
    errand = Errand.objects.filter(id__in=[job.target_id]).first()
    if errand is None or errand.settled_at:
        waking.wake_surely([errand.request_id] if errand else [])
        return jobs.Progress("done", advanced=1)
    attempt = _attempt(errand)
    errand = settling.locked(errand)
    if errand.settled_at:
        return _TO_REPORT
    if attempt.found is not None:
        errand.found = attempt.found
    if errand.connection and attempt.result not in {Result.FOR_STAFF, Result.HELD, Result.DROPPED}:
        setup.note_health(errand.connection, attempt.problem)
    if attempt.result in _SETTLING:
        if attempt.items:
            settling.keep_copies(errand, attempt.items)
        settling.settle(actor, errand, attempt.result)
        return _TO_REPORT
    return _go_on(errand, attempt)


def _go_on(errand: Errand, attempt: Attempt) -> jobs.Progress:
    if attempt.result != errand.result:
        waking.wake([errand.request_id])  # for its interim receipt
    errand.result, errand.problem = attempt.result, attempt.problem
    errand.attempts += attempt.result != Result.PENDING
    errand.save()
    wait = None if attempt.result == Result.PENDING else waking.pause_after(errand.attempts)
    return jobs.Progress(attempt.result.label.lower(), remaining=1, wait=wait)


def _attempt(errand: Errand) -> Attempt:
    request, connection, person = errand.request, errand.connection, settling.person_of(errand)
    if not request.is_erasure and not (request.is_open and person):
        return Attempt(Result.DROPPED)
    if person is None:
        return Attempt(Result.UNREACHABLE)  # settled in the journal, whose replay is on its way
    if request.is_erasure and request.subject_id and holds.is_held(request.subject_id):
        return Attempt(Result.HELD)
    if connection is None or (store := connection.store) is None:
        return Attempt(Result.FOR_STAFF)
    try:
        if request.is_erasure:
            return _erase(errand, connection, store, person)
        items = tuple(_items_of(store, person))
        return Attempt(Result.COPIED if items else Result.NOTHING, len(items), items)
    except Unreachable as error:
        return Attempt(Result.UNREACHABLE, problem=str(error))


def _erase(errand: Errand, connection: Connection, store: Store, person: str) -> Attempt:
    if errand.found is None:
        # Committed before anything is deleted, so that a crash cannot turn "erased" into "nothing found".
        return Attempt(Result.PENDING, sum(1 for _item in _items_of(store, person)))
    listed = next(_items_of(store, person), None)  # the settings may have changed since the count
    found = errand.found or int(listed is not None)
    store.delete(person)
    if next(_items_of(store, person), None):
        return Attempt(Result.REMAINING, found)
    if connection.of_kind.keeps_history:
        return Attempt(Result.UNLISTED, found)
    return Attempt(Result.ERASED if found else Result.NOTHING, found)


def _items_of(store: Store, person: str) -> Iterator[Item]:
    cursor: Any = None
    for number in count(1):
        page = store.page(cursor, person)
        if any(item.subject not in {None, person} for item in page.items):
            raise Unreachable(_("It answered with other people’s items, so nothing was copied or deleted."))
        yield from page.items
        if (cursor := page.next) is None:
            return
        if number == MAX_PAGES:
            raise Unreachable(_("It lists over %d pages for this person. See to it by hand.") % MAX_PAGES)
