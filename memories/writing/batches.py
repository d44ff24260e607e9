"""Many private memories at once.

Each is examined, judged and settled by the functions that `writing.remember` uses. Only the order of the work
differs: all are screened and embedded before any owner is locked, and those that meet nothing which their
owner has or has forgotten, and so can only become new memories, are inserted together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone

from audit.inserting import insert
from governance import policy
from governance.actions import action
from governance.actors import Actor
from governance.errors import Invalid, Refusal
from governance.events import record_all
from governance.models import Owner
from governance.people import owners
from governance.people.subjects import register_all
from governance.permissions import Permission
from memories.admission.drafts import Address, Draft
from memories.admission.judging import Case, Verdict, judge
from memories.admission.placement import locate
from memories.admission.reasons import Effect, Reason
from memories.content import Content
from memories.language import embedding
from memories.models import Memory, Version
from memories.versions import transitions
from memories.vocabulary import Outcome
from memories.writing import familiar, weighing
from memories.writing import writes as writing
from memories.writing.outcomes import Admission, Write, outdated_reason, refuse

_PART = 64  # texts screened before the model is handed them


@dataclass(repr=False)
class Entry:
    """One memory on its way through a batch, which fills in all but the first three fields."""

    address: Address
    draft: Draft
    memory_id: UUID = field(default_factory=uuid4)  # if it becomes a new memory
    admission: Admission | None = None
    subject_id: UUID | None = None
    verdict: Verdict | None = None
    learned_at: datetime | None = None


@dataclass(repr=False)
class _Allowed:
    entry: Entry
    sent: Content  # before redaction
    case: Case
    verdict: Verdict
    embedded: embedding.Embedded | None = None


@action(Permission.MEMORIES_WRITE)
def remember_all(actor: Actor, entries: Sequence[Entry]) -> None:
    allowed = _judged_and_embedded(actor, entries)
    _register(actor, allowed)
    locked = owners.lock_all(each.case.place.owner_id for each in allowed)
    writes = []
    for each in allowed:
        place = each.case.place
        each.case = writing.as_things_stand(each.case, each.sent)
        each.entry.verdict = each.verdict = judge(each.case)
        if each.verdict.refuses:
            each.entry.admission = refuse(actor, place, each.verdict)
        else:
            writes.append((each.entry, _write(Write, actor, locked[place.owner_id], each)))
    fresh, others = _sorted_out(writes)
    _insert(actor, fresh)
    for entry, write in others:
        entry.admission = weighing.settle(write, entry.draft, entry.learned_at)


@action(Permission.MEMORIES_WRITE)
def foresee_all(actor: Actor, entries: Sequence[Entry]) -> None:
    """Say what would become of each entry if it came alone, and change nothing."""
    allowed = _judged(actor, entries, audited=False)
    for each in allowed:
        each.entry.admission = Admission(each.verdict.outcome, each.verdict.reasons)
    known = Owner.objects.in_bulk({each.entry.subject_id for each in allowed})
    blocking = familiar.with_decisions(known)
    comparable = [each for each in allowed if each.entry.subject_id in blocking]
    _give(comparable, embedding.embed_all(_texts(comparable)))
    writes = [
        (each.entry, _write(_Unwritten, actor, known[each.entry.subject_id], each))
        for each in allowed
        if each.entry.subject_id
    ]
    for entry, write in _sorted_out(writes)[1]:
        with transaction.atomic():
            entry.admission = weighing.settle(write, entry.draft, entry.learned_at)
            transaction.set_rollback(True)  # it ends an expired memory that has the key


def rejection(code: str, message: str) -> Admission:
    return Admission(Outcome.REJECTED, (Reason(code, message, Effect.REFUSE),))


def rejection_for(refusal: Refusal) -> Admission:
    field = f"{refusal.field}: " if isinstance(refusal, Invalid) else ""
    return rejection(refusal.code, field + refusal.message)


class _Unwritten(Write):
    def refuse(self, verdict: Verdict) -> Admission:
        return Admission(Outcome.REJECTED, verdict.reasons)

    def repeat(self, twin: Version) -> Admission:
        return Admission(Outcome.DUPLICATE)

    def outdated(self, memory: Memory) -> Admission:
        return Admission(Outcome.OUTDATED, (outdated_reason(),))

    def store(self, memory: Memory) -> Admission:
        return Admission(self.verdict.outcome, self.verdict.reasons)


def _judged(actor: Actor, entries: Sequence[Entry], *, audited: bool) -> list[_Allowed]:
    place_at, allowed = cache(locate), []
    for entry in entries:
        sent = entry.draft.content
        try:
            place = place_at(actor, entry.address)
            entry.draft, case = writing.examine(actor, place, entry.draft, policy.active())
        except Refusal as refusal:
            entry.admission = rejection_for(refusal)
            continue
        entry.subject_id, entry.learned_at = place.subject_id, case.learned_at
        entry.verdict = verdict = judge(case)
        if not verdict.refuses:
            allowed.append(_Allowed(entry, sent, case, verdict))
        elif audited:
            entry.admission = refuse(actor, place, verdict)
        else:
            entry.admission = Admission(Outcome.REJECTED, verdict.reasons)
    return allowed


def _judged_and_embedded(actor: Actor, entries: Sequence[Entry]) -> list[_Allowed]:
    """The model works on one part while the next is screened."""
    begun = []
    for start in range(0, len(entries), _PART):
        part = _judged(actor, entries[start : start + _PART], audited=True)
        begun.append((part, embedding.begin_all(_texts(part))))
    for part, vectors in begun:
        _give(part, vectors.result())
    return [each for part, _vectors in begun for each in part]


def _texts(allowed: Sequence[_Allowed]) -> list[str]:
    return [each.entry.draft.content.text for each in allowed]


def _give(allowed: Sequence[_Allowed], vectors: Sequence[embedding.Embedded | None]) -> None:
    for each, vector in zip(allowed, vectors, strict=True):
        each.embedded = vector


def _register(actor: Actor, allowed: Sequence[_Allowed]) -> None:
    new = [each for each in allowed if each.entry.subject_id is None]
    people = register_all(actor, {each.entry.address.subject or "" for each in new}) if new else {}
    for each in new:
        each.entry.subject_id = people[each.entry.address.subject or ""].id
        each.case = replace(each.case, place=replace(each.case.place, subject_id=each.entry.subject_id))


def _write(kind: type[Write], actor: Actor, owner: Owner, each: _Allowed) -> Write:
    candidate = writing.candidate_for(actor, each.case, each.entry.draft, each.verdict, each.embedded)
    return kind(actor, each.case.place, owner, each.verdict, candidate, new_id=each.entry.memory_id)


Writes = list[tuple[Entry, Write]]


def _sorted_out(writes: Writes) -> tuple[Writes, Writes]:
    """Part the writes that meet nothing from those that `settle` has to weigh."""
    owner_ids = list({write.owner.id for _entry, write in writes})
    marks = [_marks(write) for _entry, write in writes]
    met = familiar.known_among(owner_ids, [mark for own in marks for mark in own])
    blocking = familiar.with_decisions(owner_ids)
    fresh: Writes = []
    others: Writes = []
    for (entry, write), own in zip(writes, marks, strict=True):
        is_fresh = met.isdisjoint(own) and write.owner.id not in blocking
        (fresh if is_fresh else others).append((entry, write))
        met.update(own)
    return fresh, others


def _marks(write: Write) -> list[bytes]:
    key = transitions.key_digest(write.owner.id, write.place.purpose.slug, write.candidate.content.key)
    return [bytes(write.candidate.text_digest), *([key] if key else [])]


def _insert(actor: Actor, fresh: Writes) -> None:
    for owner in {write.owner for _entry, write in fresh}:
        owners.advance(owner)
    now, made = timezone.now(), []
    for entry, write in fresh:
        memory = write.new_memory()
        memory.generation = write.owner.generation
        transitions.attach(memory, write.candidate, now)
        made.append((memory, write))
        entry.admission = Admission(write.verdict.outcome, write.verdict.reasons, memory.id)
    insert([memory for memory, _write in made])
    insert([write.candidate for _memory, write in made])
    insert([transitions.stage_of(memory) for memory, _write in made])
    record_all(actor, (write.stored(memory) for memory, write in made))
