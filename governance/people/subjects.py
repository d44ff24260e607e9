"""Finding people by the ids that hosts know them by, which are stored only encrypted."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import chain
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action, Decision
from governance.actors import Actor, AgentActor
from governance.db.locks import lock_name
from governance.errors import Conflict, Invalid, NotFound
from governance.events import NewEvent, record_all, record_whatever_follows
from governance.models import Alias, Departure, Owner, Subject
from governance.models.base import found
from governance.people import owners
from governance.people.choices import choices_of
from governance.people.context import Context, More, load_context
from governance.people.identifiers import normal_form, normal_forms
from governance.permissions import Permission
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


def with_aliases(actor: Actor, external_id: str | None) -> QuerySet[Subject]:
    """Return everyone whom the actor may list, or only the person with this id."""
    people = visible_subjects(actor).prefetch_related("aliases")
    if external_id is None:
        return people
    subject = find_subject(actor, external_id)
    return people.filter(id=subject.id) if subject else people.none()


def access_subject(actor: Actor, subject_id: UUID) -> Subject:
    """Someone who has been merged is found by their earlier id too, which old links and events have."""
    visible = visible_subjects(actor)
    merged = visible.filter(id__in=owners.merged_into([subject_id]).values("id"))
    return found(visible.filter(id=subject_id).first() or merged.first())


def context_for(actor: Actor, external_ids: Iterable[str | None], more: More | None = None) -> Context:
    """Load the context with the people of these ids, and the one whom the actor is confined to."""
    lookups = {}
    for name in filter(None, external_ids):
        with suppress(Invalid):  # `named_in` says what is wrong with it
            lookups[name] = lookups_of(actor, name)
    return load_context([actor.subject_id], lookups, more)


def find_subject(actor: Actor, external_id: str) -> Subject | None:
    return named_in(actor, context_for(actor, [external_id]), external_id)


def named_in(actor: Actor, context: Context, external_id: str | None) -> Subject | None:
    """Return the person, or None if we know nothing of them. A confined actor can name only its own."""
    if external_id is None:
        return None
    clean_id(external_id)
    subject = context.named.get(external_id)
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
    known = load_context(lookups=lookups).named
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
    rows = [row for each in new.values() for row in (Owner(id=each.id, scope=Scope.USER), each)]
    record_all(actor, (NewEvent(Action.SUBJECT_CREATED, each, each.id) for each in new.values()), rows)
    return {name: known.get(name) or new[clean_id(name)] for name in lookups}


def find_all(actor: Actor, external_ids: Iterable[str]) -> dict[str, Subject]:
    """Return those who are known, by the id that was asked for. It is not for a confined actor."""
    return dict(load_context(lookups={name: lookups_of(actor, name) for name in external_ids}).named)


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
    departures = Departure.objects.filter(lookup__in=list(chain(*lookups.values()))).order_by("created_at")
    times = {bytes(each.lookup): each.created_at for each in departures}
    return {
        name: max(moments)
        for name, own in lookups.items()
        if (moments := [times[each] for each in own if each in times])
    }


def _erased() -> Conflict:
    return Conflict(_("This person has been erased, so nothing is kept."), code="person_erased")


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


def subjects_with_teams(actor: Actor) -> QuerySet[Subject]:
    return visible_subjects(actor).prefetch_related("memberships__team")


def subjects_by_id(actor: Actor, subject_ids: Collection[UUID]) -> dict[UUID, Subject]:
    """Return these people by their present and earlier ids. Only compliance may know the erased ones."""
    people = Subject.objects.filter(id__in=subject_ids)
    return {
        each: person
        for person in ([*people, *owners.merged_into(subject_ids)] if subject_ids else [])
        if person.erased_at is None or actor.can(Permission.REQUESTS_READ)
        for each in person.all_ids
    }
