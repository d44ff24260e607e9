"""The two ways of saying that ids belong together: an alias, and a merge."""

from dataclasses import dataclass

from governance.actions import action
from governance.actors import Actor
from governance.errors import Invalid, NotFound
from governance.models import Alias, Subject
from governance.people import subjects
from governance.permissions import Permission
from governance.vocabulary import AliasType
from workflows.people import aliases, merging


@dataclass(frozen=True)
class Merge:
    person: Subject | None  # None in a preview, if `into` is new
    merged: bool  # False if there was no second person: the id was theirs already, or no one's
    effect: merging.Effect


@action(Permission.SUBJECTS_LINK)
def add_alias(actor: Actor, subject: str, alias: str, type: str) -> tuple[Alias, bool]:
    """Return the alias, and whether it is new."""
    aliases.require_unbound(actor)
    person = aliases.person_named(actor, subject)
    try:
        return aliases.add(actor, person, type, alias)
    except aliases.Taken as taken:
        if not merging.is_expected(taken.holder):
            raise
        merging.merge(actor, taken.holder, person)
        return aliases.add(actor, person, type, alias)[0], True


@action(Permission.SUBJECTS_LINK)
def preview_merge(actor: Actor, subject: str, into: str) -> Merge:
    former, person = _both(actor, subject, into)
    if former is None or former == person:
        return Merge(person, False, merging.Effect())
    return Merge(person, True, merging.preview(actor, former, person or Subject(choices=None)))


@action(Permission.SUBJECTS_LINK)
def merge(actor: Actor, subject: str, into: str, may_delete: int | None = None) -> Merge:
    """Whoever has both ids afterwards is known by `into`. Doing it again changes nothing."""
    former, person = _both(actor, subject, into)
    person = person or aliases.person_named(actor, into, "into")
    if former is None and not aliases.add_spellings(actor, person, subject):
        aliases.add(actor, person, AliasType.ID, subject)
    if former is None or former == person:
        return Merge(person, False, merging.Effect())
    return Merge(person, True, merging.merge(actor, former, person, may_delete=may_delete))


def _both(actor: Actor, subject: str, into: str) -> tuple[Subject | None, Subject | None]:
    aliases.require_unbound(actor)
    former = subjects.find_subject(actor, subject)
    try:
        person = subjects.find_subject(actor, into)
    except Invalid as refusal:
        raise Invalid("into", refusal.message) from None
    if former is None and person is None:
        raise NotFound
    return former, person
