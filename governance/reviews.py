"""The review queue. It decides who may approve what; a handler from the app above carries that out."""

import hmac
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Protocol
from uuid import UUID

from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.log import Detail
from audit.vocabulary import Action, Decision
from governance import journal, policy
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.auth.authentication import staff_actor
from governance.db.changes import assign
from governance.errors import Conflict, Forbidden, Invalid, NotFound, Refusal
from governance.events import NewEvent, record_all
from governance.journal import records
from governance.models import Owner, Review, Staff, Tenant
from governance.models.base import found
from governance.people import owners
from governance.permissions import Permission, Role
from governance.tenancy import in_tenant
from governance.vault.models import JournalEntry

REJECTED = "review.rejected"  # in the journal
MAX_REASON = 2000
MAX_AT_ONCE = 100


class Handler(Protocol):
    """Carries out a decision, and records its event. The owner is locked, and the digest has matched."""

    def __call__(self, actor: StaffActor, review: Review, owner: Owner) -> None: ...


HANDLERS: dict[str, Handler] = {}
requested = Signal()  # with `review`, inside the transaction
DECIDED_BY_ONE: set[str] = set()  # kinds that the policy's numbers of approvers are not about


def visible_reviews(actor: StaffActor) -> QuerySet[Review]:
    actor.require(Permission.REVIEWS_DECIDE)
    reviews = Review.objects.select_related("owner")
    teams = actor.teams_for(Permission.REVIEWS_DECIDE)
    return reviews if teams is None else reviews.filter(owner_id__in=teams)


def access_review(actor: StaffActor, review_id: UUID) -> Review:
    return found(visible_reviews(actor).filter(id=review_id).first())


def open_reviews(actor: StaffActor) -> QuerySet[Review]:
    return visible_reviews(actor).filter(status=Review.Status.OPEN).order_by("created_at")


def is_visible(actor: StaffActor, review_id: UUID | None) -> bool:
    return actor.can(Permission.REVIEWS_DECIDE) and visible_reviews(actor).filter(id__in=[review_id]).exists()


def unchanged(actor: StaffActor, digests: Mapping[UUID, str]) -> list[Review]:
    """Return those of these reviews that are open, and still what their reviewer saw."""
    return [each for each in open_reviews(actor).filter(id__in=digests) if each.digest == digests[each.id]]


def open_review_of(target_id: UUID) -> Review | None:
    return Review.objects.filter(target_id=target_id, status=Review.Status.OPEN).first()


def request_review(
    kind: str, target_id: UUID, item_id: UUID, owner: Owner, digest: str, proposers: Collection[UUID]
) -> Review:
    """Open a review, or bind the open one to a change. Its proposers stay barred until it is approved."""
    last = Review.objects.filter(target_id=target_id).order_by("-created_at").first()
    earlier = last.proposer_ids if last and last.status != Review.Status.APPROVED else []
    review = (
        last
        if last and last.status == Review.Status.OPEN
        else Review(kind=kind, target_id=target_id, owner=owner)
    )
    review.item_id, review.digest, review.approver_ids = item_id, digest, []
    review.self_approved = False
    review.proposer_ids = sorted({*earlier, *proposers})
    review.compared, review.group_id, review.resembles_id = False, None, None
    review.save()
    requested.send(Review, review=review)
    return review


def withdraw_reviews(target_ids: Collection[UUID]) -> None:
    still_open = Review.objects.filter(target_id__in=target_ids, status=Review.Status.OPEN)
    still_open.update(status=Review.Status.WITHDRAWN, decided_at=timezone.now())


def is_own(actor: StaffActor, review: Review) -> bool:
    return not {actor.user_id, *actor.own_subject_ids}.isdisjoint(review.proposer_ids)


def has_approved(actor: StaffActor, review: Review) -> bool:
    return actor.user_id in review.approver_ids


def approvers_needed(review: Review, active: policy.Policy | None = None) -> int:
    return (
        1
        if review.kind in DECIDED_BY_ONE
        else (active or policy.active()).rules.approvers(review.owner.scope)
    )


def has_enough_approvals(review: Review) -> bool:
    return len(review.approver_ids) >= approvers_needed(review)


def may_approve_own(actor: StaffActor) -> bool:
    return Role.ADMIN in actor.roles and Tenant.objects.get(id=actor.tenant_id).self_approval


def lock_unchanged(actor: StaffActor, review_id: UUID, digest: str) -> tuple[Review, Owner]:
    """Lock the review's owner, and make sure that it is still the proposal that the reviewer saw."""
    owner = owners.lock(access_review(actor, review_id).owner_id)
    review = access_review(actor, review_id)
    if review.status != Review.Status.OPEN:
        raise Conflict(_("This proposal has been decided or withdrawn already."), code="review_closed")
    if not hmac.compare_digest(review.digest.encode(), digest.encode()):
        raise Conflict(_("This proposal changed after you opened it. Read it again."), code="review_changed")
    return review, owner


