"""Finding out whom a request is about. Nothing is done to anyone on a guess: an officer says who is meant."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.models import Alias, Subject, cases
from governance.models.base import found
from governance.models.grants import AccessPurpose
from governance.people import match_keys, owners, subjects
from workflows.compliance.requests import lifecycle
from workflows.compliance.requests.access import subject_of
from workflows.models.privacy import Candidate, PrivacyRequest
from workflows.people import index, merging

Searched, Type = PrivacyRequest.Searched, PrivacyRequest.Type

MAX_LISTED = 100
# What a hold keeps of an erased person is still theirs to see, and to have erased.
_OUTLAST_AN_ERASURE = {Type.ACCESS, Type.ERASURE}


def identify(actor: Actor, request: PrivacyRequest) -> bool:
    """Look for the request's person as things stand now. Return False if it has to wait."""
    subject = subject_of(request) or _arrived_since(actor, request)
    asked_for = request.stranger or (subject.external_id if subject else None)
    if asked_for is None:
        return True  # they have been erased since
    if subject and (subject.erased_at or merging.has_data(subject)):
        reasons = {each: {Candidate.Reason.SAME_ADDRESS} for each in _same_address(subject)}
    elif index.is_far_behind():
        lifecycle.await_match(actor, request)
        return False
    else:
        reasons = index.search(asked_for)
        done = {
            Searched.IDS: True,
            Searched.MEMORIES: bool(match_keys.in_memories(asked_for)),
            Searched.DISMISSED: candidates_of(request).filter(decision=Candidate.Decision.DISMISSED).exists(),
        }
        request.searched = [each for each in done if done[each]]
        request.save()
    others = Subject.objects.filter(id__in=reasons)
    if request.type not in _OUTLAST_AN_ERASURE:
        others = others.filter(erased_at=None)
    if subject and reasons:
        others = others.exclude(id=subject.id).exclude(
            id__in=subjects.selves(subject.id), erased_at__isnull=False
        )
    proposed = (Candidate(request=request, subject=each, reasons=sorted(reasons[each.id])) for each in others)
    Candidate.objects.bulk_create(proposed, ignore_conflicts=True)
    if undecided(request).exists():
        lifecycle.await_match(actor, request)
        return False
    return True


def attach(request: PrivacyRequest, subject: Subject) -> None:
    """The id that the request came under still finds it, and other stores are asked under that id too."""
    owners.lock(subject.id)
    if bytes(request.lookup) != bytes(subject.lookup):
        request.given_lookup = request.given_lookup or request.lookup
    request.subject_id, request.lookup = subject.id, subject.lookup
    request.save()
    lifecycle.move_words(request)


def candidates_of(request: PrivacyRequest) -> QuerySet[Candidate]:
    return Candidate.objects.filter(request=request).select_related("subject").order_by("created_at", "id")


def access_candidate(request: PrivacyRequest, candidate_id: UUID) -> Candidate:
    return found(candidates_of(request).filter(id=candidate_id).first())


def first_candidates(request: PrivacyRequest) -> list[Candidate]:
    return list(candidates_of(request).order_by("decision", "created_at", "id")[:MAX_LISTED])


def undecided(request: PrivacyRequest) -> QuerySet[Candidate]:
    return (
        candidates_of(request).filter(decision="").exclude(subject_id__in=filter(None, [request.subject_id]))
    )


def ready_to_go_on() -> QuerySet[PrivacyRequest]:
    """Return those that waited for the index, or for candidates who have been erased or merged since."""
    open_ones = Candidate.objects.filter(request=OuterRef("id"), decision="")
    others = open_ones.exclude(subject_id=OuterRef("subject_id")) | open_ones.filter(request__subject_id=None)
    ready = PrivacyRequest.objects.filter(PrivacyRequest.OPEN, ~Exists(others), awaits_match=True)
    return ready if ready.exists() and not index.is_far_behind() else ready.none()


def _arrived_since(actor: Actor, request: PrivacyRequest) -> Subject | None:
    """Someone unknown at receipt may be remembered by now. Someone erased since does not come back."""
    if request.subject_id or not request.stranger:
        return None
    subject = subjects.find_subject(actor, request.stranger)
    if subject is None and request.type in _OUTLAST_AN_ERASURE:
        subject = subjects.bearers(subjects.lookups_of(actor, request.stranger)).first()
    if subject:
        attach(request, subject)
    return subject


def _same_address(subject: Subject) -> set[UUID]:
    """Agents that spell one email address or phone number in two ways have made two people of one."""
    lookups = subjects.lookups_held(subject.id)
    spelt_otherwise = Subject.objects.filter(normal_lookup__in=lookups, erased_at=None)
    aliased = Alias.objects.filter(lookup__in=lookups, ended=False)
    others = {*spelt_otherwise.values_list("id", flat=True), *aliased.values_list("subject_id", flat=True)}
    return set() if subject.erased_at else others


@cases.finds_cases
def _requests_that_may_be_theirs(subject_ids: set[UUID]) -> Iterator[cases.Case]:
    still_open = PrivacyRequest.objects.filter(PrivacyRequest.OPEN)
    proposed = Candidate.objects.filter(subject_id__in=subject_ids, decision="", request__in=still_open)
    for each in proposed.select_related("request"):
        label = _("Finding out whether request %s is theirs") % each.request.number
        yield cases.Case(each.request_id, each.subject_id, AccessPurpose.PRIVACY_REQUEST, label)
