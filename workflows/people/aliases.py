"""Giving a person further ids, and taking them away."""

from contextlib import suppress
from uuid import UUID, uuid5

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.auth import authorisations
from governance.errors import Conflict, Forbidden, Invalid
from governance.events import record
from governance.journal import people
from governance.models import Alias, Subject
from governance.models.base import found
from governance.people import holds, owners, subjects
from governance.people.identifiers import normal_form, sure_forms
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from governance.vocabulary import AliasType

MAX_ALIASES = 100
_ADDED, _REMOVED = "alias.added", "alias.removed"


class Taken(Conflict):
    code = "alias_taken"

    def __init__(self, holder: Subject) -> None:
        super().__init__(_("Someone else has that id. If they are the same person, merge the two."))
        self.holder = holder


def require_unbound(actor: Actor) -> None:
    if actor.subject_id:
        raise Forbidden(_("A key that is bound to one person cannot link people."), code="bound_key")


def visible_aliases(actor: Actor) -> QuerySet[Alias]:
    actor.require(Permission.SUBJECTS_LIST, Permission.SUBJECTS_LINK)
    aliases = Alias.objects.filter(ended=False).select_related("subject")
    return aliases.filter(subject_id=actor.subject_id) if actor.subject_id else aliases


def access_alias(actor: Actor, subject_id: UUID, alias_id: UUID) -> Alias:
    return found(visible_aliases(actor).filter(subject_id=subject_id, id=alias_id).first())


def person_named(actor: Actor, external_id: str, field: str = "subject") -> Subject:
    """A host may link someone before their first memory. From staff, an unknown id is more likely a slip."""
    if not isinstance(actor, StaffActor):
        return subjects.ensure_subject(actor, external_id)
    if subject := subjects.find_subject(actor, external_id):
        return subject
    raise Invalid(field, _("No one has that id or alias."), code="unknown_subject")


def add(actor: Actor, subject: Subject, kind: str, value: str) -> tuple[Alias, bool]:
    """Return the alias, and whether it is new."""
    alias = Alias(subject=subject, type=kind, value=_cleaned(value))
    alias.lookup = subjects.lookup_of(actor, _normal_form(kind, alias.value), kind)
    lookups = subjects.lookups_of(actor, alias.value)
    subjects.lock_ids(lookups)
    subjects.lock_person(subject.id)
    if holder := _other_holder(actor, alias):
        raise Taken(holder)
    if earlier := subject.aliases.filter(lookup=alias.lookup).first():
        return earlier, False
    if subject.aliases.count() >= MAX_ALIASES:
        raise Conflict(_("A person can have up to %d aliases.") % MAX_ALIASES, code="too_many_aliases")
    people.keep(subject.id)
    journal.write_row(_ADDED, alias, subject.id)
    _save(alias)
    record(actor, Action.ALIAS_ADDED, alias, subject_id=subject.id, type=kind)
    return alias, True


def add_spellings(actor: Actor, subject: Subject, external_id: str) -> bool:
    """Let an address or number find them however it is written, unless one spelling is someone else's."""
    for kind in sure_forms(subjects.clean_id(external_id)).keys() - {AliasType.ID}:
        with suppress(Taken):
            add(actor, subject, kind, external_id)
            return True
    return False


def keep_former_id(actor: Actor, former: Subject, person: Subject) -> None:
    """Make a merged person's id an alias. Its own id follows from theirs, so a replay makes the same row."""
    for kind, form in reversed(sure_forms(former.external_id).items()):
        alias = Alias(id=uuid5(former.id, "alias"), subject=person, type=kind, value=former.external_id)
        alias.lookup = subjects.lookup_of(actor, form, kind)
        is_free = not Alias.objects.filter(lookup=alias.lookup, ended=False).exists()
        if is_free and (kind == AliasType.ID or not _other_holder(actor, alias)):
            _save(alias)
            return


@action(Permission.SUBJECTS_LINK)
def remove(actor: Actor, alias_id: UUID) -> Alias:
    """What was remembered under the alias stays with its person."""
    require_unbound(actor)
    wanted = visible_aliases(actor).filter(id=alias_id)
    owners.lock(found(wanted.first()).subject_id)
    alias = found(wanted.first())
    if holds.is_held(alias.subject_id):
        raise Conflict(_("A legal hold keeps this person’s ids as they are for now."), code="held")
    record(actor, Action.ALIAS_REMOVED, alias, subject_id=alias.subject_id, type=alias.type)
    journal.write(_REMOVED, [alias.id])
    if alias.type == AliasType.EMAIL:
        authorisations.end_all(actor, authorisations.Cause.IDS_CHANGED, subject_id=alias.subject_id)
    _delete(alias.id)
    return alias


def _cleaned(value: str) -> str:
    try:
        return subjects.clean_id(value)
    except Invalid as refusal:
        raise Invalid("alias", refusal.message) from None


def _normal_form(kind: str, value: str) -> str:
    if form := normal_form(kind, value):
        return form
    if kind == AliasType.EMAIL:
        raise Invalid("alias", _("This is not an email address, such as mara@example.com."))
    raise Invalid("alias", _("This is not a whole phone number, such as +44 20 7946 0018."))


def _other_holder(actor: Actor, alias: Alias) -> Subject | None:
    """Return anyone else whom this id finds, or whose own id is another spelling of it."""
    holder = subjects.find_subject(actor, alias.value)
    if holder and holder != alias.subject:
        return holder
    others = Subject.objects.filter(erased_at=None).exclude(id=alias.subject_id)
    return (
        others.filter(normal_lookup=alias.lookup).first()
        or others.filter(aliases__lookup=alias.lookup, aliases__ended=False).first()
    )


def _save(alias: Alias) -> None:
    Alias.objects.bulk_create([alias], ignore_conflicts=True)
    Subject.objects.filter(id=alias.subject_id).update(indexed=False)


def _delete(alias_id: UUID) -> None:
    journal.forget_row(_ADDED, alias_id)
    Subject.objects.filter(aliases__id=alias_id).update(indexed=False)
    Alias.objects.filter(id=alias_id).delete()


@journal.replays(_ADDED)
def _add_again(entry: JournalEntry) -> None:
    alias = journal.read_row(entry, Alias)
    if alias and Subject.objects.filter(id=alias.subject_id, erased_at=None).exists():
        _save(alias)


@journal.replays(_REMOVED)
def _remove_again(entry: JournalEntry) -> None:
    _delete(entry.target_id)
