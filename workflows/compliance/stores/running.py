"""The job behind an errand.

Each batch talks to the store first and takes locks only afterwards. A store that is down, or that still lists
the person, is tried again without end: only the store's own answer, or an officer's word, settles an errand.
"""

from django.utils.translation import gettext_lazy

from governance import jobs
from governance.actors import SystemActor
from governance.models import Job
from workflows.compliance.stores import attempts, settling
from workflows.compliance.stores.attempts import Attempt
from workflows.exchange.connections import health, retries
from workflows.models.connections import Connection, Errand

Result = Errand.Result

# The request hears of it in a batch of its own, once the result is committed.
_TO_REPORT = jobs.Progress("reporting", remaining=1)


@jobs.job_kind("connections.errand", gettext_lazy("Take a request to a connection"))
def run_errand(actor: SystemActor, job: Job) -> jobs.Progress:
    before = Errand.objects.filter(id__in=[job.target_id]).first()
    if before is None or before.settled_at:
        retries.wake_surely([before.request_id] if before else [])
        return jobs.Progress("done", advanced=1)
    attempt = attempts.attempt(actor, before)
    errand = settling.locked(before)
    if errand.settled_at:
        return _TO_REPORT
    if errand.decided_at != before.decided_at:
        return jobs.Progress("deciding", remaining=1)
    _note_counts(errand, attempt)
    if before.connection:
        _note_health(before.connection, errand, attempt)
    if attempt.result in settling.SETTLING:
        if attempt.items:
            settling.keep_copies(errand, attempt.items)
        settling.settle(actor, errand, attempt.result)
        return _TO_REPORT
    return _go_on(errand, attempt)


def _note_counts(errand: Errand, attempt: Attempt) -> None:
    if (seen := attempt.seen) is None:
        return
    errand.found, errand.decision, errand.limits = attempt.found, attempt.decision, list(attempt.limits)
    errand.ids_asked, errand.newer = len(seen.ids), len(seen.newer)
    if not attempt.decision:
        errand.doubtful = len(seen.doubtful)
    elif attempt.decision == Errand.Decision.LEAVE:
        errand.doubtful = max(errand.doubtful, len(seen.doubtful))
    elif attempt.result in settling.SETTLING:
        errand.doubtful = 0


def _note_health(connection: Connection, errand: Errand, attempt: Attempt) -> None:
    if attempt.finds_people:
        health.note_proof(connection)
    if attempt.is_fault:
        health.note_problem(connection, attempt.problem)
    elif attempt.result in {Result.ERASED, Result.UNLISTED} and attempt.found:
        health.note_problem(connection, "")  # it has done all that a test would try
    elif attempt.seen:
        health.note_recovery(connection, errand.problem)


def _go_on(errand: Errand, attempt: Attempt) -> jobs.Progress:
    if attempt.result != errand.result:
        retries.wake([errand.request_id])  # for its interim receipt
    errand.result, errand.problem = attempt.result, attempt.problem
    errand.attempts += attempt.result != Result.PENDING
    errand.save()
    wait = None if attempt.result == Result.PENDING else retries.pause_after(errand.attempts)
    return jobs.Progress(attempt.result.label.lower(), remaining=1, wait=wait)
