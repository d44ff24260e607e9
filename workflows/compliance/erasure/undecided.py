"""Approved shared memories that came from the person, and on which no one had decided when the erasure began.

Others rely on them, so they are not erased unseen. No agent gets them while they wait for an officer, and
they are erased if the time runs out. The rest of the erasure does not wait.
"""

from collections.abc import Collection
from datetime import datetime, time, timedelta
from typing import Any
from uuid import UUID, uuid5
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from governance import jobs, journal
from governance.actors import Actor, StaffActor, SystemActor
from governance.events import record
from governance.models import Job, Tenant
from governance.tenancy import INSTALLATION_ID, in_tenant
from governance.vault.models import JournalEntry
from memories.lifecycle import deletion
from memories.models import Memory
from memories.versions import transitions
from memories.vocabulary import Restriction
from workflows.compliance.erasure import preview, running, shared
from workflows.compliance.requests import settings
from workflows.dashboard import notices
from workflows.models.erasure import Erasure, Ruling, Viewing
from workflows.models.privacy import PrivacyRequest

WAIT = timedelta(days=7)
_LISTED = 10
_DECIDED = "erasure.decided"


def waiting() -> QuerySet[Erasure]:
    return Erasure.objects.exclude(undecided_ids=[]).select_related("request").order_by("decide_by")


def last_moment(request: PrivacyRequest, begun_at: datetime) -> datetime:
    """The day on which the request is due is left for finishing it."""
    due_day = datetime.combine(request.due_on, time.min, ZoneInfo(settings.current().time_zone))
    return min(begun_at + WAIT, due_day)


def decide_by(erasure: Erasure) -> datetime:
    """A corrected deadline can bring the moment forward. Nothing puts off what the person was told."""
    moment = last_moment(erasure.request, erasure.created_at)
    return min(moment, erasure.decide_by or moment)


def most_urgent() -> list[tuple[Erasure, datetime]]:
    return [(erasure, decide_by(erasure)) for erasure in waiting()[:_LISTED]]


def at_start(actor: Actor, request: PrivacyRequest, at: datetime) -> list[UUID]:
    """An officer who approves after a preview has decided on the wordings that it showed."""
    if request.subject_id is None or last_moment(request, at) <= timezone.now():
        return []
    approvers = request.approver_ids if isinstance(actor, StaffActor) else []
    viewings = Viewing.objects.filter(request=request, staff_id__in=approvers)
    seen = {version_id for each in viewings for version_id in each.version_ids}
    return [
        each.memory.id
        for each in preview.contributions(request.subject_id, preview.rulings_of(request))
        if each.ruling is None and each.memory.head_id not in seen
    ]


def set_aside(actor: Actor, erasure: Erasure, memory_ids: Collection[UUID]) -> None:
    memories = sorted(
        shared.among(memory_ids), key=lambda each: (each.tenant_id == INSTALLATION_ID, each.owner_id)
    )
    if not memories:
        return
    for memory in memories:
        _restrict(memory, applies=True)
        record(actor, Action.ERASURE_UNDECIDED, memory, request_id=erasure.id, **memory.event_details)
    erasure.undecided_ids = [each.id for each in memories]
    erasure.decide_by = last_moment(erasure.request, erasure.created_at)
    erasure.save()
    notices.ask_for_decisions(actor, erasure)


def carry_out(actor: Actor, erasure: Erasure, ruling: Ruling) -> None:
    """The caller has locked the erasure. The ruling also answers the same person's other erasures."""
    twins = waiting().filter(subject_id=erasure.subject_id, undecided_ids__contains=[ruling.memory_id])
    for each in twins.select_for_update(of=["self"]):
        facts = {
            "erasure_id": str(each.id),
            "memory_id": str(ruling.memory_id),
            "choice": ruling.choice,
            "ground": ruling.ground,
            "replacement_id": ruling.replacement_id and str(ruling.replacement_id),
        }
        journal.write(_DECIDED, [_target(each, ruling.memory_id)], **facts)
        _settle(actor, each, facts)


