"""Restricting a person's data to storage: for a restriction, and while their own erasure can be cancelled."""

from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor, PersonActor, SystemActor
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.journal import people
from governance.models import Subject
from governance.models.base import found
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from workflows.compliance.requests import lifecycle
from workflows.compliance.requests.access import locked_request, subject_of
from workflows.compliance.requests.lifecycle import Kind, Status
from workflows.compliance.requests.wording import clean
from workflows.models.privacy import PrivacyRequest

CHANGED = "request.restriction"
NOTICE_DAYS = 7
MAX_NOTICE_DAYS = 90


def in_force(request: PrivacyRequest) -> bool:
    subject = subject_of(request)
    return subject is not None and request.id in subject.restricted_by


def set_in_force(actor: Actor, request: PrivacyRequest, applies: bool) -> None:
    """Call this last: the journal keeps the request as it stands now."""
    if (subject := subject_of(request)) and in_force(request) != applies:
        people.keep(subject.id)
        journal.write(CHANGED, [request.id], applies=applies, request=lifecycle.sealed(request))
        _apply(actor, request, applies)


@action(Permission.REQUESTS_WRITE)
def give_notice(actor: Actor, request_id: UUID, reason: str, days: int = NOTICE_DAYS) -> PrivacyRequest:
    """Tell the person, in the portal, that the restriction ends and why. The sweep then ends it."""
    request = _in_force(actor, request_id)
    if not 1 <= days <= MAX_NOTICE_DAYS:
        raise Invalid("days", _("Give the person 1 to %d days of notice.") % MAX_NOTICE_DAYS)
    request.lifts_at = timezone.now() + timedelta(days=days)
    request.save()
    lifecycle.note(actor, request, Kind.LIFTING, clean("reason", reason, required=True), days=days)
    return request


@action(Permission.CONSENTS_WRITE)
def give_up(actor: PersonActor, request_id: UUID) -> PrivacyRequest:
    """The person needs no notice of their own decision."""
    request = _in_force(actor, request_id)
    lift(actor, request)
    return request


def lift(actor: Actor, request: PrivacyRequest) -> None:
    request.lifted_at = timezone.now()
    request.save()
    lifecycle.note(actor, request, Kind.LIFTED)
    set_in_force(actor, request, False)


def due_to_lift() -> QuerySet[PrivacyRequest]:
    return PrivacyRequest.objects.filter(lifts_at__lte=timezone.now(), lifted_at=None)


def _in_force(actor: Actor, request_id: UUID) -> PrivacyRequest:
    request = locked_request(actor, request_id)
    if request.type != PrivacyRequest.Type.RESTRICTION or not in_force(request):
        raise Conflict(_("No restriction is in force under this request."), code="not_restricted")
    return request


def _apply(actor: Actor, request: PrivacyRequest, applies: bool) -> None:
    subject = found(subject_of(request))
    others = [each for each in subject.restricted_by if each != request.id]
    Subject.objects.filter(id=subject.id).update(restricted_by=[*others, request.id] if applies else others)
    event = Action.SUBJECT_RESTRICTED if applies else Action.SUBJECT_UNRESTRICTED
    record(actor, event, request, subject_id=subject.id, restricted=applies or bool(others))


@journal.replays(CHANGED)
def _restrict_again(entry: JournalEntry) -> None:
    system, applies = SystemActor(tenant_id=entry.tenant_id), entry.facts["applies"]
    request = lifecycle.reinstate(entry.facts["request"])
    then = lifecycle.unsealed(entry.facts["request"])
    # Otherwise a restore would let an erasure run that the person had cancelled.
    if request.is_open and not then.is_open:
        request.ground = then.ground
        lifecycle.move(system, request, Status(then.status))
    request.lifted_at = then.lifted_at
    request.save()
    if subject_of(request):
        _apply(system, request, applies)