def require_approvable(actor: StaffActor, review: Review) -> None:
    if is_own(actor, review) and not may_approve_own(actor):
        raise Forbidden(
            _("You proposed or edited this, or an agent did for you. Someone else must approve it."),
            code="own_proposal",
            resource=("review", review.id),
        )
    if has_approved(actor, review) and not has_enough_approvals(review):
        raise Conflict(
            _("You have approved this already. It needs a second person."), code="already_approved"
        )


def check_reason(reason: str) -> None:
    if len(reason) > MAX_REASON:
        raise Invalid("reason", _("A reason can have up to %d characters.") % MAX_REASON)


@action(Permission.REVIEWS_DECIDE)
def approve_review(actor: StaffActor, review_id: UUID, digest: str, reason: str = "") -> Review:
    review, owner = lock_unchanged(actor, review_id, digest)
    require_approvable(actor, review)
    review.self_approved |= is_own(actor, review)
    if not has_approved(actor, review):
        review.approver_ids.append(actor.user_id)
    if has_enough_approvals(review):
        return _decide(actor, review, owner, Review.Status.APPROVED, reason)
    review.noticed_at = None
    review.save()
    details: dict[str, Detail] = {
        "scope": owner.scope,
        "owner_id": owner.id,
        "self_approved": is_own(actor, review),
    }
    record_all(
        actor,
        [
            NewEvent(
                Action.REVIEW_ENDORSED, review, None, Decision.HOLD, approval_id=review.id, details=details
            )
        ],
    )
    return review


def finish_approved(actor: Actor) -> None:
    """A new policy may need fewer approvers. Carry out what has enough now, in its last approver's name.

    A proposal stays in the queue if that approver could no longer approve it, or it cannot be carried out.
    """
    endorsed = Review.objects.filter(status=Review.Status.OPEN).exclude(approver_ids=[])
    for review in filter(has_enough_approvals, endorsed.select_related("owner").order_by("owner_id")):
        if membership := Staff.objects.filter(user_id=review.approver_ids[-1], removed_at=None).first():
            approver = replace(staff_actor(membership, [membership]), correlation_id=actor.correlation_id)
            if approver.covers(Permission.REVIEWS_DECIDE, review.owner_id):
                with suppress(Refusal):
                    approve_review(approver, review.id, review.digest)


@action(Permission.REVIEWS_DECIDE)
def reject_review(actor: StaffActor, review_id: UUID, digest: str, reason: str = "") -> Review:
    review, owner = lock_unchanged(actor, review_id, digest)
    return _decide(actor, review, owner, Review.Status.REJECTED, reason)


@action(Permission.REVIEWS_DECIDE)
def decide_many(
    actor: StaffActor, digests: Mapping[UUID, str], *, approve: bool, reason: str = ""
) -> dict[UUID, Review | Refusal]:
    """Decide each review on its own, so that one that changed or is barred does not stop the rest."""
    if not 1 <= len(digests) <= MAX_AT_ONCE:
        raise Invalid("reviews", _("Choose 1 to %d proposals.") % MAX_AT_ONCE)
    results: dict[UUID, Review | Refusal] = dict.fromkeys(digests, NotFound())
    # Owners are locked in one order, so that two bulk decisions cannot deadlock.
    for review in visible_reviews(actor).filter(id__in=digests).order_by("owner_id", "created_at"):
        try:
            decide = approve_review if approve else reject_review
            results[review.id] = decide(actor, review.id, digests[review.id], reason)
        except Refusal as refusal:
            results[review.id] = refusal
    return results


def _decide(actor: StaffActor, review: Review, owner: Owner, status: Review.Status, reason: str) -> Review:
    check_reason(reason)
    review.status, review.reason = status, reason.strip() or None
    review.decided_by_id, review.decided_at = actor.id, timezone.now()
    review.save()
    HANDLERS[review.kind](actor, review, owner)
    if status == Review.Status.REJECTED:
        journal.write_row(REJECTED, review)
    return review


@journal.replays(REJECTED)
def _reject_again(entry: JournalEntry) -> None:
    """The restored review may be of an earlier wording, so it takes only the decision from the entry."""
    waiting = Review.objects.filter(id=entry.target_id, status=Review.Status.OPEN)
    owner = owners.lock(seen.owner_id) if (seen := waiting.first()) else None
    review, then = waiting.first(), found(journal.read_row(entry, Review))
    if owner is None or review is None:
        return
    records.bring_back(Staff, found(then.decided_by_id))
    membership = Staff.objects.filter(id=found(then.decided_by_id)).first()
    assign(review, status=then.status, decided_by=membership, decided_at=then.decided_at, reason=then.reason)
    if membership:
        # The handler refuses a proposal that has expired since, which needs nothing more.
        with suppress(Refusal), in_tenant(entry.tenant_id):
            HANDLERS[review.kind](staff_actor(membership, [membership]), review, owner)
