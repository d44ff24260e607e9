"""Rejects again, after a restore, a proposal that was still waiting at the time of the backup."""

from contextlib import suppress

from governance import journal, journalled_records, journalled_rows, owners, reviews
from governance.authentication import staff_actor
from governance.changes import assign
from governance.errors import Refusal
from governance.models import Review, Staff
from governance.models.base import found
from governance.tenancy import in_tenant
from governance.vault.models import JournalEntry


@journal.replays(reviews.REJECTED)
def _reject_again(entry: JournalEntry) -> None:
    """The restored review may be of an earlier wording, so it takes only the decision from the entry."""
    waiting = Review.objects.filter(id=entry.target_id, status=Review.Status.OPEN)
    owner = owners.lock(seen.owner_id) if (seen := waiting.first()) else None
    review, then = waiting.first(), found(journalled_rows.read(entry, Review))
    if owner is None or review is None:
        return
    journalled_records.bring_back(Staff, found(then.decided_by_id))
    post = Staff.objects.filter(id=found(then.decided_by_id)).first()
    assign(review, status=then.status, decided_by=post, decided_at=then.decided_at, reason=then.reason)
    if post:
        # The handler refuses a proposal that has expired since, which needs nothing more.
        with suppress(Refusal), in_tenant(entry.tenant_id):
            reviews.HANDLERS[review.kind](staff_actor(post, [post]), review, owner)
