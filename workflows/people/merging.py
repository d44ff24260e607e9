"""Making one person of two. It is one transaction, so no one ever sees half of it."""

from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.actors import Actor, StaffActor, SystemActor
from governance.auth import authorisations
from governance.errors import Conflict, Forbidden
from governance.events import record
from governance.journal import people
from governance.models import AccessGrant, Alias, ApiKey, Owner, Subject, TeamMember
from governance.people import consents, holds, owners, subjects
from governance.permissions import Permission
from governance.vault import keys
from governance.vault.models import JournalEntry
from governance.vocabulary import Scope
from memories.access.loaders import live
from memories.lifecycle import restrictions
from memories.models import Block, Version
from memories.review import consent
from workflows.models.privacy import PrivacyRequest
from workflows.models.runs import Run
from workflows.models.sessions import Session
from workflows.models.threads import Thread
from workflows.people import aliases, moving, reconciling

_MERGED = "subject.merged"


@dataclass(frozen=True, kw_only=True)
class Effect:
    """What a merge carries over, and what it then does. It holds counts, and no private text."""

    memories: int = 0
    sessions: int = 0
    runs: int = 0
    aliases: int = 0
    teams: int = 0
    blocks: int = 0
    keys: int = 0
    holds: int | None = None  # None for whoever may not know of holds and requests
    open_requests: int | None = None
    erasure_asked: bool | None = None  # for either of them, so that it will take the data of both
    deleted: int = 0  # memories of one, for a purpose or category that the other has said no to
    set_aside: int = 0
    paused: int = 0
    ended_purposes: tuple[str, ...] = ()
    learning_paused: bool = False
    recall_paused: bool = False
    restricted: bool = False


def preview(actor: Actor, former: Subject, person: Subject) -> Effect:
    _check(actor, former, person)
    return _effect(actor, former, person, reconciling.plan(former, person))


def merge(actor: Actor, former: Subject, person: Subject, *, may_delete: int | None = None) -> Effect:
    """`may_delete` is how many memories a preview said would go. With more, nothing is done."""
    _check(actor, former, person)
    subjects.lock_ids(subjects.lookups_held(former.id))
    former, person = _lock(former.id, person.id)
    planned = reconciling.plan(former, person)
    effect = _effect(actor, former, person, planned)
    if may_delete is not None and effect.deleted > may_delete:
        message = _("The merge would delete more than the preview said. Look at it again.")
        raise Conflict(message, code="preview_changed")
    for each in (former, person):
        people.keep(each.id)
    journal.write(_MERGED, [former.id], into=str(person.id), lookup=bytes(person.lookup).hex())
    _merge(actor, former, person, planned)
    record(
        actor,
        Action.SUBJECT_MERGED,
        person,
        subject_id=person.id,
        merged_id=former.id,
        **{name: getattr(effect, name) for name in ("memories", "deleted", "set_aside", "paused")},
    )
    return effect


def has_data(subject: Subject) -> bool:
    """A portal link, a recall or an objection makes a person too, of whom nothing has been kept."""
    kept = (model.objects.filter(subject_id=subject.id) for model in (Session, Run, Thread))
    return live().filter(owner_id=subject.id).exists() or any(each.exists() for each in kept)


def is_expected(subject: Subject) -> bool:
    """Whether they are here only because they objected, or had us restrict their data, before we met them."""
    asked = PrivacyRequest.objects.filter(subject_id=subject.id, nothing_held=True)
    return asked.exists() and not has_data(subject)


def _check(actor: Actor, former: Subject, person: Subject) -> None:
    actor.require(Permission.SUBJECTS_LINK)
    aliases.require_unbound(actor)
    if former == person:
        raise Conflict(_("Both ids belong to this person already."), code="same_person")
    # Otherwise an officer could read anyone's memories in their own portal, with no look on record.
    if isinstance(actor, StaffActor) and not actor.own_subject_ids.isdisjoint({former.id, person.id}):
        raise Forbidden(_("One of the two is you, so a colleague has to merge them."), code="own_record")


