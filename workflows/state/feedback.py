"""An agent's rating of a memory. It changes no ranking, and it goes when the memory's text does."""

from uuid import UUID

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
        # A reason can be about the person, and a shared memory has no person to erase it with.
        if seen.is_shared:
            raise Invalid("memory_id", _("Only a person’s own memory takes feedback."))
    kept = content.said("feedback_reason", reason, MAX_REASON_BYTES)
    custody.lock_for_writing(seen.owner_id)
    with locked_memory(actor, memory_id) as (_owner, memory):
        Feedback.objects.filter(memory=memory, agent_id=actor.id).exclude(custody.held()).delete()
        feedback = Feedback.objects.create(
            subject_id=memory.owner_id, memory=memory, agent_id=actor.id, rating=rating or "", reason=kept
        )
    record(actor, Action.MEMORY_RATED, memory, subject_id=memory.owner_id, rating=rating)
    return feedback


def latest_for(actor: AgentActor, memory_id: UUID) -> Feedback | None:
    return Feedback.objects.filter(memory_id=memory_id, agent_id=actor.id).order_by("created_at").last()


def remove_orphans() -> None:
    Feedback.objects.filter(memory__purged_at__isnull=False).exclude(custody.held()).delete()
