"""Placing a hold, and changing who answers for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.db.changes import assign
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.models import Hold, Staff, Subject
from governance.models.base import found
from governance.people import holds, owners, subjects
from governance.permissions import Permission, Role
from governance.tenancy import INSTALLATION_ID, within
from memories.models import Memory, Version
from memories.versions import held
from workflows.compliance.holds import journalling
from workflows.compliance.requests.wording import clean
from workflows.people import index

MAX_MEMORIES = 1000
MAX_MATTER = 200
USUAL_REVIEW = timedelta(days=180)


@dataclass(frozen=True, kw_only=True)
class Terms:
    reason: str
    subject: str | None = None
    subject_id: UUID | None = None  # in place of `subject`
    create_subject: bool = False  # if no one has that id, hold whatever comes under it
    memories: Sequence[UUID] | None = None  # None for all that is kept about the person
    matter: str = ""
    ground: str = Hold.Ground.LEGAL_CLAIMS
    owner_id: UUID | None = None
    review_on: date | None = None


class UnknownSubject(Conflict):
    code = "unknown_subject"

    def __init__(self, similar: Sequence[Subject]) -> None:
        super().__init__(
            _("No one has that id or alias, so no hold was placed. Check it, or confirm that they are new.")
        )
        self.similar = similar


def visible_holds(actor: Actor) -> QuerySet[Hold]:
    actor.require(Permission.REQUESTS_READ)
    return Hold.objects.all()


def in_force(actor: Actor) -> QuerySet[Hold]:
    return visible_holds(actor).filter(released_at=None)


def access_hold(actor: Actor, hold_id: UUID) -> Hold:
    return found(visible_holds(actor).filter(id=hold_id).first())


def holds_of(actor: Actor, external_id: str) -> QuerySet[Hold]:
    named = subjects.bearers(subjects.lookups_of(actor, external_id))
    return visible_holds(actor).filter(subject_id__in=[each for person in named for each in person.all_ids])


def similar_but_not_held(hold: Hold) -> list[Subject]:
    """Return those who may be the held person under another spelling, and whom no hold covers."""
    person = Subject.objects.filter(id__in=[hold.subject_id]).first() if hold.is_on_a_person else None
    if person is None or hold.released_at:
        return []
    return [each for each in index.people_like(person.external_id) if not holds.is_held(each.id)]


def officers() -> QuerySet[Staff]:
    return Staff.objects.filter(removed_at=None, roles__contains=[Role.COMPLIANCE]).select_related("user")


@action(Permission.HOLDS_WRITE)
def place(actor: Actor, terms: Terms) -> Hold:
    """Place a hold. It applies from its commit on, also to an erasure that is under way."""
    staff_id = actor.id if isinstance(actor, StaffActor) else None
    hold = Hold(
        matter=clean("matter", terms.matter, limit=MAX_MATTER),
        ground=terms.ground,
        reason=clean("reason", terms.reason, required=True),
        owner_id=_officer(terms.owner_id) or staff_id,
        review_on=_coming(terms.review_on or timezone.localdate() + USUAL_REVIEW),
        placed_by_id=staff_id,
    )
    people = _lock_people(actor, terms)
    if terms.memories is None:
        hold.subject_id, hold.subject_ids = people[0], people
    else:
        hold.subject_id, hold.memory_ids = (
            _lock_chosen(actor, terms.memories, people),
            sorted(set(terms.memories)),
        )
    lock_covered(hold)
    hold.save()
    journalling.placed(hold)
    _record(actor, Action.HOLD_PLACED, hold, ground=hold.ground, memories=hold.memory_ids)
    return hold


@action(Permission.HOLDS_WRITE)
def change(actor: Actor, hold_id: UUID, /, **changes: Any) -> Hold:
    """Change the matter, owner or review date. To cover something else, place another hold."""
    hold = lock_in_force(actor, hold_id)
    checks: dict[str, Any] = {
        "matter": lambda matter: clean("matter", matter, limit=MAX_MATTER),
        "owner_id": _officer,
        "review_on": _coming,
    }
    checked = {name: checks[name](value) for name, value in changes.items() if value != getattr(hold, name)}
    if changed := assign(hold, **checked):
        journalling.changed(hold)
        _record(actor, Action.HOLD_CHANGED, hold, changed=changed, review_on=hold.review_on.isoformat())
    return hold


def lock_in_force(actor: Actor, hold_id: UUID) -> Hold:
    hold = found(visible_holds(actor).select_for_update().filter(id=hold_id).first())
    if hold.released_at:
        raise Conflict(_("This hold has been released already."), code="hold_released")
    return hold


def lock_covered(hold: Hold) -> None:
    """Wait for any removal that is under way. People come before shared owners, as everywhere."""
    owners.lock_all(hold.subject_ids)
    for home in held.homes():
        with within(home):
            owners.lock_all(held.kept_by(hold).values_list("owner_id", flat=True).distinct())


def due_for_review() -> QuerySet[Hold]:
    return holds.in_force().filter(review_on__lte=timezone.localdate())


def _record(actor: Actor, event: Action, hold: Hold, **details: Any) -> None:
    record(actor, event, hold, subject_id=hold.subject_id, **details)


def _lock_people(actor: Actor, terms: Terms) -> list[UUID]:
    """Return who is named, the present one first. Their id also finds someone who is being erased."""
    if terms.subject is not None:
        lookups = subjects.lookups_of(actor, terms.subject)
    elif terms.subject_id:
        lookups = [bytes(found(Subject.objects.filter(id=terms.subject_id).first()).lookup)]
    elif terms.memories is None:
        raise Invalid("subject", _("Name the person, or the memories to keep."))
    else:
        return []
    subject_ids = list(subjects.bearers(lookups).values_list("id", flat=True))
    locked = owners.lock_all(subject_ids)
    if still_there := [each for each in subject_ids if each in locked]:
        return still_there
    if subject_ids or terms.subject is None:
        raise Conflict(_("This person’s erasure has just finished."), code="person_erased")
    if not terms.create_subject:
        raise UnknownSubject(list(index.people_like(terms.subject)))
    return [owners.lock(subjects.ensure_subject(actor, terms.subject).id).id]


def _lock_chosen(actor: Actor, memory_ids: Sequence[UUID], people: list[UUID]) -> UUID | None:
    """Check that each memory is the person's own or a shared one. Return whom they concern."""
    if not 1 <= len(memory_ids) <= MAX_MEMORIES:
        message = _("Choose 1 to %d memories, or leave this out to keep everything about the person.")
        raise Invalid("memories", message % MAX_MEMORIES)
    chosen = Memory.objects.filter(id__in=memory_ids, purged_at=None)
    owners.lock_all(chosen.values_list("owner_id", flat=True))
    usable = {each.id: each for each in chosen if each.is_shared or each.owner_id in people}
    with within(INSTALLATION_ID):
        # Another tenant's proposal is no one else's to name until it has served.
        served = Version.objects.filter(memory=OuterRef("id"), served_from__isnull=False)
        nameable = chosen.filter(Q(origin_tenant_id=actor.tenant_id) | Q(Exists(served)))
        owners.lock_all(nameable.values_list("owner_id", flat=True))
        usable |= nameable.in_bulk()
    if missing := [each for each in memory_ids if each not in usable]:
        message = _("%s is not a memory of this person or a shared one, or its text is gone already.")
        raise Invalid("memories", message % missing[0], code="unknown_memory")
    theirs = (each.owner_id for each in usable.values() if not each.is_shared)
    return next(theirs, people[0] if people else None)


def _officer(staff_id: UUID | None) -> UUID | None:
    if staff_id and not officers().filter(id=staff_id).exists():
        raise Invalid("owner_id", _("Choose a member of staff with the compliance role."))
    return staff_id


def _coming(day: date) -> date:
    if day < timezone.localdate():
        raise Invalid("review_on", _("This lies in the past."))
    return day
