"""Why a tool may not be used, and the event that says so."""

from uuid import UUID

from django.utils.translation import gettext as _

from audit.vocabulary import Action, Decision
from governance.actors import Actor
from governance.errors import Conflict, Forbidden, Refusal
from governance.events import NewEvent, record_whatever_follows
from workflows.models.runs import Approval, Run


def denial() -> Forbidden:
    return Forbidden(_("Policy does not let this agent use this tool."), code="tool_denied")


def not_usable(approval: Approval) -> Conflict:
    message = {
        Approval.Status.PENDING: _("The approval is still waiting for a decision."),
        Approval.Status.REJECTED: _("The approval was rejected."),
        Approval.Status.EXPIRED: _("The approval has expired. The agent has to ask again."),
        Approval.Status.WITHDRAWN: _("The approval was withdrawn."),
        Approval.Status.USED: _("The approval has been used. It is good for one call."),
    }[approval.status]
    return Conflict(message, code=f"approval_{approval.status}")


def recorded(
    actor: Actor,
    refusal: Refusal,
    tool: str,
    run: Run | None,
    subject_id: UUID | None,
    approval_id: UUID | None = None,
) -> Refusal:
    """Record that a tool was refused, although the action will roll back, and return the refusal to raise."""
    new_event = NewEvent(
        Action.TOOL_REFUSED,
        run,
        subject_id,
        Decision.DENY,
        refusal.code,
        approval_id,
        tool_name=tool,
        details={"run_id": run.id if run else None},
    )
    record_whatever_follows(actor, new_event)
    if isinstance(refusal, Forbidden):
        refusal.audited = True
    return refusal
