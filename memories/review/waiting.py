"""What waits for a person's word, and carrying that word out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action, Decision
from governance import journal
from governance.actions import action
from governance.actors import Actor, AgentActor
from governance.errors import Conflict
from governance.events import NewEvent, record_all
from governance.models import ConsentRecord, Owner, Subject
from governance.models.base import found
from governance.people import consents, owners
from governance.people.choices import choices_of
from governance.permissions import Permission
from governance.policy.purposes import all_purposes
from governance.vault.models import JournalEntry
from memories.lifecycle import blocks, deletion, restrictions
from memories.models import Memory, Version
from memories.review import consent, progress
from memories.versions import transitions
from memories.vocabulary import Awaits, Restriction, State, Status

_DECLINED = "memory.declined"


@dataclass(frozen=True)
class Accepted:
    memory: Memory
    consent: ConsentRecord | None = None  # if the yes gave one, with what else that released


def to_relay(agent: AgentActor, subject: Subject | None) -> QuerySet[Version]:
    """Return what waits for the person within the agent's purposes."""
    theirs = waiting_for(subject.id) if subject else Version.objects.none()
    return theirs.filter(memory__purpose__in=agent.purposes).select_related("memory")


def waiting_for(subject_id: UUID) -> QuerySet[Version]:
    theirs = Q(owner_id=subject_id) | Q(awaits__contains=[Awaits.AGREEMENT])
    return (
        _undecided()
        .filter(theirs, worked_for_id=subject_id)
        .exclude(memory__restrictions__contains=[Restriction.QUARANTINED])
        .exclude(awaits__contains=[Awaits.SCREENING])
    )


def _undecided() -> QuerySet[Version]:
    return Version.objects.filter(
        state=State.PENDING, expires_at__gt=timezone.now(), memory__head__isnull=False
    )


@action(Permission.CONSENTS_WRITE)
def accept(actor: Actor, memory_id: UUID, number: int) -> Accepted:
    """Say yes to one waiting version, with whatever consent it needs."""
    owner, version = _lock(actor, memory_id, number)
    memory, person = version.memory, found(version.worked_for_id)
    purpose = all_purposes()[memory.purpose]
    categories = version.categories or []
    if memory.is_shared:
        consents.keep_record(actor, person, purpose, consents.Act.SHARED, categories, memory.id)
        progress.clear(actor, owner, version, Awaits.AGREEMENT)
        restrictions.follow_sources(actor, person)
        memory.refresh_from_db()
        return Accepted(memory)
    needs_consent = not choices_of(person).cover(purpose, categories)
    version.confirmed_at = timezone.now() if Awaits.REVIEW in version.awaits else None
    progress.clear(actor, owner, version, Awaits.CONSENT, Awaits.REVIEW)
    given = consent.choose_locked(actor, owner, purpose, True, categories) if needs_consent else None
    return Accepted(memory, given)


def released_with(waiting: Sequence[Version]) -> dict[UUID, list[Version]]:
    """Return, by memory id, what else a yes to each of one person's waiting versions would put into use."""

    @cache
    def covered(subject_id: UUID, slug: str, categories: tuple[str, ...]) -> list[Version]:
        purpose, choices = all_purposes()[slug], choices_of(subject_id)
        if choices.cover(purpose, categories):
            return []
        found = consent.waiting_on(subject_id, purpose, choices.after(purpose, True, categories))
        return [each for each in found if each.awaits == [Awaits.CONSENT]]

    def others(version: Version) -> list[Version]:
        if version.memory.is_shared:
            return []
        together = covered(version.owner_id, version.memory.purpose, tuple(version.categories or ()))
        return [each for each in together if each != version]

    return {each.memory_id: others(each) for each in waiting}


@action(Permission.CONSENTS_WRITE)
def decline(actor: Actor, memory_id: UUID, number: int) -> Memory:
    """The no stands: an agent that sends the same again is refused, whatever consent has come since."""
    owner, version = _lock(actor, memory_id, number)
    memory = version.memory
    details = memory.event_details | {"version": number}
    new_event = NewEvent(
        Action.MEMORY_DECLINED, memory, version.worked_for_id, Decision.DENY, details=details
    )
    record_all(actor, [new_event])
    blocks.note_declined(found(version.worked_for_id), version)
    if memory.status == Status.ACTIVE:
        journal.write(_DECLINED, [memory.id], version=str(version.id))
        transitions.discard(owner, version)
    else:
        deletion.delete_locked(actor, owner, [memory])
    return memory


@journal.replays(_DECLINED)
def _decline_again(entry: JournalEntry) -> None:
    if target := transitions.lock_if_live(entry.target_id):
        owner, memory = target
        if (
            memory.pending
            and memory.pending != memory.head
            and str(memory.pending.id) == entry.facts["version"]
        ):
            transitions.discard(owner, memory.pending)


def _lock(actor: Actor, memory_id: UUID, number: int) -> tuple[Owner, Version]:
    def load() -> Version:
        version = found(_undecided().filter(memory_id=memory_id).first())
        theirs = waiting_for(actor.subject_id or found(version.worked_for_id)).select_related("memory__head")
        if isinstance(actor, AgentActor):
            theirs = theirs.filter(memory__purpose__in=actor.purposes)
        return found(theirs.filter(id=version.id).first())

    seen = load()
    owner = owners.lock(found(seen.worked_for_id))  # a person is always locked before what they share
    if seen.memory.is_shared:
        owner = owners.lock(seen.owner_id)
    version = load()
    if version.number != number:
        raise Conflict(_("This changed after you opened it. Read it again."), code="version_changed")
    return owner, version


def longest_waiting_for(subject_id: UUID) -> QuerySet[Version]:
    return waiting_for(subject_id).select_related("memory__head").order_by("created_at")
