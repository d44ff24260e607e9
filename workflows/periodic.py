"""Looks through every tenant for work that time has made due."""

from datetime import timedelta

from django.utils import timezone

from governance import jobs
from governance.actors import SystemActor
from governance.db import idempotency
from governance.grants import granting
from governance.models import AccountLink, IdempotencyRecord, Invitation, Job, PortalLink, Tenant
from governance.people import holds
from governance.staff import members
from governance.tenancy import in_tenant
from memories.conflicts import checking
from memories.extraction import requests
from memories.lifecycle import ageing, enforcement, retention
from memories.models import Extraction
from memories.search import backfill
from workflows.compliance.erasure import running, undecided
from workflows.compliance.privacy import upkeep
from workflows.compliance.requests import reminders
from workflows.compliance.stores import settling
from workflows.dashboard import census, key_notices, notices
from workflows.evidence import retention as audit_retention
from workflows.evidence import verification
from workflows.exchange.imports import retention as import_retention
from workflows.exchange.webhooks import sending
from workflows.people import index
from workflows.state import feedback
from workflows.state.runs import retention as run_retention
from workflows.state.sessions import retention as session_retention
from workflows.state.threads import removal as thread_removal

JOB_RETENTION = timedelta(days=90)


def tidy() -> None:
    AccountLink.objects.filter(expires_at__lte=timezone.now()).delete()
    idempotency.forget_old_submissions()
    for tenant_id in Tenant.objects.values_list("id", flat=True):
        with in_tenant(tenant_id):
            if holds.are_current():
                tidy_tenant(SystemActor(tenant_id=tenant_id))


def tidy_tenant(actor: SystemActor) -> None:
    work = {
        retention.expire_due: retention.anything_due(),
        backfill.embed_missing: backfill.unembedded().exists(),
        enforcement.apply_policy: enforcement.unchecked().exists(),
        checking.compare_new: checking.uncompared().exists(),
        import_retention.remove_due: import_retention.due().exists(),
        ageing.ask: ageing.due().exists(),
        run_retention.tidy: run_retention.anything_due(),
        session_retention.remove_expired: session_retention.anything_due(),
        upkeep.keep_up: upkeep.anything_due(),
        undecided.erase_due: bool(undecided.due()),
        reminders.remind: reminders.anything_due(),
        thread_removal.remove_expired: thread_removal.due().exists(),
        audit_retention.drop_old_events: audit_retention.is_due(),
        verification.verify: verification.is_due(actor.tenant_id),
        sending.send_due: sending.prepare(actor.tenant_id),
        index.fill: index.is_due(),
        census.take: census.is_due(),
        key_notices.send_notices: key_notices.due().exists(),
        notices.send_notices: notices.due().exists(),
    }
    for kind in (kind for kind, is_due in work.items() if is_due):
        jobs.enqueue(actor, kind)

    running.resume_released(actor)
    members.end_leftover_operator_memberships(actor)

    now = timezone.now()
    extractions = Extraction.objects.exclude(subject_id__in=holds.spared_subject_ids())
    extractions.filter(created_at__lte=now - requests.RETENTION).delete()
    settling.drop_spent_copies()
    feedback.remove_orphans()
    session_retention.remove_leftovers()
    PortalLink.objects.filter(expires_at__lte=now).delete()
    granting.forget_old()
    Invitation.objects.filter(expires_at__lte=now).delete()
    IdempotencyRecord.objects.filter(created_at__lte=now - idempotency.LIFETIME).delete()
    Job.objects.filter(status=Job.Status.COMPLETED, created_at__lte=now - JOB_RETENTION).delete()
