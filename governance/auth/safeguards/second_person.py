"""Who counts as someone else, where a thing needs two people."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from governance.actors import Actor, StaffActor
from governance.auth.safeguards.approvers import is_same_person, others_than, unconfirmed
from governance.errors import Forbidden, Invalid
from governance.models import Staff
from governance.models.staff import Appointment
from governance.permissions import Permission, permissions_of


def objection(actor: StaffActor, asker: Staff) -> Forbidden | None:
    """Return why the actor cannot be the second approver, if there is a reason."""
    if is_same_person(_membership_of(actor), asker.user.email, asker):
        return Forbidden(_("You asked for this, so someone else has to approve it."), code="own_request")
    sponsors = unconfirmed()
    if sponsors.get(asker.id) == actor.id:
        message = _("You appointed the asker, whom no one else has confirmed. Someone else has to approve.")
        return Forbidden(message, code="own_request")
    if actor.id in sponsors:
        message = _("You can approve once a second person has confirmed you as an approver.")
        return Forbidden(message, code="not_an_approver")
    return None


def require_someone_else(actor: StaffActor, asker: Staff) -> None:
    if refusal := objection(actor, asker):
        raise refusal


def forbid_own_rise(actor: Actor, email: str, roles: Iterable[str], *memberships: Appointment) -> None:
    """Refuse a change that adds to the actor's own permissions. `memberships` are before and after."""
    if not isinstance(actor, StaffActor) or permissions_of(roles) <= actor.permissions:
        return
    own = _membership_of(actor)
    if any(is_same_person(own, email, membership) for membership in memberships):
        message = _("No one raises their own role. Ask another admin, or whoever runs this server.")
        raise Forbidden(message, code="own_role")


def forbid_making_one(actor: Actor, membership: Staff, changed: Appointment) -> None:
    """Linking two approvers to one subject would make them one person, who then needs no second."""
    if not isinstance(actor, StaffActor) or Permission.ACCESS_ASK not in permissions_of(membership.roles):
        return
    if any(is_same_person(other, membership.user.email, changed) for other in others_than(membership)):
        message = _("Another admin or compliance officer is, or was, linked to this person.")
        raise Invalid("subject", message, code="taken")


def _membership_of(actor: StaffActor) -> Staff:
    return Staff.objects.select_related("user").get(id=actor.id)
