"""The statuses that a request moves through. Nothing else sets one. Callers hold `access.locked`."""

import json

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.log import Detail
from audit.vocabulary import Action
from governance.actors import Actor
from governance.errors import Conflict
from governance.events import record
from governance.fields import EncryptedField
from governance.tenancy import current_tenant_id
from governance.vault import keys
from workflows.models.privacy import PrivacyRequest, RequestStep, Statement
from workflows.privacy.access import locked, subject_of
from workflows.privacy.wording import clean

Status = PrivacyRequest.Status
Kind = RequestStep.Kind

_ABANDONED = {Status.REFUSED, Status.CANCELLED}
_NEXT: dict[str, set[Status]] = {
    Status.RECEIVED: {Status.RUNNING, Status.COMPLETED, *_ABANDONED},
    Status.RUNNING: {Status.WAITING, Status.COMPLETED, *_ABANDONED},
    Status.WAITING: {Status.RUNNING, Status.COMPLETED, *_ABANDONED},
}
_MARKS = {
    Status.RUNNING: (Kind.STARTED, Action.REQUEST_STARTED),
    Status.WAITING: (Kind.WAITING, Action.REQUEST_WAITING),
    Status.COMPLETED: (Kind.COMPLETED, Action.REQUEST_COMPLETED),
    Status.REFUSED: (Kind.REFUSED, Action.REQUEST_REFUSED),
    Status.CANCELLED: (Kind.CANCELLED, Action.REQUEST_CANCELLED),
}
_SEAL = b"privacy request"


def can_move(request: PrivacyRequest, status: Status) -> bool:
    if request.is_erasure and request.status != Status.RECEIVED and status in _ABANDONED:
        return False  # part of it may be gone already
    return status in _NEXT.get(request.status, ())


def move(actor: Actor, request: PrivacyRequest, status: Status, words: str = "") -> None:
    """Moving to the present status does nothing, so a job or a replay can repeat itself."""
    if request.status == status:
        return
    if not can_move(request, status):
        raise too_late(request)
    request.status, request.runs_at = status, None
    if not request.is_open:
        request.closed_at = timezone.now()
        request.remind_at = request.clarification_asked_on = None
        _forget_stranger(request)
    request.save()
    kind, event = _MARKS[status]
    note(
        actor, request, kind, words, event=event, ground=request.ground or None, nothing=request.nothing_held
    )


def start(actor: Actor, request: PrivacyRequest) -> None:
    move(actor, request, Status.RUNNING)


def wait(actor: Actor, request: PrivacyRequest) -> None:
    move(actor, request, Status.WAITING)


def complete(actor: Actor, request: PrivacyRequest, answer: str = "") -> None:
    move(actor, request, Status.COMPLETED, answer)
    if request.is_erasure:
        not_a_successor = Q(subject_id=request.subject_id) | Q(subject_id=None)
        for each in PrivacyRequest.objects.filter(not_a_successor, lookup=request.lookup):
            _forget_stranger(each)


def _forget_stranger(request: PrivacyRequest) -> None:
    """Drop the id and the words that were kept as a record, for want of a person's key to keep them under."""
    request.stranger = None
    request.save(update_fields=["stranger"])
    for step in request.steps.filter(kind__in=RequestStep.THEIRS):
        step.words = ""
        step.save(update_fields=["words"])


def too_late(request: PrivacyRequest) -> Conflict:
    message = _("This can no longer be done: the request is %s.") % Status(request.status).label.lower()
    return Conflict(message, code="request_started" if request.is_open else "request_closed")


def note(
    actor: Actor,
    request: PrivacyRequest,
    kind: RequestStep.Kind,
    words: str = "",
    *,
    event: Action = Action.REQUEST_UPDATED,
    **details: Detail,
) -> None:
    """Add to the request's history, which has the words, and to the audit trail, which has not."""
    words = clean("note", words)
    speaker = subject_of(request) if words and kind in RequestStep.THEIRS else None
    is_statement = speaker is not None and speaker.erased_at is None
    step = RequestStep.objects.create(
        request=request,
        kind=kind,
        actor_type=actor.type,
        actor_id=actor.id,
        words="" if is_statement else words,
    )
    if speaker and is_statement:
        Statement.objects.create(subject=speaker, step=step, words=words)
    record(actor, event, request, subject_id=request.subject_id, type=request.type, step=kind, **details)


def sealed(request: PrivacyRequest) -> str:
    """Return what a journal entry needs to put the request back: its ids and dates, and none of its words."""
    fields = [
        field for field in PrivacyRequest._meta.concrete_fields if not isinstance(field, EncryptedField)
    ]
    columns = {field.attname: getattr(request, field.attname) for field in fields}
    plain = json.dumps(columns | {"lookup": bytes(request.lookup).hex()}, cls=DjangoJSONEncoder)
    return keys.cipher(keys.TenantKey.RECORDS.id(request.tenant_id)).encrypt(plain.encode(), _SEAL).hex()


def unsealed(seal: str) -> PrivacyRequest:
    """Return the request as it stood when it was sealed, unsaved."""
    cipher = keys.cipher(keys.TenantKey.RECORDS.id(current_tenant_id()))
    stored = json.loads(cipher.decrypt(bytes.fromhex(seal), _SEAL))
    stored["lookup"] = bytes.fromhex(stored["lookup"])
    fields = [field for field in PrivacyRequest._meta.concrete_fields if field.attname in stored]
    return PrivacyRequest(**{field.attname: field.to_python(stored[field.attname]) for field in fields})


def reinstate(seal: str) -> PrivacyRequest:
    """Return the request, locked, having put it back if the database lacks it."""
    request = unsealed(seal)
    PrivacyRequest.objects.bulk_create([request], ignore_conflicts=True)
    return locked(request.id)
