"""A person's choices, and what follows from them for their memories.

Recall checks the choices itself, so a withdrawal holds from its commit whatever happens to the rest.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.models import Event
from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.errors import Invalid
from governance.events import record
from governance.grants import trail
from governance.models import ConsentRecord, Owner, Purpose, Subject
from governance.people import consents, owners
from governance.people.choices import LEARNING, Choices, choices_of
from governance.people.consents import Act
from governance.people.subjects import ensure_subject, find_subject, lock_person
from governance.permissions import Permission
from governance.policy.purposes import all_purposes, purpose_for
from governance.vault.models import JournalEntry
from governance.vocabulary import Category
from memories.access.loaders import reachable
from memories.lifecycle import blocks, deletion
from memories.models import Block, Memory, Version
from memories.review import progress
from memories.vocabulary import Awaits, State, Status


@action(Permission.CONSENTS_WRITE)
def choose(
    actor: Actor, subject: str | None, purpose: str | None, granted: bool, categories: Collection[str] = ()
) -> ConsentRecord:
    if not set(categories) <= set(Category.values):
        raise Invalid("categories", _("Choose among: %s.") % ", ".join(Category.values))
    chosen = purpose_for(actor, purpose)
    return choose_locked(actor, _lock_person(actor, subject), chosen, granted, set(categories))


def choose_locked(
    actor: Actor, person: Owner, purpose: Purpose, granted: bool, categories: Collection[str]
) -> ConsentRecord:
    ending = Act.WITHDRAWN if categories or purpose.needs_consent else Act.OBJECTED
    kept = consents.keep_record(actor, person.id, purpose, Act.GRANTED if granted else ending, categories)
    before = choices_of(person.id)
    after = before.after(purpose, granted, categories)
    if before.has_ended(purpose.slug) != after.has_ended(purpose.slug):
        after = _timed(person.id, after, purpose.slug, stops=after.has_ended(purpose.slug))
    consents.save_choices(person.id, after, kept)
    if granted:
        kept.released_ids = _release(actor, person, purpose)
        kept.save(update_fields=["released_ids"])
    else:
        remove(actor, affected_by_withdrawal(person.id, purpose.slug, categories))
    return kept


@action(Permission.CONSENTS_WRITE)
def set_pauses(
    actor: Actor, subject: str | None, *, learning: bool | None = None, recall: bool | None = None
) -> Choices:
    person = _lock_person(actor, subject)
    before = choices_of(person.id)
    after = replace(
        before,
        learning_paused=before.learning_paused if learning is None else learning,
        recall_paused=before.recall_paused if recall is None else recall,
    )
    if after.learning_paused != before.learning_paused:
        after = _timed(person.id, after, LEARNING, stops=after.learning_paused)
    if after != before:
        consents.save_choices(person.id, after)
    for what, was, now in (
        ("learning", before.learning_paused, after.learning_paused),
        ("recall", before.recall_paused, after.recall_paused),
    ):
        if was != now:
            event = Action.SUBJECT_PAUSED if now else Action.SUBJECT_RESUMED
            record(actor, event, Subject(id=person.id), subject_id=person.id, **{what: True})
    return choices_of(person.id)


def released_by(actor: Actor, kept: ConsentRecord) -> list[Memory]:
    return list(
        reachable(actor)
        .filter(id__in=kept.released_ids, status=Status.ACTIVE, expires_at__gt=timezone.now())
        .order_by("created_at")
    )


def _timed(subject_id: UUID, choices: Choices, what: str, *, stops: bool) -> Choices:
    """Note when learning stops and starts, so that what is said in between is not learned afterwards."""
    now = timezone.now()
    if stops:
        return choices.stopping(what, now)
    return choices.resuming(what, choices.stopped_at.get(what) or _stopped_at(subject_id, what) or now, now)


def _stopped_at(subject_id: UUID, what: str) -> datetime | None:
    """Return when learning stopped. For choices that were stored without a time, the trail has it."""
    stops = (
        Q(action=Action.SUBJECT_PAUSED, details__learning=True)
        if what == LEARNING
        else Q(action=Action.CONSENT_WITHDRAWN, details__purpose=what, details__categories=0)
    )
    theirs = Event.objects.filter(stops, subject_id__in=trail.all_ids_of(subject_id))
    return theirs.order_by("-timestamp").values_list("timestamp", flat=True).first()


@dataclass(frozen=True, repr=False)
class Loss:
    """What a withdrawal would delete."""

    memories: list[Version]  # each goes whole; the shared ones rested on their agreement
    wordings: int  # earlier or waiting ones, of memories that stay

    @property
    def memory_ids(self) -> list[UUID]:
        return [each.memory_id for each in self.memories]


@action(Permission.CONSENTS_WRITE)
def foresee_withdrawal(
    actor: Actor, subject: str | None, purpose: str | None, categories: Collection[str] = ()
) -> Loss:
    slug = purpose_for(actor, purpose).slug
    if subject is None and actor.subject_id is None:
        raise Invalid("subject", _("Name the person whose choice this is."))
    person = find_subject(actor, subject) if subject is not None else None
    subject_id = person.id if person else actor.subject_id
    affected = affected_by_withdrawal(subject_id, slug, categories) if subject_id else []
    heads = Version.objects.filter(id__in=[each.id for each in affected if each.memory.head_id == each.id])
    memories = list(heads.select_related("memory").defer("embedding").order_by("-created_at"))
    going = {each.memory_id for each in memories}
    return Loss(memories, sum(each.memory_id not in going for each in affected))


def affected_by_withdrawal(subject_id: UUID, purpose: str, categories: Collection[str]) -> list[Version]:
    """Return their private versions, and the shared ones that rest on their agreement."""
    theirs = Version.objects.filter(
        Q(owner_id=subject_id) | Q(needed_agreement=True),
        worked_for_id=subject_id,
        memory__purpose=purpose,
        memory__head__isnull=False,
    )
    found = theirs.select_related("memory").defer("content", "embedding")
    if not categories:
        return list(found)
    return [each for each in found.exclude(categories=None) if set(categories) & set(each.categories or ())]


def _lock_person(actor: Actor, subject: str | None) -> Owner:
    subject_id = actor.subject_id if subject is None else ensure_subject(actor, subject).id
    if subject_id is None:
        raise Invalid("subject", _("Name the person whose choice this is."))
    return lock_person(subject_id)


def release_covered(actor: Actor, person: Owner) -> None:
    """Let through whatever waits for a consent that the person has by now."""
    for purpose in all_purposes().values():
        _release(actor, person, purpose)


def _release(actor: Actor, person: Owner, purpose: Purpose) -> list[UUID]:
    """Return the memories that wait for nothing any more."""
    covered = waiting_on(person.id, purpose, choices_of(person.id))
    for version in covered:
        progress.clear(actor, person, version, Awaits.CONSENT)
    return [each.memory_id for each in covered if not each.awaits]


def waiting_on(subject_id: UUID, purpose: Purpose, choices: Choices) -> list[Version]:
    """Return what waits for a consent that these choices give. A repeat of something declined waits on."""
    waiting = Version.objects.filter(
        owner_id=subject_id,
        state=State.PENDING,
        awaits__contains=[Awaits.CONSENT],
        expires_at__gt=timezone.now(),
        memory__purpose=purpose.slug,
        memory__head__isnull=False,
    )
    refused = list(Block.objects.filter(owner_id=subject_id))
    return [
        each
        for each in waiting.select_related("memory__head").order_by("created_at")
        if choices.cover(purpose, each.categories or ())
        and not blocks.first_covering([one for one in refused if one.created_at > each.created_at], each)
    ]


def remove(actor: Actor, affected: Iterable[Version]) -> None:
    by_owner: dict[UUID, list[UUID]] = {}
    for version in affected:
        by_owner.setdefault(version.owner_id, []).append(version.id)
    for owner_id in sorted(by_owner):
        deletion.remove_versions(actor, owners.lock(owner_id), by_owner[owner_id])


@journal.replays(consents.CHANGED)
def _choose_again(entry: JournalEntry) -> None:
    if not Subject.objects.filter(id=entry.target_id).exists():
        return
    person, system = owners.lock(entry.target_id), SystemActor(tenant_id=entry.tenant_id)
    before = choices_of(person.id)
    consents.restore_choices(entry)
    after = choices_of(person.id)
    for slug in all_purposes():
        withdrawn = set(before.on(slug).categories) - set(after.on(slug).categories)
        if after.has_ended(slug) or withdrawn:
            remove(
                system, affected_by_withdrawal(person.id, slug, () if after.has_ended(slug) else withdrawn)
            )
