"""Ties a recall to the answer that the host built from it."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, AgentActor
from governance.db.changes import assign
from governance.errors import Invalid
from governance.events import record
from governance.models.base import found
from governance.permissions import Permission
from governance.vault import keys
from memories import screening
from memories.access.uses import visible_traces
from memories.models import Trace

MAX_ANSWER_ID = 256


@action(Permission.MEMORIES_READ)
def report_answer(
    actor: AgentActor,
    trace_id: UUID,
    answer_id: str | None,
    used: Collection[UUID] | None,
    rating: str | None = None,
) -> None:
    trace = found(visible_traces(actor).select_for_update().filter(id=trace_id).first())
    if answer_id is not None:
        if len(answer_id) > MAX_ANSWER_ID or screening.find_secrets(answer_id):
            raise Invalid("answer_id", _("Use up to %d characters, and no secret.") % MAX_ANSWER_ID)
        # With no person there is no key to keep it under, and nothing was supplied that it could explain.
        trace.answer_id, trace.answer_digest = (
            answer_id if trace.subject_id else None,
            _digest(actor, answer_id),
        )
        trace.save(update_fields=["answer_id", "answer_digest"])
    if used is not None:
        if not set(used) <= {use.memory_id for use in trace.uses}:
            raise Invalid("used", _("Name only memories that this recall supplied."))
        trace.uses = [use._replace(used=use.memory_id in used) for use in trace.uses]
        trace.save(update_fields=["supplied"])
    if rating:
        assign(trace, rating=rating, rated_at=trace.rated_at or timezone.now())
    record(
        actor,
        Action.TRACE_ANSWERED,
        trace,
        subject_id=trace.subject_id,
        used=None if used is None else list(used),
        rating=rating,
    )


def for_answer(actor: Actor, traces: QuerySet[Trace], answer_id: str) -> QuerySet[Trace]:
    return traces.filter(answer_digest=_digest(actor, answer_id))


def _digest(actor: Actor, answer_id: str) -> bytes:
    return keys.cipher(keys.TenantKey.LOOKUP.id(actor.tenant_id)).digest("answer", answer_id)
