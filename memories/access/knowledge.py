"""What an agent knew about a person at some past moment.

The answer is built from stages and audit events, which are only ever added, so nothing done later changes it.
Only the words can go.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.log import Detail
from audit.models import Event
from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, AgentActor
from governance.errors import Invalid, NotFound
from governance.events import record
from governance.grants import trail
from governance.grants.reveals import Shown, reveal_if_granted
from governance.models import Agent, Subject
from governance.models.base import found
from governance.people.context import load_context
from governance.permissions import Permission
from governance.vocabulary import within
from memories.access.loaders import may_read, reachable
from memories.models import Stage, Version
from memories.vocabulary import Status


@dataclass(frozen=True)
class Known:
    """A memory that was stored at that moment."""

    id: UUID
    version: int
    barred_by: str  # why the agent could not have it; empty if it was permitted
    supplied: int  # how often this version had been given to the agent by then
    text: str | None
    erased: bool

    @property
    def permitted(self) -> bool:
        return not self.barred_by


@action(Permission.MEMORIES_READ, Permission.AUDIT_READ)
def agent_asked_about(actor: Actor, slug: str | None) -> UUID:
    """Staff name an agent by its slug. An agent that names none asks about itself."""
    if slug:
        return found(Agent.objects.filter(slug=slug).first()).id
    if not isinstance(actor, AgentActor):
        raise Invalid("agent", _("Name the agent by its slug."))
    return actor.id


def knowledge(actor: Actor, subject_id: UUID, agent_id: UUID, moment: datetime) -> list[Known]:
    if actor.subject_id not in {None, subject_id} or (isinstance(actor, AgentActor) and actor.id != agent_id):
        raise NotFound
    latest = Stage.objects.filter(owner_id=subject_id, created_at__lte=moment).select_related("memory")
    stages = [
        stage
        for stage in latest.order_by("memory_id", "-generation").distinct("memory_id")
        if stage.version and stage.expires_at and stage.expires_at > moment
    ]
    if isinstance(actor, AgentActor):
        stages = [stage for stage in stages if stage.memory.purpose in actor.purposes]
    past = Event.objects.filter(timestamp__lte=moment).order_by("-timestamp", "-id")
    grants = past.filter(
        resource_id=agent_id, action__in=[Action.AGENT_CREATED, Action.AGENT_UPDATED]
    ).first()
    theirs = past.filter(subject_id__in=trail.all_ids_of(subject_id))
    switches = theirs.filter(action__in=[Action.SUBJECT_PAUSED, Action.SUBJECT_RESUMED])
    paused = getattr(switches.filter(details__recall=True).first(), "action", None) == Action.SUBJECT_PAUSED
    limits = theirs.filter(action__in=[Action.SUBJECT_RESTRICTED, Action.SUBJECT_UNRESTRICTED])
    paused = paused or bool(limits.values_list("details__restricted", flat=True).first())
    given = theirs.filter(trail.GAVE_TEXT, actor_id=agent_id)
    supplied = Counter(
        (each["id"], each["version"])
        for listed in given.values_list("details__memories", flat=True)
        for each in listed
    )
    actor = reveal_if_granted(actor, subject_id, Shown.MEMORIES)
    texts = _texts(actor, subject_id)
    known = [
        Known(
            id=stage.memory_id,
            version=stage.version or 0,
            barred_by=_barrier(stage, grants, paused),
            supplied=supplied[str(stage.memory_id), stage.version],
            text=texts.get((stage.memory_id, stage.version)),
            erased=(stage.memory_id, stage.version) not in texts,
        )
        for stage in sorted(stages, key=lambda stage: stage.memory.created_at)
    ]
    details: dict[str, Detail] = {"agent": agent_id}
    if isinstance(actor, AgentActor):
        details["memories"] = [{"id": each.id, "version": each.version} for each in known if each.text]
    record(actor, Action.KNOWLEDGE_READ, Subject(id=subject_id), subject_id=subject_id, **details)
    return known


def _texts(actor: Actor, subject_id: UUID) -> dict[tuple[UUID, int | None], str | None]:
    """Return every version that still exists, with its text if the actor may read it."""
    in_reach = set(reachable(actor).filter(owner_id=subject_id).values_list("id", flat=True))
    existing = Version.objects.filter(
        owner_id=subject_id, memory__head__isnull=False, expires_at__gt=timezone.now()
    )
    context = load_context([subject_id])
    return {
        (each.memory_id, each.number): each.content.text
        if each.memory_id in in_reach and may_read(actor, each.memory, each, context)
        else None
        for each in existing.select_related("memory").defer("embedding")
    }


def _barrier(stage: Stage, grants: Event | None, recall_paused: bool) -> str:
    had = grants.details if grants else {}
    barriers = {
        "no_permission": Permission.MEMORIES_READ not in had.get("permissions", ())
        or not had.get("enabled", True),
        "other_purpose": stage.memory.purpose not in had.get("purposes", ()),
        stage.status: stage.status != Status.ACTIVE,
        **dict.fromkeys(stage.restrictions, True),
        "recall_paused": recall_paused,
        "above_ceiling": bool(had) and stage.sensitivity not in within(had["ceiling"]),
    }
    return next((str(name) for name, applies in barriers.items() if applies), "")
