"""Many private memories at once. An entry that is at fault is rejected, and the others go on."""

from collections.abc import Sequence

from django.db import transaction

from governance.actions import action
from governance.actors import Actor
from governance.errors import Invalid, Refusal
from governance.models import Owner
from governance.permissions import Permission
from memories.admission.judging import Verdict
from memories.admission.reasons import Effect, Reason
from memories.language import embedding
from memories.models import Memory, Version
from memories.vocabulary import Outcome
from memories.writing import pipeline, weighing
from memories.writing.leads import load_with_leads
from memories.writing.outcomes import Admission, Write, outdated_reason
from memories.writing.pipeline import Entry


@action(Permission.MEMORIES_WRITE)
def remember_all(actor: Actor, entries: Sequence[Entry]) -> None:
    pipeline.admit(actor, entries)
    _reject_faulty(entries)


@action(Permission.MEMORIES_WRITE)
def foresee_all(actor: Actor, entries: Sequence[Entry]) -> None:
    """Say what would become of each entry if it came alone, and change nothing."""
    known = [each for each in pipeline.screen(actor, entries) if each.case.place.subject_id]
    _reject_faulty(entries)
    for entry in entries:
        if entry.verdict:
            entry.admission = Admission(entry.verdict.outcome, entry.verdict.reasons)
    if not known:
        return
    context, all_leads = load_with_leads(actor, [each.case for each in known])
    pairs, vectors = list(zip(known, all_leads, strict=True)), embedding.Vectors()
    vectors.begin(each.case.inspection.content.text for each, leads in pairs if leads.compares_meanings)
    for each, leads in pairs:
        if leads.compares_meanings or leads.twin or leads.key:
            entry, owner = each.entry, Owner(id=each.case.place.owner_id, scope=each.case.place.scope)
            embedded = vectors.of(each.case.inspection.content.text) if leads.compares_meanings else None
            write = pipeline.write_of(actor, context, entry, owner, embedded, leads, _Unwritten)
            with transaction.atomic():
                entry.admission = weighing.settle(write, entry.draft) or entry.admission
                transaction.set_rollback(True)  # it ends an expired memory that has the key


def rejection(code: str, message: str) -> Admission:
    return Admission(Outcome.REJECTED, (Reason(code, message, Effect.REFUSE),))


def rejection_for(refusal: Refusal) -> Admission:
    field = f"{refusal.field}: " if isinstance(refusal, Invalid) else ""
    return rejection(refusal.code, field + refusal.message)


def _reject_faulty(entries: Sequence[Entry]) -> None:
    for entry in entries:
        if entry.refusal:
            entry.admission = rejection_for(entry.refusal)


class _Unwritten(Write):
    def refuse(self, verdict: Verdict) -> Admission:
        return Admission(Outcome.REJECTED, verdict.reasons)

    def repeat(self, twin: Version) -> Admission:
        return Admission(Outcome.DUPLICATE)

    def outdated(self, memory: Memory) -> Admission:
        return Admission(Outcome.OUTDATED, (outdated_reason(),))

    def store(self, memory: Memory) -> Admission:
        return Admission(self.verdict.outcome, self.verdict.reasons)
