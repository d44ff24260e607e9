"""Assigning a review, and commenting on it. Neither changes who may decide it."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import reviews
from governance.actions import action
from governance.actors import StaffActor
from governance.db.changes import assign
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.models import Comment, Review
from governance.models.base import found
from governance.people import owners
from governance.permissions import Permission
from memories import screening
from memories.access.masking import holds_special_categories
from memories.models import Version
from workflows.models.runs import Approval
from workflows.reviews.reviewers import Reviewers

MAX_COMMENT = 2000
MAX_COMMENTS = 200


@action(Permission.REVIEWS_DECIDE)
def assign_review(actor: StaffActor, review_id: UUID, staff_id: UUID | None) -> Review:
    """The rest of its group goes with it, since one decision settles them all."""
    review = _locked_open(actor, review_id)
    if staff_id:
        Reviewers().named(staff_id, [review.owner_id], "assignee")
    together = Q(id=review.id) | Q(group_id__in=[review.group_id])
    for each in reviews.open_reviews(actor).filter(together):
        if assign(each, assignee_id=staff_id):
            is_news = staff_id not in {None, actor.id}
            assign(each, noticed_at=None if is_news else each.noticed_at)
            record(actor, Action.REVIEW_ASSIGNED, each, staff_id=staff_id, unassigned=staff_id is None)
    return reviews.access_review(actor, review_id)


@action(Permission.REVIEWS_DECIDE)
def comment_on(actor: StaffActor, review_id: UUID, text: str) -> Comment:
    review, text = _locked_open(actor, review_id), text.strip()
    if not 0 < len(text) <= MAX_COMMENT:
        raise Invalid("text", _("Write 1 to %d characters.") % MAX_COMMENT)
    if screening.find_secrets(text):
        raise Invalid("text", _("This seems to hold a password or a key. Leave that out."), code="secret")
    if holds_special_categories(text):  # an erasure finds a comment only through the proposal's people
        message = _("This seems to say something sensitive about a person. Leave that out.")
        raise Invalid("text", message, code="sensitive")
    if review.comments.count() >= MAX_COMMENTS:
        raise Conflict(_("A review can have up to %d comments.") % MAX_COMMENTS, code="too_many_comments")
    comment = Comment.objects.create(review=review, author_id=actor.id, text=text)
    record(actor, Action.REVIEW_COMMENTED, review)
    return comment


def comments_on(rows: Iterable[Review]) -> QuerySet[Comment]:
    return (
        Comment.objects.filter(_item_is_kept(), review__in=rows)
        .select_related("author__user")
        .order_by("created_at")
    )


def access_comment(actor: StaffActor, comment_id: UUID) -> Comment:
    return found(comments_on(reviews.visible_reviews(actor)).filter(id=comment_id).first())


def remove_orphans() -> None:
    Comment.objects.exclude(_item_is_kept()).delete()


def _item_is_kept() -> Q:
    item_id = OuterRef("review__item_id")
    return Q(Exists(Version.objects.filter(id=item_id))) | Q(Exists(Approval.objects.filter(id=item_id)))


def _locked_open(actor: StaffActor, review_id: UUID) -> Review:
    owners.lock(reviews.access_review(actor, review_id).owner_id)
    review = reviews.access_review(actor, review_id)
    if not review.is_open:
        raise Conflict(_("This proposal has been decided or withdrawn already."), code="review_closed")
    return review
