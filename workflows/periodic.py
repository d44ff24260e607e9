"""All that runs because time has passed, and when.

The scheduler seals the audit log itself. Every `MEMSTEWARD_SWEEP_SECONDS` it also sends the two `tasks`, of
which `tidy` goes through `JOBS` and the removals below for the tenants that `rounds` chooses.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from datetime import timedelta
from uuid import UUID

from django.db import close_old_connections
from django.utils import timezone

from audit import queue
from governance import heartbeats, jobs
from governance.actors import SystemActor
from governance.auth import authorisations
from governance.db import idempotency
from governance.grants import granting
from governance.models import (
    AccountLink,
    AddressCheck,
    IdempotencyRecord,
    Invitation,
    Job,
    PortalLink,
    Tenant,
)
from governance.people import holds
from governance.staff import members
from governance.tenancy import current_tenant_id, in_tenant
from memories.conflicts import checking
from memories.conflicts.groups import relating
from memories.extraction import requests
from memories.lifecycle import ageing, enforcement, retention
from memories.models import Extraction
from memories.review import rescreening
from memories.search import backfill
from workflows import rounds
from workflows.compliance.erasure import running, undecided
from workflows.compliance.privacy import letters, upkeep
from workflows.compliance.requests import reminders
from workflows.compliance.stores import settling
from workflows.dashboard import census, key_notices
from workflows.dashboard.insights import counting
from workflows.evidence import retention as audit_retention
from workflows.evidence import sealing, verification
from workflows.exchange.imports import retention as import_retention
from workflows.exchange.webhooks import sending
from workflows.people import index
from workflows.reviews import digests, discussion, escalation, notices
from workflows.state import feedback
from workflows.state.runs import retention as run_retention
from workflows.state.sessions import retention as session_retention
from workflows.state.threads import removal as thread_removal

logger = logging.getLogger(__name__)

SEAL_EVERY = timedelta(seconds=2)
JOB_RETENTION = timedelta(days=90)

# Each job, and the question that says whether it is due in the tenant that has been entered. A job with no
# interval here is due as soon as a row waits for it, or has reached its own deadline.
JOBS: dict[jobs.JobKind, Callable[[], bool]] = {
    retention.expire_due: retention.anything_due,
    backfill.embed_missing: lambda: backfill.unembedded().exists(),
    rescreening.screen_again: lambda: rescreening.unscreened().exists(),
    enforcement.apply_policy: lambda: enforcement.unchecked().exists(),
    checking.compare_new: lambda: checking.uncompared().exists(),
    import_retention.remove_due: lambda: import_retention.due().exists(),
    ageing.ask: lambda: ageing.due().exists(),
    run_retention.tidy: run_retention.anything_due,
    session_retention.remove_expired: session_retention.anything_due,
    upkeep.keep_up: upkeep.anything_due,
    letters.send_due: letters.anything_due,
    undecided.erase_due: lambda: bool(undecided.due()),
    reminders.remind: lambda: reminders.anything_due(delay=timedelta(minutes=15)),
    thread_removal.remove_expired: lambda: thread_removal.due().exists(),
    audit_retention.drop_old_events: audit_retention.is_due,  # once a day: its cutoff is a midnight
    verification.verify: lambda: verification.is_due(every=timedelta(days=1)),
    sending.send_due: lambda: sending.prepare(current_tenant_id()),
    index.fill: index.is_due,
    census.take: lambda: census.is_due(every=timedelta(minutes=10)),
    counting.count_again: counting.is_due,
    key_notices.send_notices: lambda: key_notices.due().exists(),
    relating.relate_rest: lambda: relating.uncompared().exists(),
    escalation.escalate: escalation.is_due,
    notices.send_notices: lambda: notices.due().exists(),  # at most once in `notices.PAUSE`
    digests.send_emails: digests.is_email_due,
    digests.send_post: digests.is_post_due,
}


def tidy() -> None:
    _tidy(Tenant.objects.values_list("id", flat=True))


def tidy_next() -> None:
    _tidy(rounds.next_tenant_ids())


def _tidy(tenant_ids: Iterable[UUID]) -> None:
    AccountLink.objects.filter(expires_at__lte=timezone.now()).delete()
    idempotency.forget_old_submissions()
    for tenant_id in tenant_ids:
        try:
            _make_round(tenant_id)
        except Exception:
            logger.exception("The sweep failed in tenant %s", tenant_id)


def _make_round(tenant_id: UUID) -> None:
    # In a transaction of its own, since the sealer changes the same row.
    with in_tenant(tenant_id):
        rounds.note_made()
    with in_tenant(tenant_id):
        has_work = not holds.are_current() or tidy_tenant(SystemActor(tenant_id=tenant_id))
    rounds.note_stirring([tenant_id] if has_work else [])


def tidy_tenant(actor: SystemActor) -> bool:
    """Return whether any job is due."""
    due = [kind for kind, is_due in JOBS.items() if is_due()]
    for kind in due:
        jobs.enqueue(actor, kind)

    # The rest is quick, so it needs no job and is done on every pass.
    running.resume_released(actor)
    members.end_leftover_operator_memberships(actor)

    now = timezone.now()
    extractions = Extraction.objects.exclude(subject_id__in=holds.spared_subject_ids())
    extractions.filter(created_at__lte=now - requests.RETENTION).delete()
    settling.drop_spent_copies()
    feedback.remove_orphans()
    discussion.remove_orphans()
    session_retention.remove_leftovers()
    PortalLink.objects.filter(expires_at__lte=now).delete()
    AddressCheck.objects.filter(expires_at__lte=now).delete()
    authorisations.end_expired(actor)
    granting.forget_old()
    Invitation.objects.filter(expires_at__lte=now).delete()
    IdempotencyRecord.objects.filter(created_at__lte=now - idempotency.LIFETIME).delete()
    Job.objects.filter(status=Job.Status.COMPLETED, created_at__lte=now - JOB_RETENTION).delete()
    return bool(due)


def start_sealing() -> None:
    """Seal from a thread of the scheduler, where no busy worker or lost broker delays it."""
    # Sealing survives being cut off at any point, so the thread need not be waited for.
    threading.Thread(target=_keep_sealing, name="sealer", daemon=True).start()


def _keep_sealing() -> None:
    """Beside those with new events it takes one other tenant in turn, to notice a crash or a restore."""
    to_do: set[UUID] | None = None
    in_turn: list[UUID] = []
    while True:
        try:
            close_old_connections()
            in_turn = in_turn or list(Tenant.objects.values_list("id", flat=True))
            to_do = set(in_turn) if to_do is None else to_do
            to_do = sealing.seal_each({*to_do, *queue.waiting_tenant_ids(), *in_turn[-1:]})
            del in_turn[-1:]
            heartbeats.note(heartbeats.Part.SEALER)
        except Exception as error:
            logger.warning("Sealing found the database unavailable (%s)", type(error).__name__)
        time.sleep(SEAL_EVERY.total_seconds())
