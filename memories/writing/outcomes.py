"""What becomes of a write, with its event and the caller's reply."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import UUID, uuid4

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.log import Detail
from audit.vocabulary import Action, Decision
from governance import reviews
from governance.actors import Actor, AgentActor
from governance.events import NewEvent, record_all
from governance.models import Owner, Subject
from governance.people import owners
from governance.people.context import Context
from governance.vocabulary import Source
from memories.access.loaders import may_read, reachable
from memories.admission.judging import Case, Verdict
from memories.admission.placement import Place
from memories.admission.reasons import Reason
from memories.lifecycle import lineage, restrictions
from memories.models import Memory, Version
from memories.screening import PROTECTED
from memories.versions import authority, proposals, transitions
from memories.versions.snapshots import Snapshot, texts_given
from memories.vocabulary import Awaits, Outcome, State, Status
from memories.writing import repeats
from memories.writing.leads import Leads


@dataclass(frozen=True)
class Admission:
    outcome: Outcome
    reasons: tuple[Reason, ...] = ()
    memory_id: UUID | None = None
    memory: Snapshot | None = None  # only where the caller could recall it
    person: Subject | None = None  # whose private memory it is, for the reply to name
    still_waits: bool = False  # for a duplicate: what it repeats is not in use yet


@dataclass(frozen=True)
class Write:
    """A candidate that admission has let through, and what can become of it under the owner's lock."""

    actor: Actor
    context: Context
    case: Case
    owner: Owner
    verdict: Verdict
    candidate: Version
    shows: bool = False  # whether the reply passes the memory's text on to the caller
    base: Version | None = None  # the version that a correction was made from
    sent_text: bool = True  # False for a correction that only changes other fields
    leads: Leads = field(default_factory=Leads)
    new_id: UUID = field(default_factory=uuid4)

    def new_memory(self, now: datetime) -> Memory:
        memory = Memory(
            id=self.new_id,
            owner=self.owner,
            scope=self.case.place.scope,
            purpose=self.case.place.purpose.slug,
            origin_tenant_id=self.actor.tenant_id,
            generation=self.owner.generation,
        )
        if self.leads.pauses:
            restrictions.follow_pauses(memory, self.candidate)
        transitions.attach(memory, self.candidate, now)
        return memory

    def store(self, memory: Memory) -> Admission:
        """Make the candidate the next version of a memory that exists."""
        if self.leads.pauses:
            restrictions.follow_pauses(memory, self.candidate)
        return self._append(memory)

    def _append(self, memory: Memory) -> Admission:
        before = memory.shown.number
        corrects = not self.verdict.awaits and transitions.rewords(memory, self.candidate)
        notes = (_replaced_change(),) if self._displaces_a_change(memory) else ()
        transitions.append(memory, self.candidate)
        transitions.save(self.owner, memory)
        lineage.link(self.candidate)
        new_event, reply = self.announce(memory, before), self.reply_stored(memory, notes)
        # An agent learns nothing from getting back the words that it has just sent.
        self._record(new_event, None if self.sent_text else reply)
        if corrects:
            lineage.unsettle(self.actor, [memory.id])
        return reply

    def _displaces_a_change(self, memory: Memory) -> bool:
        waiting = memory.pending if memory.is_shared else None
        return bool(waiting and waiting != self.base and waiting.author_id != self.actor.id)

    def announce(self, memory: Memory, before: int | None = None) -> NewEvent:
        """Put a shared version before its reviewers, and return the event of its storing."""
        review_id = None
        if memory.is_shared and self.verdict.awaits == [Awaits.REVIEW]:
            review_id = proposals.request_review(self.actor, self.owner, memory, self.candidate).id
        elif memory.is_shared:
            reviews.withdraw_reviews([memory.id])  # staff see it again once the person has agreed
        event = Action.MEMORY_UPDATED if before else Action.MEMORY_CREATED
        new_event = self._event(event, memory, self.verdict.outcome)
        new_event.details.update(version_before=before, version_after=self.candidate.number)
        if before:
            new_event.details.update(based_on=self.base.number if self.base else None)
        decision = Decision.HOLD if self.verdict.awaits else Decision.ALLOW
        return replace(new_event, decision=decision, approval_id=review_id)

    def reply_stored(self, memory: Memory, notes: tuple[Reason, ...] = ()) -> Admission:
        verdict = self.verdict
        return self._reply(verdict.outcome, memory, verdict.reasons + notes, shown=not verdict.awaits)

    def refuse(self, verdict: Verdict) -> Admission:
        return refuse(self.actor, self.case, verdict)

    def repeat(self, twin: Version) -> Admission:
        """The same words again. Tags and metadata that come with them are kept, or the reply says why not."""
        memory, source = twin.memory, self.candidate.source
        content = repeats.combined(twin.content, self.candidate.content)
        # An import may be a copy of the very same memory, so it is no better witness.
        vouches = source != Source.IMPORT and authority.rank(source) > authority.rank(twin.source)
        if vouches and not memory.is_shared:
            if content and twin.state == State.CURRENT:
                repeats.take_details(self.candidate, twin, content)
            return self._store_again(twin)
        renews = not memory.is_shared and twin.state == State.CURRENT and source in authority.PERSON
        if authority.rank(source) == authority.rank(twin.source):
            twin.reaffirmed_at = max(twin.reaffirmed_at or twin.observed_at, self.candidate.observed_at)
        if renews:
            memory.head, memory.asked_at = twin, None
            twin.kept_from, twin.expiry_requested = self.candidate.kept_from, self.candidate.expiry_requested
            twin.kept_until = twin.expires_at = memory.expires_at = self.candidate.kept_until
            transitions.save(self.owner, memory)
        twin.save(
            update_fields=["reaffirmed_at", "kept_from", "kept_until", "expires_at", "expiry_requested"]
        )
        if content and content != twin.content and self._may_add_to(twin):
            version = transitions.copy_of(twin, self.actor)
            repeats.take_details(version, self.candidate, content)
            return replace(self, candidate=version, base=twin, sent_text=False)._store_again(twin)
        event = Action.MEMORY_RENEWED if renews else Action.MEMORY_UNCHANGED
        reasons = () if content == twin.content else (_details_not_kept(),)
        reply = self._reply(Outcome.DUPLICATE, memory, reasons, shown=twin.state == State.CURRENT)
        self._record(self._event(event, memory, Outcome.DUPLICATE), reply)
        return replace(reply, still_waits=twin.state != State.CURRENT)

    def _may_add_to(self, twin: Version) -> bool:
        """Whether tags and metadata can be added to the twin without bypassing a review or a question."""
        memory = twin.memory
        if memory.is_shared or memory.is_superseded or memory.is_withheld:
            return False
        same_wait = self.verdict.awaits == twin.awaits and set(self.candidate.held_for) <= set(twin.held_for)
        return same_wait and memory.pending_id in {None, twin.id}

    def _store_again(self, twin: Version) -> Admission:
        admission = self._append(twin.memory)
        was_known = twin.state == State.CURRENT and admission.outcome == Outcome.STORED
        return replace(admission, outcome=Outcome.DUPLICATE) if was_known else admission

    def outdated(self, memory: Memory) -> Admission:
        reply = self._reply(Outcome.OUTDATED, memory, (outdated_reason(),))
        self._record(self._event(Action.MEMORY_UNCHANGED, memory, Outcome.OUTDATED), reply)
        return reply

    def _record(self, new_event: NewEvent, reply: Admission | None) -> None:
        """A reply that holds a stored text is a use of it, and the write's event says so."""
        if reply and reply.memory and isinstance(self.actor, AgentActor):
            new_event.details.update(memories=texts_given([reply.memory]))
        record_all(self.actor, [new_event])

    def _event(self, event: Action, memory: Memory, outcome: Outcome) -> NewEvent:
        details = {"source": self.candidate.source, **_codes(self.case.place, self.verdict)}
        return NewEvent(
            event,
            memory,
            self.case.place.subject_id,
            result=outcome,
            details=details,
            policy_version=self.case.policy_version,
        )

    def _reply(
        self, outcome: Outcome, memory: Memory, reasons: tuple[Reason, ...], shown: bool = True
    ) -> Admission:
        shown = shown and self.shows
        if shown and memory.is_shared:
            shown = reachable(self.actor).filter(id=memory.id).exists()
        if (
            shown
            and memory.status == Status.ACTIVE
            and may_read(self.actor, memory, memory.shown, self.context)
        ):
            person = self.context.people.get(memory.owner_id)
            return Admission(outcome, reasons, memory.id, Snapshot.of(memory, memory.shown), person)
        return Admission(outcome, reasons, memory.id)


