"""The point of no return. When it commits, nothing finds the person any more, and a job does the rest."""

from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from audit.vocabulary import Action
from governance import jobs, journal
from governance.actors import Actor, SystemActor
from governance.auth import authorisations
from governance.events import record
from governance.journal import records
from governance.models import Alias, ApiKey, Departure, PortalLink, Subject, TeamMember
from governance.people import owners, subjects
from governance.vault.models import JournalEntry
from workflows.compliance.erasure import running, undecided
from workflows.compliance.requests import intake, lifecycle, restriction
from workflows.compliance.requests.lifecycle import Status
from workflows.models.erasure import Erasure, Ruling
from workflows.models.privacy import PrivacyRequest

_BEGUN = "erasure.begun"


def begin(actor: Actor, request: PrivacyRequest, at: datetime | None = None) -> None:
    """The desk calls this for a request that it has locked and set running."""
    at = at or timezone.now()
    rulings = Ruling.objects.filter(request=request).values_list("memory_id", "choice", "ground")
    undecided_ids, other_lookups = undecided.at_start(actor, request, at), _other_lookups(request)
    journal.write(
        _BEGUN,
        [request.id],
        request=lifecycle.sealed(request),
        at=at.isoformat(),
        # A request can be for someone who has been erased already, and has come back since.
        leaves_no_one=all(each.id == request.subject_id for each in _present(request)),
        rulings=[[str(memory_id), choice, ground] for memory_id, choice, ground in rulings],
        undecided=[str(memory_id) for memory_id in undecided_ids],
        other_lookups=[each.hex() for each in other_lookups],
    )
    _begin(actor, request, at, undecided_ids, other_lookups)


def _other_lookups(request: PrivacyRequest) -> list[bytes]:
    """Return the digests of the person's further ids, under which older data is to be refused too."""
    held = subjects.lookups_held(request.subject_id) if request.subject_id else []
    lookups = {bytes(each) for each in (*held, request.given_lookup) if each} - {bytes(request.lookup)}
    return sorted(lookups)


def _begin(
    actor: Actor, request: PrivacyRequest, at: datetime, undecided_ids: list[UUID], other_lookups: list[bytes]
) -> None:
    erasure, is_new = Erasure.objects.get_or_create(
        id=request.id, defaults={"request": request, "subject_id": request.subject_id, "created_at": at}
    )
    if not is_new:
        return
    if request.subject_id:
        _shut_out(request.subject_id, at)
        authorisations.end_all(actor, authorisations.Cause.ERASED, subject_id=request.subject_id)
    Departure.objects.create(lookup=request.lookup, created_at=at)
    Departure.objects.bulk_create(
        Departure(lookup=each, own_lookup=request.lookup, created_at=at) for each in other_lookups
    )
    record(actor, Action.ERASURE_BEGUN, request, subject_id=request.subject_id)
    undecided.set_aside(actor, erasure, undecided_ids)
    jobs.enqueue(actor, running.erase, erasure.id)


def _shut_out(subject_id: UUID, at: datetime) -> None:
    if Subject.objects.filter(id=subject_id, erased_at=None).update(erased_at=at):
        Alias.objects.filter(subject_id=subject_id).update(ended=True)
        ApiKey.objects.filter(subject_id=subject_id).update(ends_at=at)
        PortalLink.objects.filter(subject_id=subject_id).delete()
        TeamMember.objects.filter(subject_id=subject_id).delete()


@journal.replays(_BEGUN)
def _begin_again(entry: JournalEntry) -> None:
    """The person's key may be gone already, so nothing of theirs is read."""
    system, at = SystemActor(tenant_id=entry.tenant_id), datetime.fromisoformat(entry.facts["at"])
    request = lifecycle.reinstate(entry.facts["request"])
    if not request.is_open or _was_called_off(entry):
        return
    request.subject_id = lifecycle.unsealed(entry.facts["request"]).subject_id
    request.save()
    owners.lock_all([request.subject_id] if request.subject_id else [])
    lifecycle.start(system, request)
    for memory_id, choice, ground in entry.facts["rulings"]:
        Ruling.objects.update_or_create(
            request=request, memory_id=memory_id, defaults={"choice": choice, "ground": ground}
        )
    undecided_ids = [UUID(each) for each in entry.facts.get("undecided", [])]
    other_lookups = [bytes.fromhex(each) for each in entry.facts.get("other_lookups", [])]
    _begin(system, request, at, undecided_ids, other_lookups)
    if entry.facts["leaves_no_one"]:
        _erase_earlier_self(system, request, at)


def _present(request: PrivacyRequest) -> QuerySet[Subject]:
    return Subject.objects.filter(lookup=request.lookup, erased_at=None)


def _was_called_off(entry: JournalEntry) -> bool:
    """The entry's own transaction may have failed, and the person have cancelled before it was replayed."""
    later = JournalEntry.objects.filter(target_id=entry.target_id, position__gt=entry.position)
    ended = (lifecycle.unsealed(each.facts["request"]) for each in later.filter(kind=restriction.CHANGED))
    newest = records.newest(PrivacyRequest, entry.target_id)
    return any(each and each.status in {Status.CANCELLED, Status.REFUSED} for each in (*ended, newest))


def _erase_earlier_self(system: SystemActor, request: PrivacyRequest, at: datetime) -> None:
    """Someone whom one restore lost, and who was then met again, has another id in a newer backup."""
    if earlier := _present(request).filter(created_at__lt=at).first():
        second = intake.receive(system, intake.Filing(type=request.type, subject=earlier.external_id))
        lifecycle.start(system, second)
        begin(system, second, at)
