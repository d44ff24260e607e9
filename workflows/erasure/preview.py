"""What an erasure would do, sorted into what goes, what a hold keeps, and what needs a decision."""

import hashlib
from dataclasses import dataclass, field
from uuid import UUID

from governance import holds
from governance.actors import Actor
from governance.models import Subject
from governance.models.base import found
from governance.permissions import Permission
from governance.tenancy import INSTALLATION_ID, current_tenant_id, in_tenant
from memories import held
from memories.models import Memory
from memories.vocabulary import Status
from workflows.erasure import keeping, rows, shared, tally
from workflows.models.erasure import Ruling
from workflows.models.privacy import PrivacyRequest
from workflows.privacy.access import visible_requests


@dataclass(frozen=True)
class Contribution:
    """An approved shared memory that came from the person."""

    memory: Memory
    ruling: Ruling | None
    is_held: bool

    @property
    def choice(self) -> str:
        return self.ruling.choice if self.ruling else Ruling.Choice.ERASE


@dataclass(frozen=True)
class Preview:
    subject_id: UUID | None = None
    erase: dict[str, int] = field(default_factory=lambda: tally.by_name({}))
    keep: list[keeping.Keeping] = field(default_factory=list)
    decide: list[Contribution] = field(default_factory=list)

    @property
    def digest(self) -> str:
        """Binds an approval to what was decided on. More private rows, or a new hold, change no decision."""
        seen = sorted(f"{each.memory.head_id} {each.choice}" for each in self.decide)
        return hashlib.sha256(" ".join(seen).encode()).hexdigest()[:32]


def access_erasure_request(actor: Actor, request_id: UUID) -> PrivacyRequest:
    return found(visible_requests(actor).filter(id=request_id, type=PrivacyRequest.Type.ERASURE).first())


def for_request(actor: Actor, request: PrivacyRequest) -> Preview:
    actor.require(Permission.REQUESTS_READ)
    subject_id = person_in(request)
    rulings = {each.memory_id: each for each in Ruling.objects.filter(request=request)}
    return of_person(subject_id, rulings) if subject_id else Preview()


def person_in(request: PrivacyRequest) -> UUID | None:
    """Someone who was unknown when their request came may be remembered by now."""
    arrived = Subject.objects.filter(lookup=request.lookup).order_by("-created_at")
    return request.subject_id or arrived.values_list("id", flat=True).first()


def of_person(subject_id: UUID, rulings: dict[UUID, Ruling] | None = None) -> Preview:
    counts = {}
    if not holds.is_held(subject_id):
        counts = {store.label: store.unheld(subject_id).count() for store in rows.stores()}
        counts[Memory._meta.label] -= Memory.objects.filter(
            owner_id=subject_id, purged_at__isnull=False
        ).count()
    theirs = [Contribution(each, (rulings or {}).get(each.id), kept) for each, kept in came_from(subject_id)]
    counts["shared"] = sum(each.choice != Ruling.Choice.KEEP and not each.is_held for each in theirs)
    decide = [each for each in theirs if each.memory.status == Status.ACTIVE]
    return Preview(subject_id, tally.by_name(counts), keeping.holds_on(subject_id), decide)


def came_from(subject_id: UUID) -> list[tuple[Memory, bool]]:
    """Return the living shared memories that came from the person, each with whether a hold keeps it."""
    memories, homes = [], set(shared.homes(subject_id))
    for tenant_id in (current_tenant_id(), INSTALLATION_ID):
        with in_tenant(tenant_id):
            theirs = shared.came_from(subject_id).order_by("created_at")
            held_ids = set(theirs.filter(held.covered()).values_list("id", flat=True))
            memories += [(each, each.id in held_ids or tenant_id not in homes) for each in theirs]
    return memories
