"""Accepting a request, which sets going whatever its type calls for."""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import jobs
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.errors import Conflict, Invalid
from governance.models import Subject
from governance.models.base import found
from governance.people import owners, subjects
from governance.permissions import Permission
from governance.policy.purposes import all_purposes
from memories.review import consent
from workflows.compliance.erasure import starting
from workflows.compliance.privacy import answers, searching
from workflows.compliance.privacy.gathering import gather
from workflows.compliance.requests import identity, intake, lifecycle, matching, restriction, settings
from workflows.compliance.requests.access import FILE, locked_request, subject_of
from workflows.compliance.requests.lifecycle import Kind, Status
from workflows.compliance.stores import asking
from workflows.models.privacy import PrivacyRequest
from workflows.people import aliases, merging

Type = PrivacyRequest.Type


@action(*FILE)
def file(actor: Actor, filing: intake.Filing) -> PrivacyRequest:
    """Enter a request. An agent that may erase people needs no approval, unless the settings say so."""
    request = intake.receive(actor, filing)
    go_on(actor, request)
    return request


def go_on(actor: Actor, request: PrivacyRequest) -> None:
    """Find out whom an unstarted request is about, and then start it if it needs no approval."""
    if not matching.identify(actor, request):
        return
    lifecycle.matched(actor, request)
    if needs_no_approval(request):
        carry_out(actor, request)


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
    identity.require_no_doubt(request)
    if request.awaits_proof:
        message = _("Proof of identity has been asked for. Record the check before you approve.")
        raise Conflict(message, code="awaits_proof")
    if matching.identify(actor, request) and _has_enough_approvers(actor, request):
        carry_out(actor, request, names)
    return request


def carry_out(actor: Actor, request: PrivacyRequest, names: Sequence[str] = ()) -> None:
    subject = subject_of(request)
    if request.is_erasure:
        lifecycle.start(actor, request)
        starting.begin(actor, request)
    elif request.type == Type.ACCESS:
        # Even for a stranger: other people's memories may name them, and another store may know them.
        searching.start(request, subject, names)
        lifecycle.start(actor, request)
        asking.send(actor, request)
        jobs.enqueue(actor, gather, request.id)
    elif request.type in {Type.OBJECTION, Type.RESTRICTION} and (subject or request.stranger):
        _stop_using(actor, request, subject or _expected(actor, request))
    elif subject is None:
        answers.nothing_held(actor, request)
    else:
        lifecycle.start(actor, request)
        if request.type == Type.PORTABILITY:
            jobs.enqueue(actor, gather, request.id)


def objected_to(request: PrivacyRequest) -> list[str]:
    return request.purposes or list(all_purposes())


def _has_enough_approvers(actor: Actor, request: PrivacyRequest) -> bool:
    if not isinstance(actor, StaffActor):
        return True
    needed = _approvers_needed(request)
    approvers = list(dict.fromkeys([*request.approver_ids, actor.id]))
    if len(approvers) < needed and actor.id in request.approver_ids:
        raise Conflict(_("You have approved this. It waits for a second officer."), code="second_officer")
    request.approver_ids = approvers
    request.save()
    if len(approvers) < needed:
        lifecycle.note(actor, request, Kind.ENDORSED)
    return len(approvers) >= needed


def _approvers_needed(request: PrivacyRequest) -> int:
    return 2 if request.is_erasure and settings.current().second_officer else 1


def needs_no_approval(request: PrivacyRequest) -> bool:
    if request.runs_at:
        return request.runs_at <= timezone.now()
    if request.channel != PrivacyRequest.Channel.API or request.awaits_proof or identity.in_doubt(request):
        return False
    if request.is_erasure:
        return not settings.current().erasure_waits_for_staff
    return identity.was_verified_by_its_filer(request)


def _expected(actor: Actor, request: PrivacyRequest) -> Subject:
    """Make a person of someone whom we have not met, so that their no is there when we do."""
    external_id = found(request.stranger)
    subject = subjects.ensure_subject(actor, external_id)
    request.nothing_held = True
    matching.attach(request, subject)
    aliases.add_spellings(actor, subject, external_id)
    return subject


def _stop_using(actor: Actor, request: PrivacyRequest, subject: Subject) -> None:
    request.nothing_held = merging.is_expected(subject)
    if request.type == Type.OBJECTION:
        for slug in objected_to(request):
            consent.choose_locked(actor, owners.lock(subject.id), all_purposes()[slug], False, ())
    lifecycle.complete(actor, request)
    if request.type == Type.RESTRICTION:
        restriction.set_in_force(actor, request, True)
