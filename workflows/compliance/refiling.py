"""Moves a supposed person's LangGraph items to the people whom another label names.

Each item is written anew, through admission, so that its real person's choices, blocks and erasure apply. The
misfiled one is then deleted. After a restore both steps are made again, under the same ids, so that later
journal entries about the new memory find it.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.log import Detail
from audit.vocabulary import Action
from governance import jobs, journal
from governance.actions import action
from governance.actors import Actor, StaffActor, SystemActor
from governance.db import streaming
from governance.errors import Conflict, Forbidden, Invalid
from governance.events import NewEvent, record, record_all
from governance.journal import people
from governance.models import Job, Subject
from governance.models.base import found
from governance.people import owners, subjects
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from governance.vocabulary import Source
from memories import namespaces
from memories.admission.drafts import Address, Draft
from memories.admission.reasons import Effect
from memories.lifecycle import deletion, restrictions
from memories.models import Memory, Version
from memories.versions import transitions
from memories.vocabulary import Kind, Outcome, Status
from memories.writing import batches
from memories.writing.outcomes import Admission
from memories.writing.pipeline import Entry
from workflows.compliance.requests import matching
from workflows.compliance.requests.access import locked
from workflows.compliance.stores import misfiled, settling
from workflows.exchange.connections import retries
from workflows.exchange.imports.admitting import KEPT
from workflows.models.connections import Errand
from workflows.models.people import Refiling
from workflows.models.privacy import PrivacyRequest
from workflows.people import aliases, namespace_order

BATCH = 200
MAX_SEGMENT = 9
_REFILED = "memory.refiled"
_MOVABLE = {Status.ACTIVE, Status.PENDING_CONSENT, Status.PENDING_REVIEW}
# Refusals that are the person's own will. After any other the item stays where it is, so that it is not lost.
_UNWANTED = {"forgotten", "consent_required"}


@dataclass(frozen=True)
class Preview:
    items: int
    people: int
    known: int  # of those people
    left: int


@dataclass(frozen=True, repr=False)
class _Move:
    memory: Memory
    person: str
    key: str
    segment: int


def visible_refilings(actor: Actor) -> QuerySet[Refiling]:
    actor.require(Permission.SUBJECTS_LINK)
    aliases.require_unbound(actor)
    return Refiling.objects.all()


def access_refiling(actor: Actor, refiling_id: UUID) -> Refiling:
    return found(visible_refilings(actor).filter(id=refiling_id).first())


@action(Permission.SUBJECTS_LINK)
def preview(actor: Actor, subject: str, subject_segment: int) -> Preview:
    holder, items = holder_named(actor, subject, subject_segment), Counter[str | None]()
    asked_for = _asked_for()
    for memory in misfiled.keyed_of(holder.id).iterator(BATCH):
        if misfiled.place_of(memory, holder.external_id):
            move = _move(memory, holder, subject_segment, asked_for)
            items[move.person if move else None] += 1
    left = items.pop(None, 0)
    known = namespace_order.people_among(actor, filter(None, items))
    # Otherwise an officer could read anyone's items in their own portal, with no look on record.
    if isinstance(actor, StaffActor) and actor.own_subject_ids & {
        holder.id,
        *(each.id for each in known.values()),
    }:
        raise Forbidden(
            _("One of these people is you, so a colleague has to refile them."), code="own_record"
        )
    return Preview(items.total(), len(items), len(known), left)


@action(Permission.SUBJECTS_LINK)
def start(actor: Actor, subject: str, subject_segment: int) -> Refiling:
    """`subject_segment` counts from 0, as the client's store does."""
    holder = holder_named(actor, subject, subject_segment)
    if not preview(actor, subject, subject_segment).items:
        message = _("None of their LangGraph items names another person at that place.")
        raise Conflict(message, code="nothing_to_refile")
    subjects.lock_person(holder.id)
    if Refiling.objects.filter(subject_id=holder.id, finished_at=None).exists():
        raise Conflict(_("Their items are being refiled already."), code="refiling")
    refiling = Refiling.objects.create(subject_id=holder.id, subject_segment=subject_segment)
    record(actor, Action.REFILING_STARTED, holder, subject_id=holder.id, segment=subject_segment)
    jobs.enqueue(actor, refile, refiling.id)
    return refiling