def _lock(former_id: UUID, person_id: UUID) -> tuple[Subject, Subject]:
    for subject_id in sorted((former_id, person_id)):
        subjects.lock_person(subject_id)
    # A recall takes no lock, and this keeps it from leaving a trace that names someone who is about to go.
    return Subject.objects.select_for_update().get(id=former_id), Subject.objects.get(id=person_id)


def _merge(actor: Actor, former: Subject, person: Subject, planned: reconciling.Plan) -> None:
    # A grant or an authorisation was for one of the two, and must not open the other's data.
    now, both = timezone.now(), [former.id, person.id]
    AccessGrant.objects.filter(subject_id__in=both, ended_at=None, expires_at__gt=now).update(ended_at=now)
    authorisations.end_all(actor, authorisations.Cause.IDS_CHANGED, subject_id__in=both)
    moving.move_rows(former, person)
    aliases.keep_former_id(actor, former, person)
    owner = owners.lock(person.id)
    since = owner.generation
    consents.store_choices(person.id, planned.choices.as_json())
    reconciling.carry_out(owner, planned)
    refused = Version.objects.filter(id__in=[each.id for each in planned.refused])
    consent.remove(actor, refused.only("owner_id"))
    moving.renew_digests(person.id, since)
    consent.release_covered(actor, owner)
    restrictions.follow_sources(actor, person.id)


def _effect(actor: Actor, former: Subject, person: Subject, planned: reconciling.Plan) -> Effect:
    theirs, choices = Q(subject_id=former.id), planned.choices
    effect = Effect(
        memories=live().filter(owner_id=former.id, expires_at__gt=timezone.now()).count(),
        sessions=Session.objects.filter(theirs).count() + Thread.objects.filter(theirs).count(),
        runs=Run.objects.filter(theirs).count(),
        aliases=Alias.objects.filter(theirs).count(),
        teams=TeamMember.objects.filter(theirs).count(),
        blocks=Block.objects.filter(owner_id=former.id, part_of=None).count(),
        keys=ApiKey.objects.filter(theirs, ends_at=None).count(),
        deleted=len(planned.deleted_ids),
        set_aside=sum(each.sets_aside for each in planned.clashes),
        paused=len(planned.to_pause),
        ended_purposes=tuple(sorted(filter(choices.has_ended, choices.stances))),
        learning_paused=choices.learning_paused,
        recall_paused=choices.recall_paused,
        restricted=choices.restricted,
    )
    if not actor.can(Permission.REQUESTS_READ):
        return effect
    requests = PrivacyRequest.objects.filter(PrivacyRequest.OPEN, subject_id__in=[former.id, person.id])
    return replace(
        effect,
        holds=holds.in_force().filter(theirs | Q(subject_ids__contains=[former.id])).count(),
        open_requests=requests.filter(theirs).count(),
        erasure_asked=requests.filter(type=PrivacyRequest.Type.ERASURE).exists(),
    )


@journal.replays(_MERGED)
def _merge_again(entry: JournalEntry) -> None:
    former = Subject.objects.filter(id=entry.target_id).first()
    if former is None:
        return
    person = _survivor(former, UUID(entry.facts["into"]), bytes.fromhex(entry.facts["lookup"]))
    owners.lock_all([former.id, person.id])
    if keys.living().filter(id__in=[former.id, person.id]).count() == 2:
        _merge(SystemActor(tenant_id=entry.tenant_id), former, person, reconciling.plan(former, person))
    else:
        moving.move_rows(former, person)  # they have been erased since, which a later entry repeats


def _survivor(former: Subject, person_id: UUID, lookup: bytes) -> Subject:
    """Someone met after the backup and then erased cannot be read back, and still has to take the rows."""
    if person := Subject.objects.filter(Q(id=person_id) | Q(lookup=lookup, erased_at=None)).first():
        return person
    Owner.objects.create(id=person_id, scope=Scope.USER, created_at=former.created_at)
    unreadable = Subject.objects.values_list("external_id", flat=True).get(id=former.id)
    return Subject.objects.create(id=person_id, lookup=lookup, external_id=unreadable)
