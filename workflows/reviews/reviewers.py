"""Who can decide what."""

from collections.abc import Iterable
from uuid import UUID

from django.utils.translation import gettext as _

from governance import reviews
from governance.actors import StaffActor
from governance.auth.authentication import staff_actor
from governance.errors import Invalid
from governance.models import Review, Staff
from governance.permissions import Permission, Role


class Reviewers:
    """The tenant's staff who decide reviews, the longest serving first."""

    def __init__(self) -> None:
        present = (
            Staff.objects.filter(removed_at=None).select_related("user", "tenant").order_by("created_at")
        )
        actors = {each: staff_actor(each, [each]) for each in present}
        self.actors: dict[Staff, StaffActor] = {
            each: actor for each, actor in actors.items() if actor.can(Permission.REVIEWS_DECIDE)
        }

    @property
    def admins(self) -> list[Staff]:
        return [each for each in self.actors if Role.ADMIN in each.roles]

    def over(self, owner_id: UUID) -> list[Staff]:
        """Return the team's own reviewers, and then the admins."""
        covering = [
            each for each, actor in self.actors.items() if actor.covers(Permission.REVIEWS_DECIDE, owner_id)
        ]
        return sorted(covering, key=lambda each: not _reviews_for(each, owner_id))

    def can_approve(self, membership: Staff, review: Review) -> bool:
        actor = self.actors[membership]
        is_barred = reviews.is_own(actor, review) or reviews.has_approved(actor, review)
        return actor.covers(Permission.REVIEWS_DECIDE, review.owner_id) and not is_barred

    def has_reviewer(self, review: Review) -> bool:
        """Whether someone who reviews for its team can approve it."""
        return any(
            _reviews_for(each, review.owner_id) and self.can_approve(each, review) for each in self.actors
        )

    def named(self, staff_id: UUID, owner_ids: Iterable[UUID], field: str) -> Staff:
        """Load someone whom a request's body names, who has to be able to decide for all these owners."""
        chosen = next((each for each in self.actors if each.id == staff_id), None)
        if chosen is None or any(chosen not in self.over(each) for each in owner_ids):
            raise Invalid(
                field, _("Choose an admin, or someone who reviews for this team."), code="not_a_reviewer"
            )
        return chosen


def _reviews_for(membership: Staff, owner_id: UUID) -> bool:
    return Role.REVIEWER in membership.roles and owner_id in membership.team_ids
