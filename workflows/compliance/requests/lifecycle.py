"""The statuses that a request moves through. Nothing else sets one. Callers hold `access.locked`."""

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.log import Detail
from audit.vocabulary import Action
from governance import journal
from governance.actors import Actor
from governance.errors import Conflict
from governance.events import record
from governance.journal import records
from governance.journal.columns import columns_of, row_from
from governance.languages import mid_sentence
from governance.models import Subject
from workflows.compliance.requests.access import locked, subject_of
from workflows.compliance.requests.wording import clean
from workflows.models.letters import Letter
from workflows.models.packages import Mention, MentionSearch
from workflows.models.privacy import PrivacyRequest, RequestStep, Statement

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
    if request.is_erasure and request.has_started and status in _ABANDONED:
        return False  # part of it may be gone already
    return status in _NEXT.get(request.status, ())


def move(actor: Actor, request: PrivacyRequest, status: Status, words: str = "") -> None:
    """Moving to the present status does nothing, so a job or a replay can repeat itself."""
    if request.status == status:
        return
    if not can_move(request, status):
        raise too_late(request)
    request.status, request.runs_at, request.awaits_match = status, None, False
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


def await_match(actor: Actor, request: PrivacyRequest) -> None:
    if not request.awaits_match:
        request.status, request.awaits_match = Status.WAITING, True
        request.save()
        note(actor, request, Kind.MATCHING, event=Action.REQUEST_WAITING)


def matched(actor: Actor, request: PrivacyRequest) -> None:
    if request.awaits_match:
        request.status, request.awaits_match = Status.RECEIVED, False
        request.save()
        note(actor, request, Kind.MATCHED)


def complete(actor: Actor, request: PrivacyRequest, answer: str = "") -> None:
    move(actor, request, Status.COMPLETED, answer)
    if request.is_erasure and request.subject_id:
        _overtake_others(actor, request)


def _overtake_others(actor: Actor, erasure: PrivacyRequest) -> None:
    """The erased person's other requests forget them. One that came after the erasure keeps its id."""
    theirs = Q(subject_id=erasure.subject_id) | Q(subject_id=None, created_at__lt=erasure.created_at)
    others = PrivacyRequest.objects.filter(theirs, lookup=erasure.lookup)
    others.filter(PrivacyRequest.OPEN).exclude(type=erasure.type).update(subject_id=erasure.subject_id)
    for each in others:
        _forget_stranger(each)
        if each.is_open and each.has_started and not each.is_erasure:
            each.nothing_held = True
            move(actor, each, Status.COMPLETED)


def _forget_stranger(request: PrivacyRequest) -> None:
    """Drop the id and the words that were kept as a record, for want of a person's key to keep them under."""
    request.stranger = None
    request.save(update_fields=["stranger"])
    records.keep(PrivacyRequest, [request.id])
    for unkeyed in (MentionSearch, Mention):
        unkeyed.objects.filter(request=request, subject=None).delete()
    for step in request.steps.filter(kind__in=RequestStep.THEIRS):
        step.words = ""
        step.save(update_fields=["words"])


def move_words(request: PrivacyRequest) -> None:
    """Keep what the person wrote under the key of whoever the request is now about, or else as a record."""
    speaker = _speaker(request)
    for step in request.steps.filter(kind__in=RequestStep.THEIRS):
        words = step.text
        Statement.objects.filter(step=step).delete()
        step.words = "" if speaker else words
        step.save(update_fields=["words"])
        if speaker and words:
            Statement.objects.create(subject=speaker, step=step, words=words)


def _speaker(request: PrivacyRequest) -> Subject | None:
    subject = subject_of(request)
    return subject if subject and subject.erased_at is None else None


def too_late(request: PrivacyRequest) -> Conflict:
    message = _("This can no longer be done: the request is %s.") % mid_sentence(Status(request.status).label)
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
    speaker = _speaker(request) if words and kind in RequestStep.THEIRS else None
    step = RequestStep.objects.create(
        request=request, kind=kind, actor_type=actor.type, actor_id=actor.id, words="" if speaker else words
    )
    if speaker:
        Statement.objects.create(subject=speaker, step=step, words=words)
    if request.contact and kind in RequestStep.TOLD:
        Letter.objects.create(request=request)
    record(actor, event, request, subject_id=request.subject_id, type=request.type, step=kind, **details)


def sealed(request: PrivacyRequest) -> str:
    """Return what a journal entry needs to put the request back: its ids and dates, and none of its words."""
    return journal.seal(columns_of(request, encrypted=False), _SEAL)


def unsealed(seal: str) -> PrivacyRequest:
    """Return the request as it stood when it was sealed, unsaved."""
    return row_from(PrivacyRequest, journal.unseal(seal, _SEAL))


def reinstate(seal: str) -> PrivacyRequest:
    """Return the request, locked, having put it back if the database lacks it."""
    request = unsealed(seal)
    PrivacyRequest.objects.bulk_create([request], ignore_conflicts=True)
    return locked(request.id)