def store_new(writes: Sequence[Write]) -> list[Admission]:
    """Make a memory of each of one actor's candidates. Their rows and events go in one statement."""
    if not writes:
        return []
    advancing, now = owners.advancing({write.owner for write in writes}), timezone.now()
    made = [(write, write.new_memory(now)) for write in writes]
    rows = [
        row for write, memory in made for row in (memory, write.candidate, *transitions.stages_of(memory))
    ]
    record_all(writes[0].actor, [write.announce(memory) for write, memory in made], rows, [advancing])
    for write in writes:
        lineage.link(write.candidate)
    return [write.reply_stored(memory) for write, memory in made]


def outdated_reason() -> Reason:
    return Reason("outdated", _("What is remembered is newer, or comes from a more trusted source."))


def _replaced_change() -> Reason:
    message = _("Someone else’s change to this memory was waiting for review. Yours has taken its place.")
    return Reason("replaced_waiting_change", message)


def _details_not_kept() -> Reason:
    message = _("The words are known, and the tags or metadata were not added. Send them as a correction.")
    return Reason("details_not_kept", message)


def refuse(actor: Actor, case: Case, verdict: Verdict, memory: Memory | None = None) -> Admission:
    sensitive = any(
        reason.code in {*PROTECTED, "secret", "personal_identifier"} for reason in verdict.reasons
    )
    new_event = NewEvent(
        Action.MEMORY_REJECTED_SENSITIVE if sensitive else Action.MEMORY_REJECTED_POLICY,
        memory,
        case.place.subject_id,
        decision=Decision.DENY,
        result=Outcome.REJECTED,
        details=_codes(case.place, verdict),
        policy_version=case.policy_version,
    )
    record_all(actor, [new_event])
    return Admission(Outcome.REJECTED, verdict.reasons)


def _codes(place: Place, verdict: Verdict) -> dict[str, Detail]:
    # Which category it was, or that it was an offence or an age, would tell staff something about the person.
    findings = [spot.finding for reason in verdict.reasons for spot in reason.spots]
    tellable = [finding for finding in findings if finding.family not in PROTECTED]
    codes = {"special_category" if reason.code in PROTECTED else reason.code for reason in verdict.reasons}
    return {
        "scope": place.scope,
        "owner_id": place.shared_owner_id,
        "purpose": place.purpose.slug,
        "reasons": sorted(codes),
        "rules": sorted({finding.rule for finding in tellable}),
        "types": sorted({finding.type for finding in tellable}),
    }
