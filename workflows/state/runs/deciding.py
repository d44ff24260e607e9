"""The reviewer's side of an approval: what they may see, and what their decision does."""

from collections.abc import Iterable
from dataclasses import replace
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action, Decision
from governance import reviews
from governance.actors import StaffActor
from governance.errors import Conflict, Forbidden
from governance.events import record_all, record_whatever_follows
from governance.models import Owner, Review
from workflows.models.runs import Approval, Run
from workflows.state import custody
from workflows.state.runs import access, refusals
from workflows.state.runs.approvals import KIND
from workflows.state.runs.transitions import about


def behind(rows: Iterable[Review]) -> dict[UUID, Approval]:
    """Return what each of these reviews is about, by its id. Show content through `mask_for`."""
    ids = [review.id for review in rows if review.kind == KIND]
    runs = Run.objects.exclude(access.outlived()).exclude(custody.suspended())
    approvals = Approval.objects.filter(id__in=ids, run__in=runs).select_related("review", "run__subject")
    return {approval.id: approval for approval in approvals}


def mask_for(actor: StaffActor, approval: Approval) -> access.Mask:
    """A reviewer must see what they approve, so that needs no grant. Once decided, it is private again."""
    if approval.status != Approval.Status.PENDING:
        return access.mask_for(actor, approval)
    record_whatever_follows(access.within(actor, approval.run), about(Action.APPROVAL_SHOWN, approval))
    return lambda content: content


def unanswerable() -> QuerySet[Review]:
    """Return the open reviews whose approval has expired, is gone with its run, or may not be used."""
    live = Approval.objects.filter(review=OuterRef("id"), expires_at__gt=timezone.now()).exclude(
        custody.suspended()
    )
    return Review.objects.filter(~Exists(live), kind=KIND, status=Review.Status.OPEN)


def _decided(actor: StaffActor, review: Review, owner: Owner) -> None:
    """Record the decision's event. An approval's status is read from its review, so no run is locked."""
    approval = behind([review]).get(review.id)
    if approval is None or approval.expires_at <= timezone.now():
        raise Conflict(_("This request has expired, or its run is gone."), code="approval_expired")
    # Saving the review has waited for any agent that was withdrawing it, so this reads the outcome.
    if approval.withdrawn_at:
        raise refusals.not_usable(approval)
    actor = access.within(actor, approval.run)
    if reviews.is_own(actor, review):
        refusal = Forbidden(
            _("This was asked for by you, or for you. Someone else decides."), code="own_proposal"
        )
        raise refusals.recorded(actor, refusal, approval.tool, approval.run, approval.subject_id, approval.id)
    approved = review.status == Review.Status.APPROVED
    new_event = about(Action.APPROVAL_GRANTED if approved else Action.APPROVAL_REJECTED, approval)
    record_all(actor, [replace(new_event, decision=Decision.ALLOW if approved else Decision.DENY)])


reviews.HANDLERS[KIND] = _decided
reviews.DECIDED_BY_ONE.add(KIND)
