"""An agent's rating of a memory. It changes no ranking, and it goes when the memory's text does."""

from uuid import UUID

from django.db.models import F, Q
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import AgentActor
from governance.errors import Invalid
from governance.events import record
from governance.permissions import Permission
from memories.access.loaders import access_memory, locked_memory
from workflows.models.feedback import Feedback
from workflows.state import content, custody

MAX_REASON_BYTES = 4000


@action(Permission.MEMORIES_WRITE)
def rate_memory(actor: AgentActor, memory_id: UUID, rating: str | None, reason: str | None) -> Feedback:
    with access_memory(actor, memory_id) as seen:
        if seen.tenant_id != actor.tenant_id:
            raise Invalid("memory_id", _("A global memory takes no feedback."))
    # A reason can be about the person, so it is kept only where there is one to erase it with.
    subject_id = seen.subject_id or actor.subject_id
    kept = content.said("feedback_reason", reason, MAX_REASON_BYTES)
    if subject_id:
        custody.lock_for_writing(subject_id)
    with locked_memory(actor, memory_id) as (_owner, memory):
        earlier = Feedback.objects.filter(Q(subject_id=subject_id), memory=memory, agent_id=actor.id)
        # A key for everyone speaks for many people, so its ratings of a shared memory add up.
        if subject_id or not rating:
            replaced = earlier if subject_id else earlier.order_by("-created_at")[:1]
            Feedback.objects.filter(id__in=replaced.values("id")).exclude(custody.held()).delete()
        feedback = Feedback.objects.create(
            subject_id=subject_id,
            memory=memory,
            agent_id=actor.id,
            rating=rating or "",
            reason=kept if subject_id else None,
        )
    record(actor, Action.MEMORY_RATED, memory, subject_id=subject_id, rating=rating, **memory.event_details)
    return feedback


def latest_for(actor: AgentActor, memory_id: UUID) -> Feedback | None:
    """Of a shared memory, a key sees only what was said for its own person, or for no one."""
    theirs = Q(subject_id=actor.subject_id) | Q(subject_id=F("memory__owner_id"))
    return (
        Feedback.objects.filter(theirs, memory_id=memory_id, agent_id=actor.id).order_by("created_at").last()
    )


def remove_orphans() -> None:
    Feedback.objects.filter(memory__purged_at__isnull=False).exclude(custody.held()).delete()
