"""Scans and imports: a job that reads a whole connection, a page to a batch. It never writes to the store."""

from collections import Counter
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.vocabulary import Action
from governance import jobs
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.db.locks import lock_setup
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.models import Job
from governance.models.base import found
from governance.outbound import Unreachable
from governance.permissions import Permission
from governance.policy.purposes import purpose_for
from workflows.exchange.connections import flags, health, importing, retries, scanning, setup
from workflows.models.connections import Connection, Pass, Sighting
from workflows.models.stores import Page

DEFAULT_STALE_DAYS = 365
MAX_STALE_DAYS = 36_500
MAX_ATTEMPTS = 8
KEPT = 10  # passes of each connection


def visible_passes(actor: Actor) -> QuerySet[Pass]:
    actor.require(Permission.SETUP_READ)
    return Pass.objects.select_related("connection")


def access_pass(actor: Actor, pass_id: UUID) -> Pass:
    return found(visible_passes(actor).filter(id=pass_id).first())


def passes_of(connection: Connection) -> QuerySet[Pass]:
    return connection.passes.order_by("-created_at")


@action(Permission.SETUP_WRITE)
def start_scan(actor: Actor, connection_id: UUID, stale_days: int = DEFAULT_STALE_DAYS) -> Pass:
    if not 0 < stale_days <= MAX_STALE_DAYS:
        raise Invalid("stale_days", _("Use a number from 1 to %d.") % MAX_STALE_DAYS)
    return _start(actor, connection_id, Pass(aim=Pass.Aim.SCAN, stale_days=stale_days))


@action(Permission.SETUP_WRITE)
def start_import(actor: Actor, connection_id: UUID, purpose: str | None = None) -> Pass:
    setup.access_connection(actor, connection_id)
    return _start(actor, connection_id, Pass(aim=Pass.Aim.IMPORT, purpose=purpose_for(actor, purpose).slug))


@action(Permission.SETUP_WRITE)
def stop_pass(actor: Actor, pass_id: UUID) -> Pass:
    """What an import has admitted so far stays."""
    run = found(_locked(access_pass(actor, pass_id).id))
    if run.finished_at:
        raise Conflict(_("This has ended already."), code="pass_ended")
    _finish(actor, run, stopped=True)
    retries.wake([run.id])
    return run


def _start(actor: Actor, connection_id: UUID, run: Pass) -> Pass:
    lock_setup()
    run.connection = connection = setup.access_connection(actor, connection_id)
    if not connection.of_kind.lists_everyone:
        raise Conflict(
            _("This kind of connection answers only for one person at a time."), code="cannot_list"
        )
    if connection.passes.filter(finished_at=None).exists():
        raise Conflict(_("A scan or an import of this connection is under way."), code="pass_running")
    run.save()
    Pass.objects.filter(id__in=connection.passes.order_by("-created_at").values("id")[KEPT:]).delete()
    record(actor, Action.CONNECTION_READ, connection, pass_id=run.id, importing=run.aim == Pass.Aim.IMPORT)
    jobs.enqueue(actor, read_through, run.id)
    return run


@jobs.job_kind("connections.pass", gettext_lazy("Scan or import a connection"))
def read_through(actor: SystemActor, job: Job) -> jobs.Progress:
    run = Pass.objects.filter(id__in=[job.target_id], finished_at=None).first()
    if run is None:
        return jobs.Progress("done")
    page, problem, is_final = _next_page(actor, run)
    run = _locked(run.id)
    if run is None or run.finished_at:
        return jobs.Progress("done")
    if not problem:
        health.note_recovery(run.connection, run.problem)
        _take(actor, run, page)
    run.problem, run.attempts = problem, run.attempts + 1 if problem else 0
    if is_final or run.attempts == MAX_ATTEMPTS:
        _finish(actor, run, stopped=bool(problem))
        if problem:
            health.note_problem(run.connection, problem)
        return jobs.Progress("done", len(page.items))
    run.save()
    return jobs.Progress(
        "reading", len(page.items), 1, retries.pause_after(run.attempts) if problem else None
    )


def _next_page(actor: SystemActor, run: Pass) -> tuple[Page, str, bool]:
    """Return the page, what was wrong, and whether this is the end."""
    try:
        page = found(run.connection.store).page(run.cursor, None)
        # Later pages are judged item by item, since one page can be all of one odd kind.
        if run.cursor is None:
            health.require_right_order(actor, run.connection, page.items)
    except Unreachable as error:
        return Page([]), str(error), isinstance(error, health.WrongSettings)
    if page.next is not None and page.next == run.cursor:
        return Page([]), _("It gives the same page again and again."), False
    return page, "", page.next is None


def _take(actor: SystemActor, run: Pass, page: Page) -> None:
    is_scan = run.aim == Pass.Aim.SCAN
    counts, verdicts = (
        scanning.scan(run, page.items) if is_scan else importing.take_in(actor, run, page.items)
    )
    flags.keep(run, verdicts)
    run.cursor, run.counts = page.next, dict(Counter(run.counts) + counts + Counter(items=len(page.items)))


def _locked(pass_id: UUID) -> Pass | None:
    return Pass.objects.select_for_update(no_key=True).filter(id=pass_id).first()


def _finish(actor: Actor, run: Pass, *, stopped: bool) -> None:
    run.stopped, run.finished_at, run.cursor = stopped, timezone.now(), None
    run.save()
    Sighting.objects.filter(run=run).delete()
    record(
        actor,
        Action.CONNECTION_READ_ENDED,
        run.connection,
        pass_id=run.id,
        stopped=stopped,
        counts=run.counts,
    )