@jobs.job_kind("people.refile", gettext_lazy("Refile LangGraph items"))
def refile(actor: SystemActor, job: Job) -> jobs.Progress:
    refiling = Refiling.objects.select_for_update().get(id=found(job.target_id))
    holder = Subject.objects.filter(id=refiling.subject_id, erased_at=None).first()
    batch: list[Memory] = []
    if holder:
        owners.lock(holder.id)
        batch = list(_still_to_see(refiling)[:BATCH])
        asked_for = _asked_for()
        moves = [
            _move(each, holder, refiling.subject_segment, asked_for)
            for each in batch
            if misfiled.place_of(each, "")
        ]
        counts = _carry_out(actor, holder, list(filter(None, moves))) + Counter(left=moves.count(None))
        refiling.counts = dict(Counter(refiling.counts) + counts)
    if len(batch) == BATCH:
        refiling.last_time, refiling.last_id = batch[-1].created_at, batch[-1].id
    else:
        refiling.finished_at = timezone.now()
        retries.wake(
            Errand.objects.filter(kind=Errand.MISFILED, settled_at=None).values_list("id", flat=True)
        )
    refiling.save()
    return jobs.Progress(
        "refiling", len(batch), 0 if refiling.finished_at else _still_to_see(refiling).count() + 1
    )


def holder_named(actor: Actor, subject: str, subject_segment: int) -> Subject:
    aliases.require_unbound(actor)
    if not 0 <= subject_segment <= MAX_SEGMENT:
        raise Invalid("subject_segment", _("Use a number from 0 to %d.") % MAX_SEGMENT)
    if isinstance(actor, StaffActor):
        return aliases.person_named(actor, subject)
    return found(subjects.find_subject(actor, subject))


def _still_to_see(refiling: Refiling) -> QuerySet[Memory]:
    keyed = misfiled.keyed_of(refiling.subject_id).filter(created_at__lte=refiling.created_at)
    if refiling.last_time is None:
        return keyed
    return streaming.after(keyed, "created_at", refiling.last_time, refiling.last_id)


def _asked_for() -> set[str]:
    """Return the ids of the requests that wait for a decision on misfiled items."""
    waiting = Errand.objects.filter(kind=Errand.MISFILED, settled_at=None).select_related("request")
    return {each for errand in waiting for each in settling.ids_for(errand)}


def _move(memory: Memory, holder: Subject, to: int, asked_for: Collection[str] = ()) -> _Move | None:
    """What is quarantined, withheld or set aside stays, since writing it anew would put it back in use."""
    namespace, at = found(misfiled.place_of(memory, holder.external_id))
    if at == to or to >= len(namespace):
        return None
    if namespaces.likeness(namespace, to, stated=True) == namespaces.Likeness.NONE:
        return None
    label = namespace[to]
    if label not in asked_for and namespaces.match_key(label) in map(namespaces.match_key, asked_for):
        return None  # under a person of this spelling, the request would lose sight of it
    if memory.status not in _MOVABLE or memory.is_quarantined or memory.is_withheld:
        return None
    key = namespaces.rekeyed(memory.shown.content.key or "", namespace, to)
    return _Move(memory, label, key, to) if namespace_order.can_be_an_id(label) else None


