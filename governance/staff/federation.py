"""Staff whom a tenant's identity provider vouches for.

The provider is believed about its own tenant and nothing else. An account is only a name here: the
membership that the provider manages opens through it alone, and what it opens is that membership alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.hashers import make_password
from django.utils import timezone
from django.utils.translation import gettext as _

from governance.actions import action
from governance.actors import SystemActor
from governance.db.changes import assign
from governance.db.locks import lock_setup
from governance.db.slugs import MAX_NAME, is_printable
from governance.errors import Forbidden
from governance.models import Invitation, Staff, User
from governance.permissions import Permission, Role
from governance.staff import members


@dataclass(frozen=True, kw_only=True)
class Identity:
    issuer: str
    sub: str  # its id of the person, which outlasts a change of address
    email: str | None  # None unless the provider has verified it
    name: str
    roles: Sequence[str]

    @property
    def id(self) -> str:
        return f"{self.issuer} {self.sub}"


@action(Permission.SETUP_WRITE)
def admit(actor: SystemActor, identity: Identity) -> Staff | None:
    """Bring the person's membership into line with their groups. Return None if those give them no role."""
    lock_setup()
    membership = _latest_membership(identity)
    if membership and not membership.removed_at:
        _keep_an_admin(membership, identity)
    if not identity.roles:
        if membership and membership.identity and not membership.removed_at:
            assign(membership, left_groups=True)
            members.dismiss(actor, membership)
        return None
    if membership is None or membership.removed_at:
        return _appoint(actor, identity, membership)
    duties = {"identity": identity.id, "roles": sorted(identity.roles), "team_ids": membership.team_ids}
    members.assign_duties(actor, membership, duties)
    return membership


def _keep_an_admin(membership: Staff, identity: Identity) -> None:
    """They are not let in either, as they would hold a role that the provider has taken away."""
    follows_groups = membership.identity or identity.roles
    if follows_groups and Role.ADMIN not in identity.roles and members.is_only_admin(membership):
        message = _(
            "You are the only admin here, and your groups do not give that role, so nothing was changed. "
            "Someone in a group that gives it has to sign in first."
        )
        raise Forbidden(message, code="last_admin", resource=("staff", membership.id))


def _latest_membership(identity: Identity) -> Staff | None:
    memberships = Staff.objects.select_related("user").order_by("created_at")
    if known := memberships.filter(identity=identity.id).last():
        return memberships.filter(user=known.user).last()
    if identity.email is None:
        raise Forbidden(
            _("Your provider did not send a verified email address of an allowed domain."),
            code="email_unverified",
        )
    membership = memberships.filter(user__email=members.clean_email(identity.email)).last()
    # An identity at another issuer is from before the operator changed providers.
    if membership and membership.identity.startswith(f"{identity.issuer} ") and not membership.removed_at:
        message = _(
            "This address belongs to another account at your provider. Ask an admin to remove that one."
        )
        raise Forbidden(message, code="other_identity", resource=("staff", membership.id))
    return membership


def _appoint(actor: SystemActor, identity: Identity, former: Staff | None) -> Staff:
    user = former.user if former else _account(identity)
    invitation = Invitation.objects.filter(email=user.email, expires_at__gt=timezone.now()).first()
    if former and not former.left_groups and not invitation:
        message = _("An admin removed you from the staff. They can invite you again.")
        raise Forbidden(message, code="removed", resource=("staff", former.id))
    membership = Staff(user=user, identity=identity.id, roles=sorted(identity.roles))
    if earlier := invitation or former:
        membership.team_ids, membership.subject_id = earlier.team_ids, earlier.subject_id
    Invitation.objects.filter(email=user.email).delete()
    return members.appoint(actor, membership)


def _account(identity: Identity) -> User:
    name = "".join(filter(is_printable, " ".join(identity.name.split())))[:MAX_NAME]
    defaults = {"name": name, "password": make_password(None)}
    return User.objects.get_or_create(email=members.clean_email(identity.email or ""), defaults=defaults)[0]
