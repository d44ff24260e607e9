"""Finding people by the ids that hosts know them by, which are stored only encrypted."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from itertools import chain
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from audit.inserting import insert
from audit.vocabulary import Action, Decision
from governance.actors import Actor, AgentActor
from governance.db.locks import lock_name
from governance.errors import Conflict, Invalid, NotFound
from governance.events import NewEvent, record_all, record_whatever_follows
from governance.models import Alias, Departure, Owner, Subject
from governance.models.base import found
from governance.people import owners
from governance.people.choices import choices_of
from governance.people.identifiers import normal_form, normal_forms
from governance.permissions import Permission
from governance.prepared import prepared
from governance.tenancy import current_tenant_id
from governance.vault import keys
from governance.vocabulary import AliasType, Scope

MAX_EXTERNAL_ID = 256


def visible_subjects(actor: Actor) -> QuerySet[Subject]:
    actor.require(Permission.SUBJECTS_LIST)
    subjects = Subject.objects.all()
    if not actor.can(Permission.REQUESTS_READ):
        subjects = subjects.filter(erased_at=None)  # what is left of the others is compliance's concern
    return subjects.filter(id=actor.subject_id) if actor.subject_id else subjects


def access_subject(actor: Actor, subject_id: UUID) -> Subject:
    """Someone who has been merged is found by their earlier id too, which old links and events have."""
    visible = visible_subjects(actor)
    merged = visible.filter(id__in=owners.merged_into([subject_id]).values("id"))
    return found(visible.filter(id=subject_id).first() or merged.first())


def find_subject(actor: Actor, external_id: str) -> Subject | None:
    """Return the person, or None if we know nothing of them. A confined actor can name only its own."""
    subject = find_all(actor, [external_id]).get(external_id)
    if actor.subject_id and (subject is None or subject.id != actor.subject_id):
        # The caller learns nothing from this, but the trail does.
        denial = NewEvent(
            Action.ACCESS_DENIED, None, subject.id if subject else None, Decision.DENY, "other_person"
        )
        record_whatever_follows(actor, denial)
        raise NotFound
    return subject


def ensure_subject(actor: Actor, external_id: str) -> Subject:
    if subject := find_subject(actor, external_id):
        return subject
    return register_all(actor, [external_id])[external_id]


def register_all(actor: Actor, external_ids: Iterable[str]) -> dict[str, Subject]:
    """Register people whom `find_subject` has not found, unless someone else has got there first."""
    lookups = {name: lookups_of(actor, name) for name in external_ids}
    lock_ids(chain(*lookups.values()))
    known = _find_all(lookups)
    strangers = {clean_id(name): each for name, each in lookups.items() if name not in known}
    erased = _erased_times(strangers)
    if isinstance(actor, AgentActor) and any(actor.started_at < moment for moment in erased.values()):
        raise _erased()
    new = {
        name: Subject(
            lookup=literal,
            normal_lookup=next(iter(normal), None),
            external_id=name,
            afresh_since=erased.get(name),
        )
        for name, (literal, *normal) in strangers.items()
    }
    keys.create(current_tenant_id(), *(each.id for each in new.values()))
    insert([Owner(id=each.id, scope=Scope.USER) for each in new.values()])
    insert(list(new.values()))
    record_all(actor, (NewEvent(Action.SUBJECT_CREATED, each, each.id) for each in new.values()))
    return {name: known.get(name) or new[clean_id(name)] for name in lookups}


def find_all(actor: Actor, external_ids: Iterable[str]) -> dict[str, Subject]:
    """Return those who are known, by the id that was asked for. It is not for a confined actor."""
    return _find_all({name: lookups_of(actor, name) for name in external_ids})


def lock_ids(lookups: Iterable[bytes]) -> None:
    """Take turns with whoever else is giving one of these ids to a person."""
    for lookup in sorted(set(lookups)):  # in one order, so that two callers cannot wait for each other
        lock_name(lookup)


def lock_person(subject_id: UUID) -> Owner:
    """Lock a person in order to keep something new about them."""
    owner = owners.lock(subject_id)
    if choices_of(subject_id).erased:
        raise _erased()
    return owner


def leaving_ids() -> QuerySet[Subject, UUID]:
    """Return those whose erasure has begun. What is left of them, under a hold, is for no agent."""
    return Subject.objects.filter(erased_at__isnull=False).values_list("id", flat=True)


def bearers(lookups: Collection[bytes]) -> QuerySet[Subject]:
    """Return whoever has one of these ids: the present person, and any whose erasure has not ended."""
    aliased = Alias.objects.filter(lookup__in=lookups).values_list("subject_id", flat=True)
    # One query for each partial index, which an OR could not use.
    present = Subject.objects.filter(lookup__in=lookups, erased_at=None)
    leaving = Subject.objects.filter(lookup__in=lookups, erased_at__isnull=False)
    ids = aliased.order_by().union(*(each.values_list("id", flat=True) for each in (present, leaving)))
    return Subject.objects.filter(id__in=list(ids)).order_by(F("erased_at").desc(nulls_first=True))


def selves(subject_id: UUID) -> QuerySet[Subject, UUID]:
    """Someone who comes back during their erasure is a new subject, and still the one whose data is held."""
    return bearers(lookups_held(subject_id)).values_list("id", flat=True)


def lookups_held(subject_id: UUID) -> list[bytes]:
    """Return the digests of all of a person's ids, their own first. It needs no key."""
    own = Subject.objects.filter(id=subject_id).values_list("lookup", "normal_lookup").first() or ()
    aliases = Alias.objects.filter(subject_id=subject_id).values_list("lookup", flat=True)
    return list(dict.fromkeys(bytes(each) for each in (*own, *aliases) if each))