def due() -> list[tuple[Erasure, UUID]]:
    """Return the memories whose time is up, or that have been deleted or have expired meanwhile."""
    found = []
    for erasure in waiting():
        in_time = timezone.now() < decide_by(erasure)
        open_ids = {each.id for each in shared.among(erasure.undecided_ids)} if in_time else set()
        found += [(erasure, each) for each in erasure.undecided_ids if each not in open_ids]
    # After a restore, the journal may have a decision to keep one, which the replay is about to repeat.
    entries = JournalEntry.objects.filter(kind=_DECIDED, target_id__in=[_target(*each) for each in found])
    decided = set(entries.values_list("target_id", flat=True))
    return [each for each in found if _target(*each) not in decided]


@jobs.job_kind("erasure.erase_undecided", _("Erase shared memories that no one decided on"), is_urgent=True)
def erase_due(actor: SystemActor, job: Job) -> jobs.Progress:
    """Erase what no officer has decided on in time. A batch takes one erasure, since each takes locks."""
    first = next(iter(due()), None)
    erasure = running.lock(first[0].id) if first else None
    if erasure is None:
        return jobs.Progress("erasing")
    memory_ids = [memory_id for each, memory_id in due() if each == erasure]
    for memory_id in memory_ids:
        carry_out(actor, erasure, Ruling(memory_id=memory_id, choice=Ruling.Choice.ERASE))
        record(
            actor,
            Action.ERASURE_RULED,
            erasure.request,
            subject_id=erasure.subject_id,
            memory_id=memory_id,
            choice=Ruling.Choice.ERASE,
        )
    return jobs.Progress("erasing", len(memory_ids), len(due()))


def _settle(actor: Actor, erasure: Erasure, facts: dict[str, Any]) -> None:
    memory_id = UUID(facts["memory_id"])
    decision = {name: facts[name] for name in ("choice", "ground", "replacement_id")}
    Ruling.objects.update_or_create(request_id=erasure.id, memory_id=memory_id, defaults=decision)
    erasure.undecided_ids.remove(memory_id)
    is_kept = facts["choice"] == Ruling.Choice.KEEP
    if not is_kept:
        erasure.erased_ids = sorted({*erasure.erased_ids, memory_id})
        erasure.trimmed_ids = [each for each in erasure.trimmed_ids if each != memory_id]
    running.resume(actor, erasure)
    for memory in shared.among([memory_id]):
        if is_kept:
            _restrict(memory, applies=False)
        else:
            _delete(SystemActor(tenant_id=erasure.tenant_id, correlation_id=actor.correlation_id), memory)


def _restrict(seen: Memory, *, applies: bool) -> None:
    with in_tenant(seen.tenant_id):
        if target := transitions.lock_if_live(seen.id):
            owner, memory = target
            others = [name for name in memory.restrictions if name != Restriction.UNDECIDED]
            stays = applies or _is_awaited(memory)
            memory.restrictions = [*others, Restriction.UNDECIDED] if stays else others
            transitions.save(owner, memory)


def _is_awaited(memory: Memory) -> bool:
    """A memory can have come from two people, and a global one from people of two tenants."""
    is_global = memory.tenant_id == INSTALLATION_ID
    for tenant_id in Tenant.objects.values_list("id", flat=True) if is_global else [memory.tenant_id]:
        with in_tenant(tenant_id):
            if waiting().filter(undecided_ids__contains=[memory.id]).exists():
                return True
    return False


def _delete(actor: SystemActor, seen: Memory) -> None:
    with in_tenant(seen.tenant_id):
        if target := transitions.lock_if_live(seen.id):
            deletion.delete_locked(actor, target[0], [target[1]])


def _target(erasure: Erasure, memory_id: UUID) -> UUID:
    return uuid5(erasure.id, str(memory_id))


@journal.replays(_DECIDED)
def _decide_again(entry: JournalEntry) -> None:
    erasure = running.lock(entry.facts["erasure_id"])
    if erasure and UUID(entry.facts["memory_id"]) in erasure.undecided_ids:
        _settle(SystemActor(tenant_id=entry.tenant_id), erasure, entry.facts)
