"""Putting a person's memories right on their behalf, under their request."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import ActorType
from governance.actions import action
from governance.actors import Actor
from governance.errors import Conflict
from governance.grants import reveals
from governance.models.base import found
from governance.permissions import Permission
from governance.vocabulary import Source
from memories.access.loaders import reachable
from memories.lifecycle import deletion
from memories.models import Memory, Version
from memories.vocabulary import Outcome, State
from memories.writing import writes
from memories.writing.outcomes import Admission
from workflows.compliance.requests import identity, lifecycle
from workflows.compliance.requests.access import locked_request
from workflows.compliance.requests.lifecycle import Kind, Status
from workflows.models.privacy import PrivacyRequest

_STEPS = {
    Outcome.STORED: Kind.CORRECTED,
    Outcome.PENDING_CONSENT: Kind.CORRECTION_WAITS,
    Outcome.PENDING_REVIEW: Kind.CORRECTION_WAITS,
}


@dataclass(frozen=True, kw_only=True)
class _Deputy(Actor):
    """An officer writing for the person: the trail names them, and the words carry the person's weight."""

    type = ActorType.STAFF


def is_correcting(request: PrivacyRequest) -> bool:
    return request.type == PrivacyRequest.Type.CORRECTION and request.status == Status.RUNNING


def waiting(request: PrivacyRequest) -> int:
    """Count the corrections that do not stand yet, because the person has to consent or agree to them."""
    entered = Version.objects.filter(owner_id__in=[request.subject_id], source=Source.REQUEST)
    return entered.filter(
        state=State.PENDING, created_at__gte=request.created_at, memory__head__isnull=False
    ).count()


def correctable(actor: Actor, request: PrivacyRequest) -> QuerySet[Memory]:
    """Return the person's memories that the actor's grant covers. This is recorded as a look."""
    sighted = reveals.reveal(actor, found(request.subject_id), reveals.Shown.MEMORIES, request)
    return reachable(sighted).filter(owner_id__in=[request.subject_id], expires_at__gt=timezone.now())


def access_correctable(actor: Actor, request: PrivacyRequest, memory_id: UUID) -> Memory:
    return found(correctable(actor, request).filter(id=memory_id).first())


@action(Permission.REQUESTS_WRITE)
def correct(actor: Actor, request_id: UUID, memory_id: UUID, text: str) -> Admission:
    request, deputy = _for_the_person(actor, request_id, memory_id)
    admission = writes.correct(deputy, memory_id, {"text": text, "source": Source.REQUEST})
    if kind := _STEPS.get(admission.outcome):
        lifecycle.note(actor, request, kind, memory_id=memory_id)
    return Admission(admission.outcome, admission.reasons, admission.memory_id)


@action(Permission.REQUESTS_WRITE)
def remove(actor: Actor, request_id: UUID, memory_id: UUID) -> None:
    """For a memory that is simply untrue."""
    request, deputy = _for_the_person(actor, request_id, memory_id)
    deletion.delete_memory(deputy, memory_id)
    lifecycle.note(actor, request, Kind.REMOVED, memory_id=memory_id)


def _for_the_person(actor: Actor, request_id: UUID, memory_id: UUID) -> tuple[PrivacyRequest, Actor]:
    request = locked_request(actor, request_id)
    if not is_correcting(request):
        message = _("Memories can be changed only under a correction that is approved and still open.")
        raise Conflict(message, code="not_correcting")
    identity.require_no_doubt(request)
    access_correctable(actor, request, memory_id)
    return request, _Deputy(
        tenant_id=actor.tenant_id,
        id=actor.id,
        permissions=frozenset({Permission.MEMORIES_WRITE, Permission.MEMORIES_DELETE}),
        subject_id=request.subject_id,
        key_id=actor.key_id,
        correlation_id=actor.correlation_id,
    )
