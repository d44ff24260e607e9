"""Reading memories other than by recall. An agent's reading is a use, so it is recorded."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, AgentActor, StaffActor
from governance.errors import Forbidden, Invalid
from governance.events import NewEvent, record_all
from governance.models import Application, Subject, Team, TeamMember
from governance.people.subjects import ensure_subject, find_subject
from governance.permissions import Permission
from governance.tenancy import INSTALLATION_ID, in_tenant, within
from governance.vocabulary import Scope
from memories.access.loaders import access_memory, reachable, snapshot_for, snapshots_for
from memories.models import Memory
from memories.versions.snapshots import Snapshot, texts_given

READ = Permission.MEMORIES_READ, Permission.SHARED_READ


@contextmanager
def listing(actor: Actor, subject: str | None, scope: str | None) -> Iterator[QuerySet[Memory]]:
    """Yield one person's private memories, or shared ones, inside the tenant that holds them."""
    actor.require(*READ)
    if isinstance(actor, StaffActor) and not actor.grant and (subject is not None or scope == Scope.USER):
        raise Forbidden(_("These are private. Ask for access to this person first."), code="private")
    named = find_subject(actor, subject) if subject is not None else None
    subject_id = named.id if named else actor.subject_id
    if isinstance(actor, StaffActor) and subject is None:
        chosen = Q(scope=scope) if scope else Q()
    elif scope in {None, Scope.USER}:
        if subject is None and subject_id is None:
            raise Invalid("subject", _("Name the person whose memories you want, or a shared scope."))
        chosen = Q(owner_id__in=[subject_id] if subject_id else [])
    elif scope == Scope.TEAM and subject is not None:
        chosen = Q(owner_id__in=TeamMember.objects.filter(subject__in=[subject_id]).values("team_id"))
    else:
        chosen = Q(scope=scope)
    with in_tenant(INSTALLATION_ID if scope == Scope.GLOBAL else actor.tenant_id):
        yield reachable(actor).filter(chosen, Q(restrictions=[]) if isinstance(actor, AgentActor) else Q())


@action(*READ)
def read_memory(actor: Actor, memory_id: UUID, subject_id: UUID | None = None) -> Snapshot:
    with access_memory(actor, memory_id) as memory:
        snapshot = snapshot_for(actor, memory)
    return note_reading(actor, [snapshot], subject_id)[0]


def read_listed(actor: Actor, memories: Sequence[Memory], subject: str | None) -> list[Snapshot]:
    """As with a recall, a stranger for whom an agent gets shared text is registered, for the trail."""
    snapshots, subject_id = snapshots_for(actor, memories), None
    gets_shared = any(each.content and each.scope != Scope.USER for each in snapshots)
    if gets_shared and subject is not None and isinstance(actor, AgentActor):
        with within(actor.tenant_id):
            subject_id = ensure_subject(actor, subject).id
    return note_reading(actor, snapshots, subject_id)


def note_reading(actor: Actor, snapshots: list[Snapshot], subject_id: UUID | None = None) -> list[Snapshot]:
    """`subject_id` is whom the agent works for, where neither a private memory nor its key tells."""
    read = [snapshot for snapshot in snapshots if snapshot.content]
    if read and isinstance(actor, AgentActor):
        first = read[0]
        owner_id = next((each.owner_id for each in read if each.scope == Scope.USER), None)
        new_event = NewEvent(
            Action.MEMORY_READ,
            Memory(id=first.id) if all(snapshot.id == first.id for snapshot in read) else None,
            subject_id=owner_id or subject_id or actor.subject_id,
            details={"memories": texts_given(read)},
        )
        with in_tenant(actor.tenant_id):
            record_all(actor, [new_event])
    return snapshots


@dataclass(frozen=True)
class OwnerNames:
    subjects: dict[UUID, Subject]
    teams: dict[UUID, Team]
    applications: dict[UUID, Application]

    @classmethod
    def of(cls, memories: Sequence[Snapshot | Memory], person: Subject | None = None) -> "OwnerNames":
        """`person` is the owner of the private ones, if the caller has loaded them already."""

        def ids(scope: Scope) -> set[UUID]:
            return {memory.owner_id for memory in memories if memory.scope == scope}

        return cls(
            {person.id: person} if person else Subject.objects.in_bulk(ids(Scope.USER)),
            Team.objects.in_bulk(ids(Scope.TEAM)),
            Application.objects.in_bulk(ids(Scope.APPLICATION)),
        )
