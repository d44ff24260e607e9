"""A memory's life as a list of moments, newest first."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from audit.models import Event
from audit.vocabulary import Action
from governance.actors import Actor, PersonActor
from governance.tenancy import INSTALLATION_ID, in_tenant
from memories.access.loaders import may_read
from memories.models import Memory, Version
from memories.vocabulary import Awaits, State

_MOMENTS = [
    Action.MEMORY_SUPPRESSED,
    Action.MEMORY_RESUMED,
    Action.MEMORY_RENEWED,
    Action.MEMORY_ACCEPTED,
    Action.POLICY_APPLIED,
    Action.MEMORY_WITHHELD,
    Action.MEMORY_QUARANTINED,
    Action.MEMORY_RELEASED,
    Action.MEMORY_SUPERSEDED,
    Action.MEMORY_REINSTATED,
    Action.MEMORY_ROLLED_BACK,
    Action.REVIEW_APPROVED,
    Action.REVIEW_REJECTED,
]
MAX_MOMENTS = 200


@dataclass(frozen=True)
class Moment:
    at: datetime
    version: Version | None = None
    event: Event | None = None


def timeline(actor: Actor, memory: Memory) -> list[Moment]:
    versions = memory.versions.defer("embedding").order_by("-number")[:MAX_MOMENTS]
    events = Event.objects.filter(resource_id=memory.id, action__in=_MOMENTS).order_by("-id")[:MAX_MOMENTS]
    moments = [Moment(event.timestamp, event=event) for event in events]
    moments += [Moment(each.created_at, version=each) for each in versions if may_read(actor, memory, each)]
    return sorted(moments, key=lambda moment: moment.at, reverse=True)[:MAX_MOMENTS]


def previous_wordings(memories: list[Memory]) -> dict[object, str]:
    """Return, by memory id, the text that each memory's current version replaced."""
    heads = {memory.id: memory.shown for memory in memories if memory.shown.number > 1}
    earlier = (
        Version.objects.filter(memory_id__in=heads, state=State.REPLACED, served_from__isnull=False)
        .filter(expires_at__gt=timezone.now())
        .defer("embedding")
        .order_by("memory_id", "-number")
        .distinct("memory_id")
    )
    return {
        each.memory_id: each.content.text
        for each in earlier
        if each.content.text != heads[each.memory_id].content.text
    }


def contributions(actor: PersonActor) -> list[Version]:
    """Return the shared wordings that agents took from this person and that serve or wait."""
    found: list[Version] = []
    for tenant_id in (actor.tenant_id, INSTALLATION_ID):
        with in_tenant(tenant_id):
            versions = Version.objects.filter(
                worked_for_id=actor.subject_id,
                state__in=[State.CURRENT, State.PENDING],
                memory__head__isnull=False,
                expires_at__gt=timezone.now(),
            )
            found += (
                versions.exclude(owner_id=actor.subject_id)
                .exclude(awaits__contains=[Awaits.AGREEMENT])
                .select_related("memory")
                .order_by("-created_at")[:100]
            )
    return found
