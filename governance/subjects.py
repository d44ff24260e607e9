"""Finding people by the ids that hosts know them by, which are stored only encrypted."""

import unicodedata
from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from audit.inserting import insert
from audit.vocabulary import Action, Decision
from governance import owners
from governance.actors import Actor, AgentActor
from governance.choices import choices_of
from governance.errors import Conflict, Invalid, NotFound
from governance.events import Happening, record_all, record_whatever_follows
from governance.identifiers import normal_form, normal_forms
from governance.locks import lock_name
from governance.models import Alias, Departure, Owner, Subject
from governance.models.base import found
from governance.permissions import Permission
from governance.prepared import only, prepared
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
    return found(visible_subjects(actor).filter(id=subject_id).first())


def find_subject(actor: Actor, external_id: str) -> Subject | None:
    """Return the person, or None if we know nothing of them. A confined actor can name only its own."""
    lookups = lookups_of(actor, external_id)
    subject = only(_with_lookup(lookups[0])) or _first_with_alias(lookups)
    if actor.subject_id and (subject is None or subject.id != actor.subject_id):
        # The caller learns nothing from this, but the trail does.
        denial = Happening(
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
    lookups = {name: lookup_of(actor, name) for name in external_ids}
    for lookup in sorted(lookups.values()):  # in one order, so that two callers cannot wait for each other
        lock_name(lookup)
    known = {bytes(each.lookup): each for each in _with_lookups(list(lookups.values()))}
    names = {lookup: name for name, lookup in lookups.items() if lookup not in known}
    erased = erased_times(names)
    if isinstance(actor, AgentActor) and any(actor.started_at < moment for moment in erased.values()):
        raise _erased()
    new = {
        lookup: Subject(lookup=lookup, external_id=clean_id(name), afresh_since=erased.get(lookup))
        for lookup, name in names.items()
    }
    keys.create(current_tenant_id(), *(each.id for each in new.values()))
    insert([Owner(id=each.id, scope=Scope.USER) for each in new.values()])
    insert(list(new.values()))
    record_all(actor, (Happening(Action.SUBJECT_CREATED, each, each.id) for each in new.values()))
    known |= new
    return {name: known[lookup] for name, lookup in lookups.items()}


def lock_person(subject_id: UUID) -> Owner:
    """Lock a person in order to keep something new about them."""
    owner = owners.lock(subject_id)
    if choices_of(subject_id).erased:
        raise _erased()
    return owner


def leaving_ids() -> QuerySet[Subject, UUID]:
    """Return those whose erasure has begun. What is left of them, under a hold, is for no agent."""
    return Subject.objects.filter(erased_at__isnull=False).values_list("id", flat=True)


def selves(subject_id: UUID) -> QuerySet[Subject, UUID]:
    """Someone who comes back during their erasure is a new subject, and still the one whose data is held."""
    lookup = Subject.objects.filter(id=subject_id).values("lookup")
    return Subject.objects.filter(lookup__in=lookup).values_list("id", flat=True)


def erased_at(actor: Actor, external_id: str) -> datetime | None:
    return only(_last_departure(lookup_of(actor, external_id)))


@prepared
def _last_departure(lookup: bytes) -> QuerySet[Departure, datetime]:
    return (
        Departure.objects.filter(lookup=lookup)
        .order_by("-created_at")
        .values_list("created_at", flat=True)[:1]
    )


def erased_times(lookups: Iterable[bytes]) -> dict[bytes, datetime]:
    """Return when each was last erased. Nothing that was learned before then may be kept."""
    latest = Departure.objects.filter(lookup__in=lookups).values_list("lookup").annotate(Max("created_at"))
    return {bytes(lookup): moment for lookup, moment in latest}


def _erased() -> Conflict:
    return Conflict(_("This person has been erased, so nothing is kept."), code="person_erased")


@prepared
def _with_lookup(lookup: bytes) -> QuerySet[Subject]:
    return Subject.objects.filter(lookup=lookup, erased_at=None)


@prepared
def _with_lookups(lookups: list[bytes]) -> QuerySet[Subject]:
    return Subject.objects.filter(lookup__any=lookups, erased_at=None)


def _first_with_alias(lookups: list[bytes]) -> Subject | None:
    aliases = _aliases_with(lookups)
    return min(aliases, key=lambda each: lookups.index(bytes(each.lookup))).subject if aliases else None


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
