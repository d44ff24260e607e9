"""The portal never says that something is gone while a hold keeps it."""

from uuid import UUID

from django.contrib import messages
from django.utils.translation import gettext as _

from memories.versions import held
from memsteward.portal.entry import PersonRequest
from workflows.compliance.erasure import keeping


def report_deletion(request: PersonRequest, usual: str, memory_id: UUID | None = None) -> None:
    """Without a memory, this is about however many a choice has deleted."""
    if held.is_held(memory_id) if memory_id else keeping.holds_on(request.actor.subject_id):
        kept = _(
            "Done: no assistant can use it any more. The law requires us to keep a copy of what is under a "
            "hold, and we delete that when the hold ends."
        )
        messages.warning(request, kept)
    else:
        messages.success(request, usual)
