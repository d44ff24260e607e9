"""A rejection is remembered: the same proposal is refused, with the reason, until a reviewer lifts that."""

from collections.abc import Iterable
from dataclasses import replace
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal, reviews
from governance.actions import action
from governance.actors import StaffActor
from governance.db.changes import assign
from governance.errors import Conflict
from governance.events import record
from governance.models import Review
from governance.people import owners
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from memories import screening
from memories.admission.candidates import digest_of
from memories.admission.reasons import Effect, Reason
from memories.models import Memory, Version
from memories.screening import Family
from memories.vocabulary import Status

_LIFTED = "review.rejection_lifted"
_DELICATE = {*screening.PROTECTED, Family.SECRET, Family.IDENTIFIER, Family.UNSCREENED}


def remembered() -> QuerySet[Review]:
    return Review.objects.filter(rejected_digest__isnull=False)


def remember(review: Review, memory: Memory, version: Version) -> None:
    """To reject a renewal, or new tags, is not to reject the words that are in use."""
    digest = _digest(version, memory.purpose)
    if memory.status != Status.ACTIVE or _digest(memory.shown, memory.purpose) != digest:
        assign(review, rejected_digest=digest)


def _digest(version: Version, purpose: str) -> bytes:
    """Another key does not make it another proposal: some frameworks draw one at random for each write."""
    return digest_of(version.owner_id, purpose, replace(version.content, key=None))


def objection(candidate: Version, purpose: str) -> Reason | None:
    # What the upgrade found rejected is known by its version's digest.
    digests = [_digest(candidate, purpose), candidate.digest]
    same = remembered().filter(owner_id=candidate.owner_id, rejected_digest__in=digests)
    if (review := same.order_by("decided_at").last()) is None:
        return None
    message = _("Reviewers have rejected this before.")
    may_be_told = review.reason and not _is_delicate(review.reason)
    return Reason("rejected_before", _in_words(message, review) if may_be_told else message, Effect.REFUSE)


def _is_delicate(reason: str) -> bool:
    """A reviewer may have written of a person what no agent is to learn."""
    return any(each.family in _DELICATE for each in screening.screen(reason))


def forget_those_of(proposed: QuerySet[Review]) -> None:
    """For an erasure. The digest would confirm a guess at the words, and the reason may repeat them."""
    proposed.filter(status=Review.Status.REJECTED).update(rejected_digest=None, reason=None)


def note_on(rejected: Review) -> Reason:
    return Reason("like_rejected", _in_words(_("A similar proposal has been rejected."), rejected))


def _in_words(opening: str, rejected: Review) -> str:
    return f"{opening} {_('Their reason: %s') % rejected.reason}" if rejected.reason else opening


def resembled_by(rows: Iterable[Review]) -> dict[UUID, Review]:
    """Return, by the id of each waiting review, the rejection that it is most like."""
    wanted = {each.id: each.resembles_id for each in rows if each.is_open and each.resembles_id}
    standing = remembered().in_bulk(wanted.values()) if wanted else {}
    return {review_id: standing[each] for review_id, each in wanted.items() if each in standing}


@action(Permission.REVIEWS_DECIDE)
def lift(actor: StaffActor, review_id: UUID) -> Review:
    """Let the same be proposed again. The rejected proposal itself stays rejected."""
    owners.lock(reviews.access_review(actor, review_id).owner_id)
    review = reviews.access_review(actor, review_id)
    if not review.is_remembered:
        raise Conflict(_("No rejection of this stands."), code="not_rejected")
    same = remembered().filter(owner_id=review.owner_id, rejected_digest=review.rejected_digest)
    journal.write(_LIFTED, same.values_list("id", flat=True))
    same.update(rejected_digest=None)
    record(actor, Action.REJECTION_LIFTED, review)
    return reviews.access_review(actor, review_id)


@journal.replays(_LIFTED)
def _lift_again(entry: JournalEntry) -> None:
    Review.objects.filter(id=entry.target_id).update(rejected_digest=None)
