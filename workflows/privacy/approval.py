"""Accepting a request, which sets going whatever its type calls for."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import F
from django.utils.translation import gettext as _

from governance import jobs, owners
from governance.acting import action
from governance.actors import Actor, AgentActor, StaffActor
from governance.errors import Conflict, Invalid
from governance.models import Subject
from governance.permissions import Permission
from governance.purposes import all_purposes
from memories import consent
from workflows.connections import errands
from workflows.erasure import starting
from workflows.models.privacy import PrivacyRequest
from workflows.privacy import answers, handling, intake, lifecycle, restriction, searching, settings
from workflows.privacy.access import FILE, locked_request, subject_of
from workflows.privacy.gathering import gather
from workflows.privacy.lifecycle import Kind, Status

Type = PrivacyRequest.Type


@action(*FILE)
def file(actor: Actor, filing: intake.Filing) -> PrivacyRequest:
    """Enter a request. An agent that may erase people needs no approval, unless the settings say so."""
    request = intake.receive(actor, filing)
    if (
        request.is_erasure
        and isinstance(actor, AgentActor)
        and not settings.current().erasure_waits_for_staff
    ):
        carry_out(actor, request)
    return request


@action(Permission.REQUESTS_WRITE)
def approve(actor: Actor, request_id: UUID, names: Sequence[str] = ()) -> PrivacyRequest:
    """Approving again changes nothing. `names` are further ones to look for, in an access request."""
    request = locked_request(actor, request_id)
    if request.status in {Status.REFUSED, Status.CANCELLED}:
        raise lifecycle.too_late(request)
    if names and request.type != Type.ACCESS:
        raise Invalid("names", _("Only an access request searches for names."))
    if request.status != Status.RECEIVED:
        return request
    if handling.identity_in_doubt(request):
        message = _("The last identity check failed. Record one that passed, or refuse the request.")
        raise Conflict(message, code="identity_in_doubt")
    if _has_enough_approvers(actor, request):
        carry_out(actor, request, names)
    return request


def carry_out(actor: Actor, request: PrivacyRequest, names: Sequence[str] = ()) -> None:
    subject = subject_of(request) or _arrived_since(request)
    if request.is_erasure:
        lifecycle.start(actor, request)
        starting.begin(actor, request)
    elif request.type == Type.ACCESS:
        # Even for a stranger: another store may know them.
        if subject:
            searching.start(request, subject, names)
        lifecycle.start(actor, request)
        errands.send(actor, request)
        jobs.enqueue(actor, gather, request.id)
    elif subject is None:
        answers.nothing_held(actor, request)
    elif request.type == Type.PORTABILITY:
        lifecycle.start(actor, request)
        jobs.enqueue(actor, gather, request.id)
    elif request.type == Type.CORRECTION:
        lifecycle.start(actor, request)
    elif request.type == Type.OBJECTION:
        _end_purposes(actor, request, subject)
        lifecycle.complete(actor, request)
    else:
        lifecycle.complete(actor, request)
        restriction.set_in_force(actor, request, True)


def objected_to(request: PrivacyRequest) -> list[str]:
    return request.purposes or list(all_purposes())


def _has_enough_approvers(actor: Actor, request: PrivacyRequest) -> bool:
    if not isinstance(actor, StaffActor):
        return True
    needed = 2 if request.is_erasure and settings.current().second_officer else 1
    approvers = list(dict.fromkeys([*request.approver_ids, actor.id]))
    if len(approvers) < needed and actor.id in request.approver_ids:
        raise Conflict(_("You have approved this. It waits for a second officer."), code="second_officer")
    request.approver_ids = approvers
    request.save()
    if len(approvers) < needed:
        lifecycle.note(actor, request, Kind.ENDORSED)
    return len(approvers) >= needed


def _arrived_since(request: PrivacyRequest) -> Subject | None:
    """Someone unknown at receipt may be remembered by now. Someone erased since does not come back."""
    if request.subject_id:
        return None
    known = Subject.objects.filter(lookup=request.lookup).order_by(F("erased_at").desc(nulls_first=True))
    # What a hold keeps of an erased person is still theirs to see.
    subject = (known if request.type in {Type.ACCESS, Type.ERASURE} else known.filter(erased_at=None)).first()
    if subject:
        owners.lock(subject.id)
        request.subject_id, request.stranger = subject.id, None
        request.save()
    return subject


def _end_purposes(actor: Actor, request: PrivacyRequest, subject: Subject) -> None:
    for slug in objected_to(request):
        consent.choose_locked(actor, owners.lock(subject.id), all_purposes()[slug], False, ())
