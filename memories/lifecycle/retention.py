"""Clears away what has outlived its retention.

Nothing here is needed to stop a recall: every reader compares the expiry with the clock. This job ends the
memories, then removes their text, old versions of living memories, and old traces. A hold or a
restriction puts off the removal, and not the end.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from governance import jobs, policy, reviews
from governance.actors import Actor, SystemActor
from governance.events import NewEvent, record, record_all
from governance.models import Job, Owner
from governance.people import holds, owners
from memories.access.loaders import live
from memories.lifecycle import purging
from memories.lifecycle.purging import BATCH
from memories.models import Memory, Trace, Version
from memories.versions import held, transitions
from memories.vocabulary import Status


def anything_due() -> bool:
    return any(due.exists() for due in (due_memories(), unpurged(), due_versions(), due_traces()))


@jobs.job_kind("memories.expire", _("Remove expired memories and traces"))
def expire_due(actor: SystemActor, job: Job) -> jobs.Progress:
    if due_memories().exists():
        progress = _end_memories(actor)
    elif unpurged().exists():
        progress = purging.purge_batch(actor, unpurged())
    elif due_versions().exists():
        progress = _drop_versions(actor)
    else:
        progress = _drop_traces(actor)
    remaining = sum(due.count() for due in (due_memories(), unpurged(), due_versions(), due_traces()))
    return replace(progress, remaining=remaining)


def expire(actor: Actor, owner: Owner, memories: Sequence[Memory]) -> None:
    """End expired memories of a locked owner. An edit that waits, with time left, lives on as a proposal."""
    system = SystemActor(tenant_id=owner.tenant_id, correlation_id=actor.correlation_id)
    ended = []
    for memory in memories:
        if memory.pending and memory.pending.expires_at > timezone.now():
            transitions.fall_back_on_pending(owner, memory, memory.pending)
        else:
            ended.append(memory.id)
    transitions.end(owner, ended, status=Status.EXPIRED)
    record_all(
        system,
        (
            NewEvent(Action.MEMORY_EXPIRED, each, each.subject_id, details=each.event_details)
            for each in memories
        ),
    )


def _end_memories(actor: SystemActor) -> jobs.Progress:
    owner = owners.lock(due_memories().values_list("owner_id", flat=True)[0])
    memories = list(due_memories().filter(owner=owner)[:BATCH])
    expire(actor, owner, memories)
    return jobs.Progress("expiring")


def _drop_versions(actor: SystemActor) -> jobs.Progress:
    owner = owners.lock(due_versions().values_list("owner_id", flat=True)[0])
    old = list(due_versions().filter(owner=owner).select_related("memory")[:BATCH])
    for version in old:
        memory = version.memory
        if memory.pending_id == version.id:
            Memory.objects.filter(id=memory.id).update(pending=None)
            reviews.withdraw_reviews([memory.id])
        details = memory.event_details | {"version": version.number}
        record(actor, Action.MEMORY_PURGED, memory, subject_id=memory.subject_id, **details)
    Version.objects.filter(id__in=[version.id for version in old]).delete()
    return jobs.Progress("old versions", len(old))


def _drop_traces(actor: SystemActor) -> jobs.Progress:
    due = dict(due_traces().values_list("id", "subject_id")[:BATCH])
    owners.lock_all(each for each in due.values() if each)
    trace_ids = list(due_traces().filter(id__in=due).values_list("id", flat=True))
    if trace_ids:
        Trace.objects.filter(id__in=trace_ids).delete()
        record(actor, Action.TRACE_PURGED, count=len(trace_ids))
    return jobs.Progress("old traces", len(trace_ids))


def due_memories() -> QuerySet[Memory]:
    return live().filter(expires_at__lte=timezone.now())


def unpurged() -> QuerySet[Memory]:
    return purging.unpurged().filter(deleted_at=None).exclude(_restricted())


def overdue_memories() -> list[QuerySet[Memory]]:
    """Return the expired and the deleted memories that still have text, which nothing keeps."""
    to_end = due_memories().filter(~held.covered()).exclude(_restricted())
    return [to_end, unpurged(), purging.unpurged().exclude(deleted_at=None)]


def expired_versions() -> QuerySet[Version]:
    expired = Version.objects.filter(expires_at__lte=timezone.now(), memory__head__isnull=False)
    return expired.exclude(memory__head=F("id"))


def due_versions() -> QuerySet[Version]:
    return expired_versions().filter(~held.covered("memory")).exclude(_restricted())


def expired_traces() -> QuerySet[Trace]:
    kept_for = timedelta(days=policy.active().rules.trace_days)
    return Trace.objects.filter(created_at__lte=timezone.now() - kept_for)


def due_traces() -> QuerySet[Trace]:
    return expired_traces().exclude(subject_id__in=holds.spared_subject_ids())


def _restricted() -> Q:
    return Q(owner_id__in=holds.restricted_subject_ids())
