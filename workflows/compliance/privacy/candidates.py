"""An officer's word on whom a request is about."""

from uuid import UUID

from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.errors import Conflict, Forbidden
from governance.events import NewEvent, record_all
from governance.models import Subject
from governance.people import subjects
from governance.permissions import Permission
from workflows.compliance.privacy import approval
from workflows.compliance.requests import intake, lifecycle, matching
from workflows.compliance.requests.access import locked, locked_request, subject_of
from workflows.models.privacy import Candidate, PrivacyRequest
from workflows.people import merging

Decision = Candidate.Decision


@action(Permission.REQUESTS_WRITE)
def decide(
    actor: Actor, request_id: UUID, candidate_id: UUID, decision: str, may_delete: int | None = None
) -> PrivacyRequest:
    """Picking someone when the request has its person already merges the two."""
    request = locked_request(actor, request_id)
    candidate = matching.access_candidate(request, candidate_id)
    if candidate.decision == decision:
        return request
    _require_unstarted(request)
    if candidate.decision == Decision.PICKED:
        message = _("This person has been picked. If that was a slip, correct the request’s id.")
        raise Conflict(message, code="already_picked")
    _record(actor, request, [candidate], decision)
    if decision == Decision.PICKED:
        request = _pick(actor, request, candidate.subject, may_delete)
    approval.go_on(actor, request)
    return request


@action(Permission.REQUESTS_WRITE)
def dismiss_rest(actor: Actor, request_id: UUID) -> PrivacyRequest:
    request = locked_request(actor, request_id)
    if rest := list(matching.undecided(request)):
        _require_unstarted(request)
        _record(actor, request, rest, Decision.DISMISSED)
        approval.go_on(actor, request)
    return request


def merge_of(request: PrivacyRequest, picked: Subject) -> tuple[Subject, Subject] | None:
    """Return who would be merged into whom. An id that has data under it stays the person's own."""
    present = subject_of(request)
    if present is None or present == picked:
        return None
    return (picked, present) if merging.has_data(present) else (present, picked)


def can_rename(request: PrivacyRequest) -> bool:
    return request.is_open and not request.has_started and request.channel != PrivacyRequest.Channel.PORTAL


def rename(actor: Actor, request: PrivacyRequest, external_id: str) -> None:
    """Put another id on a request that the caller has locked. What was decided under the old one lapses."""
    _require_unstarted(request)
    if not can_rename(request):
        message = _("The person made this request in their own portal, so it cannot be about anyone else.")
        raise Conflict(message, code="from_portal")
    Candidate.objects.filter(request=request).delete()
    intake.name_person(actor, request, external_id, subjects.find_subject(actor, external_id))
    request.searched, request.approver_ids, request.identity_confirmed_on = [], [], None
    request.save()
    lifecycle.move_words(request)


def _require_unstarted(request: PrivacyRequest) -> None:
    if not request.is_open or request.has_started:
        raise lifecycle.too_late(request)


def _pick(actor: Actor, request: PrivacyRequest, picked: Subject, may_delete: int | None) -> PrivacyRequest:
    if isinstance(actor, StaffActor) and picked.id in actor.own_subject_ids:
        raise Forbidden(_("This is you, so a colleague has to decide."), code="own_record")
    if pair := merge_of(request, picked):
        merging.merge(actor, *pair, may_delete=may_delete)
        request = locked(request.id)
    else:
        matching.attach(request, picked)
    # An approval was of a request about no one, or about less.
    request.approver_ids = []
    request.save()
    return request


def _record(actor: Actor, request: PrivacyRequest, candidates: list[Candidate], decision: str) -> None:
    Candidate.objects.filter(id__in=[each.id for each in candidates]).update(decision=decision)
    record_all(
        actor,
        (
            NewEvent(Action.CANDIDATE_DECIDED, request, each.subject_id, details={"decision": decision})
            for each in candidates
        ),
    )
