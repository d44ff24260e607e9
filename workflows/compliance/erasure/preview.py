"""What an erasure would do, sorted into what goes, what a hold keeps, and what needs a decision."""

import hashlib
from dataclasses import dataclass, field, replace
from uuid import UUID, uuid5

from governance.actors import Actor, StaffActor, SystemActor
from governance.models import Alias, Subject
from governance.models.base import found
from governance.people import holds
from governance.people.subjects import bearers, lookups_of
from governance.permissions import Permission
from governance.tenancy import in_tenant
from memories.models import Memory
from memories.versions import held
from memories.vocabulary import Status
from workflows.compliance.erasure import keeping, rows, shared, tally
from workflows.compliance.requests.access import visible_requests
from workflows.compliance.stores import misfiled
from workflows.models.connections import Connection, Errand
from workflows.models.erasure import Erasure, Ruling, Viewing
from workflows.models.privacy import PrivacyRequest


@dataclass(frozen=True)
class Contribution:
    """A shared memory that came from the person."""

    memory: Memory
    ruling: Ruling | None
    is_held: bool

    @property
    def is_approved(self) -> bool:
        return self.memory.status == Status.ACTIVE and not self.memory.has_expired

    @property
    def choice(self) -> str:
        return self.ruling.choice if self.ruling else Ruling.Choice.ERASE


@dataclass(frozen=True)
class Store:
    """A connected store, which is asked to erase the person too. Only it knows what it holds."""

    id: UUID
    name: str
    kind: str
    by_hand: bool


@dataclass(frozen=True)
class Preview:
    subject_id: UUID | None = None
    erase: dict[str, int] = field(default_factory=lambda: tally.by_name({}))
    keep: list[keeping.Keeping] = field(default_factory=list)
    decide: list[Contribution] = field(default_factory=list)
    stores: list[Store] = field(default_factory=list)

    @property
    def all_ids(self) -> list[UUID]:
        return [
            each for person in Subject.objects.filter(id__in=[self.subject_id]) for each in person.all_ids
        ]

    @property
    def keeps_the_key(self) -> bool:
        return any(each.is_ours for each in self.keep)

    @property
    def is_wholly_held(self) -> bool:
        return any(each.everything for each in self.keep)

    @property
    def digest(self) -> str:
        """Binds an approval to what was decided on. More private rows, or a new hold, change no decision."""
        seen = sorted(f"{each.memory.head_id} {each.choice}" for each in self.decide)
        seen += sorted(str(each.id) for each in self.stores)
        return hashlib.sha256(" ".join(seen).encode()).hexdigest()[:32]


def access_erasure_request(actor: Actor, request_id: UUID) -> PrivacyRequest:
    return found(visible_requests(actor).filter(id=request_id, type=PrivacyRequest.Type.ERASURE).first())


def has_begun(request: PrivacyRequest) -> bool:
    return Erasure.objects.filter(id=request.id).exists()


def for_request(actor: Actor, request: PrivacyRequest) -> Preview:
    actor.require(Permission.REQUESTS_READ)
    subject_id = person_in(request)
    shown = of_person(subject_id, rulings_of(request)) if subject_id else Preview(stores=stores())
    if has_begun(request):
        return replace(shown, decide=to_decide(request))
    ours = Store(uuid5(request.id, Errand.MISFILED), str(misfiled.NAME), Errand.MISFILED, by_hand=True)
    return replace(shown, stores=[*shown.stores, ours]) if misfiled.any_for(request) else shown


def show(actor: Actor, request: PrivacyRequest) -> Preview:
    """Return the preview for an officer to read, and note which shared memories they have seen in it."""
    shown = for_request(actor, request)
    if isinstance(actor, StaffActor) and actor.can(Permission.REQUESTS_WRITE) and shown.decide:
        seen = {"version_ids": [each.memory.head_id for each in shown.decide]}
        Viewing.objects.update_or_create(request=request, staff_id=actor.id, defaults=seen)
    return shown


def rulings_of(request: PrivacyRequest) -> dict[UUID, Ruling]:
    return {each.memory_id: each for each in Ruling.objects.filter(request=request)}


def to_decide(request: PrivacyRequest) -> list[Contribution]:
    """Once the erasure has begun, only what it has set aside can be decided on."""
    if erasure := Erasure.objects.filter(id=request.id).first():
        return [
            Contribution(each, None, held.is_held(each.id)) for each in shared.among(erasure.undecided_ids)
        ]
    subject_id = person_in(request) if request.is_open else None
    return contributions(subject_id, rulings_of(request)) if subject_id else []


def stores() -> list[Store]:
    connections = Connection.objects.order_by("name")
    return [Store(each.id, each.name, each.kind, by_hand=each.of_kind.store is None) for each in connections]


def person_in(request: PrivacyRequest) -> UUID | None:
    """Someone who was unknown when their request came may be remembered by now."""
    if request.subject_id or not request.stranger or request.has_started:
        return request.subject_id
    lookups = lookups_of(SystemActor(tenant_id=request.tenant_id), request.stranger)
    return bearers(lookups).values_list("id", flat=True).first()


def of_person(subject_id: UUID, rulings: dict[UUID, Ruling] | None = None) -> Preview:
    counts = {}
    if not holds.is_held(subject_id):
        counts = {store.label: store.unheld(subject_id).count() for store in rows.stores()}
        counts[Memory._meta.label] -= Memory.objects.filter(
            owner_id=subject_id, purged_at__isnull=False
        ).count()
    keep = keeping.holds_on(subject_id)
    if not any(each.is_ours for each in keep):
        counts[Alias._meta.label] = Alias.objects.filter(subject_id=subject_id).count()
    theirs = _came_from(subject_id, rulings or {})
    counts["shared"] = sum(each.choice != Ruling.Choice.KEEP and not each.is_held for each in theirs)
    decide = [each for each in theirs if each.is_approved]
    return Preview(subject_id, tally.by_name(counts), keep, decide, stores())


def contributions(subject_id: UUID, rulings: dict[UUID, Ruling]) -> list[Contribution]:
    return [each for each in _came_from(subject_id, rulings) if each.is_approved]


def _came_from(subject_id: UUID, rulings: dict[UUID, Ruling]) -> list[Contribution]:
    memories = []
    for home in held.homes():
        with in_tenant(home):
            if theirs := shared.came_from(subject_id).order_by("created_at"):
                held_ids = set(theirs.filter(held.covered()).values_list("id", flat=True))
                memories += [Contribution(each, rulings.get(each.id), each.id in held_ids) for each in theirs]
    return memories
