"""Gathers the findings. Nothing here calls out or loads a model, so a page that shows them cannot hang.

An organisation's admin learns of the shared parts and of their own work. An operator learns of everyone's.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar
from uuid import UUID

from django.utils.translation import gettext as _

from governance import heartbeats, jobs, tenants
from governance.actors import Actor, SystemActor
from governance.heartbeats import Part
from governance.models import Job, Tenant
from governance.permissions import Permission
from governance.tenancy import INSTALLATION_ID, current_tenant_id, in_tenant
from memories.review import rescreening
from memories.search import backfill
from memories.vocabulary import Awaits, State
from workflows.dashboard.failures import Diagnosis, diagnose
from workflows.evidence.status import status_of
from workflows.health import backups, machine
from workflows.health.findings import Check, Finding, Level, ago

T = TypeVar("T")


def is_operator(actor: Actor) -> bool:
    return actor.tenant_id == INSTALLATION_ID


def findings_for(actor: Actor) -> list[Finding]:
    actor.require(Permission.SETUP_WRITE)
    if is_operator(actor):
        return of_installation()
    return [replace(each, detail="") for each in _findings([tenants.tenant_of(actor)])]


def of_installation() -> list[Finding]:
    return _findings(list(tenants.all_tenants()))


def is_worker_stalled() -> bool:
    """In the tenant that has been entered."""
    return heartbeats.has_stopped(heartbeats.last(Part.WORKER)) or jobs.is_stalled()


def _findings(among: Sequence[Tenant]) -> list[Finding]:
    return [
        _workers(among),
        _sealing(among),
        _model(among),
        _mail(among),
        machine.check_disk(),
        backups.check(),
    ]


def _where(among: Sequence[Tenant], ask: Callable[[], T | None]) -> dict[str, T]:
    """Ask in each tenant, and return the answers that are not empty, by its slug."""
    answers = {}
    for tenant in among:
        with in_tenant(tenant.id):
            if answer := ask():
                answers[tenant.slug] = answer
    return answers


def _naming(slugs: dict[str, T]) -> str:
    return _("In: %s.") % ", ".join(sorted(slugs))


def _workers(among: Sequence[Tenant]) -> Finding:
    beat = heartbeats.last(Part.WORKER)
    if beat is None or heartbeats.has_stopped(beat):
        seen = _("A worker was last seen %s.") % ago(beat.seen_at) if beat else _("No worker has been seen.")
        summary = f"{seen} {_('Erasures, removals and webhooks wait.')}"
        fix = _("Start memsteward up again, or in production memsteward worker, beat and the broker.")
        return Finding(Check.WORKERS, Level.FAILING, summary, fix)
    if late := _where(among, jobs.is_stalled):
        summary = _("A worker is running, but jobs have waited for over two minutes.")
        fix = _("Look at the worker’s log. If it is only busy, add processes with memsteward worker.")
        return Finding(Check.WORKERS, Level.FAILING, summary, fix, _naming(late))
    if failed := _where(among, lambda: jobs.failed_jobs().count()):
        summary = _("A worker is running. Jobs that have failed: %d.") % sum(failed.values())
        fix = _("The organisation’s page of jobs says why, and can retry them.")
        return Finding(Check.WORKERS, Level.WARNING, summary, fix, _naming(failed))
    summary = _("A worker was seen %s, and no job is late.") % ago(beat.seen_at)
    return Finding(Check.WORKERS, Level.OK, summary)


def _sealing(among: Sequence[Tenant]) -> Finding:
    beat = heartbeats.last(Part.SEALER)
    if beat is None or heartbeats.has_stopped(beat):
        seen = _("Sealing last ran %s.") % ago(beat.seen_at) if beat else _("Sealing has not run.")
        summary = f"{seen} {_('New audit events are recorded, but not signed.')}"
        fix = _("Start memsteward up again, or in production memsteward beat.")
        return Finding(Check.SEALING, Level.FAILING, summary, fix)
    if late := _where(among, lambda: _is_sealing_late(current_tenant_id())):
        summary = _("Sealing runs, but audit events have waited for over a minute.")
        return Finding(Check.SEALING, Level.FAILING, summary, _("Look at beat’s log."), _naming(late))
    summary = _("Sealing ran %s, and no audit event is late.") % ago(beat.seen_at)
    return Finding(Check.SEALING, Level.OK, summary)


def _is_sealing_late(tenant_id: UUID) -> bool:
    return status_of(SystemActor(tenant_id=tenant_id)).is_stalled


def _model(among: Sequence[Tenant]) -> Finding:
    installed = machine.check_model()
    if installed.level != Level.OK:
        return installed
    if waiting := _where(among, _waiting_for_screening):
        summary = _("New memories that wait for the model, and are not used: %d.") % sum(waiting.values())
        return Finding(Check.MODEL, Level.FAILING, summary, machine.how_to_get_the_model(), _naming(waiting))
    if unembedded := _where(among, lambda: backfill.unembedded().exists()):
        summary = _("Some memories are found by keyword only, until a job has embedded them.")
        fix = _("If this lasts, check the workers, MEMSTEWARD_EMBEDDING_MODEL and MEMSTEWARD_EMBEDDING_URL.")
        return Finding(Check.MODEL, Level.WARNING, summary, fix, _naming(unembedded))
    return replace(installed, summary=f"{installed.summary} {_('No memory waits for it.')}")


def _waiting_for_screening() -> int:
    return rescreening.unscreened().filter(state=State.PENDING, awaits__contains=[Awaits.SCREENING]).count()


def _mail(among: Sequence[Tenant]) -> Finding:
    configured = machine.check_mail()
    if configured.level != Level.OK:
        return configured
    if failing := _where(among, _mail_trouble):
        first = next(iter(failing.values()))
        return Finding(Check.MAIL, Level.FAILING, str(first.problem), str(first.remedy), _naming(failing))
    return replace(configured, summary=f"{configured.summary} {_('No mail is held up by an error.')}")


def _mail_trouble() -> Diagnosis | None:
    kinds = [name for name, kind in jobs.KINDS.items() if kind.sends_mail]
    retrying = Job.objects.filter(Job.UNFINISHED, kind__in=kinds).exclude(last_error="")
    job = retrying.first() or jobs.failed_jobs().filter(kind__in=kinds).first()
    return diagnose(job) if job else None
