"""A person's choices, and what follows from them for their memories.

Recall checks the choices itself, so a withdrawal holds from its commit whatever happens to the rest.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import consents, journal, owners
from governance.acting import action
from governance.actors import Actor, SystemActor
from governance.choices import Choices, choices_of
from governance.consents import Act
from governance.errors import Invalid
from governance.events import record
from governance.models import ConsentRecord, Owner, Purpose, Subject
from governance.permissions import Permission
from governance.purposes import all_purposes, purpose_for
from governance.subjects import ensure_subject, lock_person
from governance.vault.models import JournalEntry
from governance.vocabulary import Category
from memories import deletion, progress
from memories.models import Version
from memories.vocabulary import Awaits, State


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
    consents.save_choices(person.id, choices_of(person.id).after(purpose, granted, categories), kept)
    if granted:
        _release(actor, person, purpose)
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


def _release(actor: Actor, person: Owner, purpose: Purpose) -> None:
    waiting = Version.objects.filter(
        owner=person,
        state=State.PENDING,
        awaits__contains=[Awaits.CONSENT],
        expires_at__gt=timezone.now(),
        memory__purpose=purpose.slug,
        memory__head__isnull=False,
    )
    for version in waiting.select_related("memory__head"):
        if choices_of(person.id).cover(purpose, version.categories or ()):
            progress.clear(actor, person, version, Awaits.CONSENT)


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