def erased_at(actor: Actor, external_id: str) -> datetime | None:
    return _erased_times({external_id: lookups_of(actor, external_id)}).get(external_id)


def _erased_times(lookups: Mapping[str, list[bytes]]) -> dict[str, datetime]:
    """Return when each was last erased. Nothing that was learned before then may be kept."""
    departures = _departures(list(chain(*lookups.values()))) if lookups else []
    times = {bytes(each.lookup): each.created_at for each in departures}
    return {
        name: max(moments)
        for name, own in lookups.items()
        if (moments := [times[each] for each in own if each in times])
    }


@prepared
def _departures(lookups: list[bytes]) -> QuerySet[Departure]:
    return Departure.objects.filter(lookup__any=lookups).order_by("created_at")


def _erased() -> Conflict:
    return Conflict(_("This person has been erased, so nothing is kept."), code="person_erased")


def _find_all(lookups: Mapping[str, list[bytes]]) -> dict[str, Subject]:
    """A person's own id comes before anyone's alias, and a literal alias before a normal form."""
    own = {bytes(each.lookup): each for each in _with_lookups([each[0] for each in lookups.values()])}
    known = {name: own[each[0]] for name, each in lookups.items() if each[0] in own}
    others = {name: each for name, each in lookups.items() if name not in known}
    if aliases := _aliases_with(list(chain(*others.values()))) if others else []:
        people = Subject.objects.in_bulk([each.subject_id for each in aliases])
        aliased = {
            bytes(each.lookup): people[each.subject_id] for each in aliases if each.subject_id in people
        }
        for name, each in others.items():
            if subject := next(filter(None, map(aliased.get, each)), None):
                known[name] = subject
    return known


@prepared
def _with_lookups(lookups: list[bytes]) -> QuerySet[Subject]:
    return Subject.objects.filter(lookup__any=lookups, erased_at=None)


@prepared
def _aliases_with(lookups: list[bytes]) -> QuerySet[Alias]:
    return Alias.objects.filter(lookup__any=lookups, ended=False)


def spellings(subject: Subject) -> list[str]:
    """Return every id under which another system may know the person, their own first."""
    aliases = subject.aliases.all()
    forms = (form for each in aliases for form in (each.value, normal_form(each.type, each.value)) if form)
    return list(dict.fromkeys([subject.external_id, *forms]))


def lookup_of(actor: Actor, external_id: str, kind: str = AliasType.ID) -> bytes:
    """`external_id` is in the normal form of its kind."""
    label = "subject" if kind == AliasType.ID else kind
    return keys.cipher(keys.TenantKey.LOOKUP.id(actor.tenant_id)).digest(label, clean_id(external_id))


def lookups_of(actor: Actor, external_id: str) -> list[bytes]:
    """Return the digest of the id as it stands, and then as an email address or phone number if it is one."""
    forms = normal_forms(clean_id(external_id))
    return [lookup_of(actor, form, kind) for kind, form in forms.items()]


def clean_id(external_id: str) -> str:
    cleaned = unicodedata.normalize("NFC", external_id).strip()
    if cleaned in {"", "*"}:
        raise Invalid("subject", _("Name one person: an empty id or * is not allowed."))
    if len(cleaned) > MAX_EXTERNAL_ID:
        raise Invalid("subject", _("An id can have up to %d characters.") % MAX_EXTERNAL_ID)
    if any(unicodedata.category(character) in {"Cc", "Cs"} for character in cleaned):
        raise Invalid("subject", _("An id cannot hold control characters."))
    return cleaned
