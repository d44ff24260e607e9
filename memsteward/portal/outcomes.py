"""Tells the person what their change has done, from the state of the memory, their choices and holds."""

from uuid import UUID

from django.contrib import messages
from django.utils.translation import gettext as _

from governance.people.choices import choices_of
from governance.policy.purposes import all_purposes
from memories.models import Memory
from memories.versions import held
from memories.vocabulary import Status
from memsteward.portal.entry import PersonRequest
from workflows.compliance.erasure import keeping


def obstacle(memory: Memory) -> str:
    """Return why no assistant gets this private memory, or nothing if they do."""
    choices, purpose = choices_of(memory.owner_id), all_purposes()[memory.purpose]
    reasons = [
        (memory.has_expired, _("It has expired, so no assistant uses it.")),
        (memory.is_quarantined, _("We are checking where it came from, and no assistant uses it meanwhile.")),
        (memory.is_paused, _("It is paused, so no assistant uses it until you resume it.")),
        (
            memory.is_withheld,
            _("A later change to it was lost, so no assistant uses it until you correct it."),
        ),
        (memory.is_superseded, _("Another memory was chosen over it, so no assistant uses it.")),
        (memory.status != Status.ACTIVE, _("It waits for your answer, and no assistant uses it meanwhile.")),
        (choices.recall_paused, _("You have paused all recall, so no assistant uses it for now.")),
        (choices.stops_recall, _("Your data is restricted, so no assistant uses it for now.")),
        (
            not choices.cover(purpose, memory.shown.categories or ()),
            _("No assistant uses it until you agree to its purpose, under Choices."),
        ),
    ]
    return next((reason for applies, reason in reasons if applies), "")


def report(request: PersonRequest, memory: Memory, done: str, if_in_use: str = "") -> None:
    if reason := obstacle(memory):
        messages.warning(request, f"{done} {reason}")
    else:
        messages.success(request, f"{done} {if_in_use}".strip())


def report_deletion(request: PersonRequest, usual: str, memory_id: UUID | None = None) -> None:
    """Never say that it is gone while a hold keeps it. Without an id, any hold on the person counts."""
    if held.is_held(memory_id) if memory_id else keeping.holds_on(request.actor.subject_id):
        kept = _(
            "Done: no assistant can use it any more. The law requires us to keep a copy of what is under a "
            "hold, and we delete that when the hold ends."
        )
        messages.warning(request, kept)
    else:
        messages.success(request, usual)