def _carry_out(actor: SystemActor, holder: Subject, moves: Sequence[_Move]) -> Counter[str]:
    counts: Counter[str] = Counter()
    ended, new_events = [], []
    for move, entry in zip(moves, _admitted(actor, moves), strict=True):
        admission = found(entry.admission)
        if admission.outcome in KEPT:
            new_id, subject_id = found(admission.memory_id), found(entry.subject_id)
            people.keep(subject_id)
            facts = {"segment": move.segment, "subject_id": str(subject_id), "memory_id": str(new_id)}
            journal.write(_REFILED, [move.memory.id], **facts)
            new_events.append(_credited(move.memory, new_id, subject_id))
            if move.memory.is_paused:
                restrictions.set_paused(actor, new_id, True)
        elif admission.outcome == Outcome.REJECTED and not _is_unwanted(admission):
            counts["left"] += 1
            continue
        counts["moved" if admission.outcome in KEPT else "dropped"] += 1
        ended.append(move.memory)
    record_all(actor, new_events)
    if ended:
        deletion.delete_locked(actor, owners.lock(holder.id), ended)
    _attach_open_requests(actor, {each.person for each in moves})
    return counts


def _admitted(actor: SystemActor, moves: Sequence[_Move]) -> list[Entry]:
    """Blocks and deletions bind only agents and imports, so each item is first tried as an import."""
    entries = [_entry(each) for each in moves]
    trials = [replace(each, draft=each.draft.changed(source=Source.IMPORT)) for each in entries]
    batches.foresee_all(actor, trials)
    for entry, trial in zip(entries, trials, strict=True):
        entry.admission = trial.admission if _is_unwanted(found(trial.admission)) else None
    batches.remember_all(actor, [each for each in entries if each.admission is None])
    return entries


def _entry(move: _Move) -> Entry:
    version = move.memory.shown
    draft = Draft(
        replace(version.content, key=move.key),
        Source(version.source),
        kind=Kind(version.kind),
        confidence=version.confidence,
        standing=version.standing,
        observed_at=version.observed_at,
        expires_at=version.kept_until,
    )
    return Entry(Address(subject=move.person, purpose=move.memory.purpose), draft)


def _is_unwanted(admission: Admission) -> bool:
    return any(each.code in _UNWANTED and each.effect == Effect.REFUSE for each in admission.reasons)


def _credited(old: Memory, new_id: UUID, subject_id: UUID) -> NewEvent:
    """The words are still their author's, which is what an incident about a leaked key goes by."""
    author = {name: getattr(old.shown, name) for name in ("author_type", "author_id", "author_key_id")}
    newest = Version.objects.filter(memory_id=new_id).latest("number")
    Version.objects.filter(id=newest.id).update(**author)
    details: dict[str, Detail] = {
        "from_id": old.id,
        "from_version": old.shown.number,
        "version": newest.number,
    }
    return NewEvent(Action.MEMORY_REFILED, Memory(id=new_id), subject_id, details=details)


@journal.replays(_REFILED)
def _refile_again(journalled: JournalEntry) -> None:
    """The entry that follows this one deletes the misfiled item."""
    actor, facts = SystemActor(tenant_id=journalled.tenant_id), journalled.facts
    if (target := transitions.lock_if_live(journalled.target_id)) is None:
        return
    owner, memory = target
    move = _move(memory, Subject.objects.get(id=owner.id), facts["segment"])
    person = move and namespace_order.people_among(actor, [move.person]).get(move.person)
    if move and person and person.id == UUID(facts["subject_id"]):  # or else they have been erased since
        entry = replace(_entry(move), memory_id=UUID(facts["memory_id"]))
        batches.remember_all(actor, [entry])
        if (admission := found(entry.admission)).outcome in KEPT:
            record_all(actor, [_credited(memory, found(admission.memory_id), person.id)])


def _attach_open_requests(actor: SystemActor, names: set[str]) -> None:
    """An access request that began for a stranger has to find what they now have."""
    under_way = PrivacyRequest.objects.filter(
        PrivacyRequest.OPEN, type=PrivacyRequest.Type.ACCESS, subject_id=None
    )
    known = namespace_order.people_among(actor, names)
    for request in under_way.filter(lookup__in=[each.lookup for each in known.values()]):
        if request.has_started and (person := known.get(request.stranger or "")):
            matching.attach(locked(request.id), person)
