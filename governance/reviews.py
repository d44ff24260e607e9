"""The review queue. It decides who may approve what; a handler from the app above carries that out."""

import hmac
from collections.abc import Collection
from typing import Protocol
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from governance import owners
from governance.acting import action
from governance.actors import StaffActor
from governance.errors import Conflict, Forbidden, Invalid
from governance.models import Owner, Review, Staff, Tenant
from governance.models.base import found
from governance.permissions import Permission, Role

MAX_REASON = 2000


class Handler(Protocol):
    """Carries out a decision, and records its event. The owner is locked, and the digest has matched."""

    def __call__(self, actor: StaffActor, review: Review, owner: Owner) -> None: ...


HANDLERS: dict[str, Handler] = {}


def visible_reviews(actor: StaffActor) -> QuerySet[Review]:
    actor.require(Permission.REVIEWS_DECIDE)
    reviews = Review.objects.all()
    return reviews if Role.ADMIN in actor.roles else reviews.filter(owner_id__in=actor.team_ids)


def access_review(actor: StaffActor, review_id: UUID) -> Review:
    return found(visible_reviews(actor).filter(id=review_id).first())


def request_review(
    kind: str, target_id: UUID, item_id: UUID, owner: Owner, digest: str, proposers: Collection[UUID]
) -> Review:
    """Open a review, or bind the open one to a changed proposal. Earlier proposers stay barred."""
    # Noting the accounts now means that unlinking oneself from a subject later changes nothing.
    accounts = Staff.objects.filter(subject_id__in=proposers).values_list("user_id", flat=True)
    review = Review.objects.filter(target_id=target_id, status=Review.Status.OPEN).first()
    review = review or Review(kind=kind, target_id=target_id, owner=owner)
    review.item_id, review.digest = item_id, digest
    review.proposer_ids = sorted({*review.proposer_ids, *proposers, *accounts})
    review.save()
    return review


def withdraw_reviews(target_ids: Collection[UUID]) -> None:
    still_open = Review.objects.filter(target_id__in=target_ids, status=Review.Status.OPEN)
    still_open.update(status=Review.Status.WITHDRAWN, decided_at=timezone.now())


def is_own(actor: StaffActor, review: Review) -> bool:
    return not {actor.user_id, *actor.own_subject_ids}.isdisjoint(review.proposer_ids)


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


@action(Permission.REVIEWS_DECIDE)
def approve_review(actor: StaffActor, review_id: UUID, digest: str, reason: str = "") -> Review:
    review, owner = lock_unchanged(actor, review_id, digest)
    review.self_approved = is_own(actor, review)
    if review.self_approved and not may_approve_own(actor):
        raise Forbidden(
            _("You proposed or edited this, or an agent did for you. Someone else must approve it."),
            code="own_proposal",
            resource=("review", review.id),
        )
    return _decide(actor, review, owner, Review.Status.APPROVED, reason)


@action(Permission.REVIEWS_DECIDE)
def reject_review(actor: StaffActor, review_id: UUID, digest: str, reason: str = "") -> Review:
    review, owner = lock_unchanged(actor, review_id, digest)
    return _decide(actor, review, owner, Review.Status.REJECTED, reason)


def _decide(actor: StaffActor, review: Review, owner: Owner, status: Review.Status, reason: str) -> Review:
    if len(reason) > MAX_REASON:
        raise Invalid("reason", _("A reason can have up to %d characters.") % MAX_REASON)
    review.status, review.reason = status, reason.strip() or None
    review.decided_by_id, review.decided_at = actor.id, timezone.now()
    review.save()
    HANDLERS[review.kind](actor, review, owner)
    return review
