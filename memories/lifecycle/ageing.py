"""Asks "still true?" before something important expires. Being recalled never prolongs a memory by itself."""

from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest
from django.db.models.lookups import LessThan
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from governance import jobs, policy
from governance.actors import SystemActor
from governance.events import record
from governance.models import Job, Owner
from governance.people import owners
from governance.policy.purposes import all_purposes
from governance.vocabulary import Scope
from memories.access import uses
from memories.access.loaders import live
from memories.models import Memory
from memories.versions import lifetimes, proposals, transitions
from memories.vocabulary import Awaits, Status

NOTICE = timedelta(days=14)
STALE_AFTER = timedelta(days=180)
RENEWAL = "renewal"
_IN_USE = timedelta(days=60)
_BATCH = 100


def due() -> QuerySet[Memory]:
    """Return the memories to ask about: standing or lately used ones that expire soon.

    One whose writer gave it an expiry is meant to end, and is left out.
    """
    now = timezone.now()
    used = Exists(uses.in_this_tenant().filter(memory_id=OuterRef("id"), timestamp__gt=now - _IN_USE))
    return live().filter(
        Q(head__standing=True) | used,
        Q(scope=Scope.USER) | Q(head__needed_agreement=False),
        status=Status.ACTIVE,
        restrictions=[],
        pending=None,
        asked_at=None,
        expires_at__range=(now, now + NOTICE),
        head__expiry_requested=False,
        head__kept_from__lt=F("expires_at") - 2 * NOTICE,
    )


def stale(through: str = "") -> Q:
    """Match the versions that no one has said or confirmed for a long time."""
    moments = (f"{through}{name}" for name in ("observed_at", "reaffirmed_at", "confirmed_at"))
    return Q(LessThan(Greatest(*moments), timezone.now() - STALE_AFTER))


def asked_of(subject_id: UUID) -> QuerySet[Memory]:
    return (
        live()
        .filter(
            owner_id=subject_id, asked_at__isnull=False, status=Status.ACTIVE, expires_at__gt=timezone.now()
        )
        .order_by("expires_at")
    )


@jobs.job_kind("memories.ask", _("Ask whether memories are still true"))
def ask(actor: SystemActor, job: Job) -> jobs.Progress:
    owner_id = due().values_list("owner_id", flat=True).order_by("expires_at").first()
    if owner_id is None:
        return jobs.Progress("asking")
    owner = owners.lock(owner_id)
    memories = list(due().filter(owner=owner)[:_BATCH])
    for memory in memories:
        memory.asked_at = timezone.now()
        if memory.is_shared:
            _propose_renewal(actor, owner, memory)
        memory.save(update_fields=["asked_at"])
        record(actor, Action.MEMORY_QUESTIONED, memory, subject_id=memory.subject_id, **memory.event_details)
    return jobs.Progress("asking", len(memories), due().count())


def _propose_renewal(actor: SystemActor, owner: Owner, memory: Memory) -> None:
    """The team answers in the review queue. Unanswered, the question lapses with the memory."""
    purpose = all_purposes().get(memory.purpose) or next(iter(all_purposes().values()))
    renewal = transitions.copy_of(memory.shown, actor)
    renewal.kept_from = timezone.now()
    renewal.kept_until = renewal.kept_from + lifetimes.life(
        policy.active().rules, purpose, renewal.kind, unverified=False
    )
    renewal.awaits, renewal.held_for, renewal.worked_for_id = (
        [Awaits.REVIEW],
        [*renewal.held_for, RENEWAL],
        None,
    )
    transitions.append(memory, renewal)
    transitions.save(owner, memory)
    proposals.request_review(actor, owner, memory, renewal)
