"""Which memories an actor can reach, and whose words they may read."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from governance.actors import Actor, AgentActor, PersonActor, StaffActor
from governance.models import Owner, Purpose, TeamMember
from governance.models.base import found
from governance.people import owners
from governance.people.context import Context, load_context
from governance.people.subjects import leaving_ids
from governance.permissions import Permission
from governance.tenancy import INSTALLATION_ID, current_tenant_id, in_tenant
from governance.vocabulary import Scope
from memories.access.allowance import Allowance
from memories.models import Memory, Version
from memories.models.memories import SPECIAL_HEAD
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Awaits, Omission, Status


def live() -> QuerySet[Memory]:
    return Memory.objects.filter(head__isnull=False).select_related("head")


def reachable(actor: Actor) -> QuerySet[Memory]:
    """Return the memories of the present tenant that the actor can name. It may not read them all."""
    match actor:
        case PersonActor():
            return live().filter(owner_id=actor.subject_id)
        case AgentActor():
            return live().filter(_agents_reach(actor))
        case StaffActor():
            shared = ~Q(scope=Scope.USER) & ~Q(status=Status.PENDING_CONSENT) & _staffs_reach(actor)
            return live().filter(shared | _in_sight(actor))
    return live()


def _agents_reach(actor: AgentActor) -> Q:
    private = Q(scope=Scope.USER) & ~Q(owner_id__in=leaving_ids())
    teams, proposed = Q(scope=Scope.TEAM), Q(head__author_id=actor.id)
    if actor.subject_id:
        private &= Q(owner_id=actor.subject_id)
        teams &= Q(owner_id__in=TeamMember.objects.filter(subject_id=actor.subject_id).values("team_id"))
        proposed &= Q(head__worked_for_id=actor.subject_id)
    shared = teams | Q(owner_id__in=[actor.application_id, actor.tenant_id, INSTALLATION_ID])
    proposed &= ~Q(scope=Scope.USER) & ~Q(status=Status.ACTIVE)
    # Purposes are a tenant's own, so they do not limit what every tenant reads.
    for_its_purposes = Q(purpose__in=actor.purposes) | Q(scope=Scope.GLOBAL)
    return for_its_purposes & (private | (shared & Q(status=Status.ACTIVE)) | proposed)


def _staffs_reach(actor: StaffActor) -> Q:
    if current_tenant_id() != actor.tenant_id:
        return Q(status=Status.ACTIVE) | Q(head__author_id=actor.id)
    teams = actor.teams_for(Permission.SHARED_READ)
    return Q() if teams is None else Q(owner_id__in=teams)


def _in_sight(actor: StaffActor) -> Q:
    if actor.grant is None:
        return Q(pk__in=[])
    theirs = Q(owner_id=actor.grant.subject_id)
    return theirs if actor.sees_special_categories else theirs & ~SPECIAL_HEAD


@contextmanager
def access_memory(actor: Actor, memory_id: UUID) -> Iterator[Memory]:
    """Load a memory, and run the block in its tenant: the actor's or, for a global one, the installation."""
    if memory := reachable(actor).filter(id=memory_id).first():
        yield memory
        return
    with in_tenant(INSTALLATION_ID):
        yield found(reachable(actor).filter(id=memory_id).first())


@contextmanager
def locked_memory(actor: Actor, memory_id: UUID) -> Iterator[tuple[Owner, Memory]]:
    with access_memory(actor, memory_id) as seen:
        owner = owners.lock(seen.owner_id)
        yield owner, found(reachable(actor).filter(id=memory_id).first())


def versions_of(memory: Memory) -> QuerySet[Version]:
    """Return the memory's versions, without those that have expired but that a hold still keeps."""
    return memory.versions.filter(Q(expires_at__gt=timezone.now()) | Q(id=memory.head_id))


def reading_context(actor: Actor, memories: Iterable[Memory]) -> Context | None:
    """Load once what `may_read` would otherwise load for each memory. Only an agent's reading needs any."""
    people = [memory.subject_id for memory in memories] if isinstance(actor, AgentActor) else []
    return load_context(people) if people else None


def may_read(actor: Actor, memory: Memory, version: Version, context: Context | None = None) -> bool:
    if memory.has_expired or version.expires_at <= timezone.now():
        return False
    if isinstance(actor, AgentActor):
        return _agent_may_read(actor, context or load_context([memory.subject_id]), memory, version)
    if isinstance(actor, StaffActor) and not memory.is_shared:
        return actor.sees(memory.owner_id) and (actor.sees_special_categories or not version.is_special)
    if isinstance(actor, StaffActor) and {Awaits.AGREEMENT, Awaits.SCREENING} & set(version.awaits):
        return False  # until the person agrees, it is still theirs; and until it is screened, it may be
    return memory.tenant_id == actor.tenant_id or version.was_admitted or version.author_id == actor.id


def _agent_may_read(actor: AgentActor, context: Context, memory: Memory, version: Version) -> bool:
    """It may read what a recall could supply, the earlier wordings of that, and its own shared proposals."""
    if not actor.can(Permission.MEMORIES_READ):
        return False
    # A global memory may carry another tenant's purpose, which has no say here.
    purpose = Purpose() if memory.scope == Scope.GLOBAL else context.purposes[memory.purpose]
    choices = context.choices(memory.subject_id)
    allowance = Allowance(context.policy, purpose, choices, actor.sensitivities, timezone.now())
    objection = allowance.objection_to(Snapshot.of(memory, version))
    if version.was_admitted:
        return objection is None
    own = (
        memory.is_shared
        and version.author_id == actor.id
        and actor.subject_id in {None, version.worked_for_id}
    )
    unhindered = objection in {None, Omission.WAITING, Omission.SUPERSEDED}
    return own and unhindered and Awaits.AGREEMENT not in version.awaits


def snapshot_for(
    actor: Actor, memory: Memory, version: Version | None = None, context: Context | None = None
) -> Snapshot:
    version = version or memory.shown
    return Snapshot.of(memory, version, readable=may_read(actor, memory, version, context))


def snapshots_for(actor: Actor, memories: Collection[Memory]) -> list[Snapshot]:
    context = reading_context(actor, memories)
    return [snapshot_for(actor, memory, context=context) for memory in memories]


def snapshots_of_versions(actor: Actor, versions: Collection[Version]) -> list[Snapshot]:
    context = reading_context(actor, (version.memory for version in versions))
    return [snapshot_for(actor, version.memory, version, context) for version in versions]


def with_status(memories: QuerySet[Memory], status: str) -> QuerySet[Memory]:
    """Filter by the status at this instant, whether or not the sweep has caught up."""
    now = timezone.now()
    if status == Status.EXPIRED:
        return memories.filter(expires_at__lte=now)
    return memories.filter(status=status, expires_at__gt=now)
