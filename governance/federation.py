"""Staff whom a tenant's identity provider vouches for.

The provider is believed about its own tenant and nothing else. An account is only a name here: the post that
the provider manages opens through it alone, and what it opens is that post alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.hashers import make_password
from django.utils import timezone
from django.utils.translation import gettext as _

from governance import staff
from governance.acting import action
from governance.actors import SystemActor
from governance.changes import assign
from governance.errors import Forbidden
from governance.locks import lock_setup
from governance.models import Invitation, Staff, User
from governance.naming import MAX_NAME, is_printable
from governance.permissions import Permission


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
    """Bring the person's post into line with their groups. Return None if those give them no role."""
    lock_setup()
    post = _latest_post(identity)
    if not identity.roles:
        if post and post.identity and not post.removed_at:
            assign(post, left_groups=True)
            staff.dismiss(actor, post)
        return None
    if post is None or post.removed_at:
        return _appoint(actor, identity, post)
    duties = {"identity": identity.id, "roles": sorted(identity.roles), "team_ids": post.team_ids}
    staff.assign_duties(actor, post, duties)
    return post


def _latest_post(identity: Identity) -> Staff | None:
    posts = Staff.objects.select_related("user").order_by("created_at")
    if known := posts.filter(identity=identity.id).last():
        return posts.filter(user=known.user).last()
    if identity.email is None:
        raise Forbidden(
            _("Your provider did not send a verified email address of an allowed domain."),
            code="email_unverified",
        )
    post = posts.filter(user__email=staff.clean_email(identity.email)).last()
    # An identity at another issuer is from before the operator changed providers.
    if post and post.identity.startswith(f"{identity.issuer} ") and not post.removed_at:
        message = _(
            "This address belongs to another account at your provider. Ask an admin to remove that one."
        )
        raise Forbidden(message, code="other_identity", resource=("staff", post.id))
    return post


def _appoint(actor: SystemActor, identity: Identity, former: Staff | None) -> Staff:
    user = former.user if former else _account(identity)
    invitation = Invitation.objects.filter(email=user.email, expires_at__gt=timezone.now()).first()
    if former and not former.left_groups and not invitation:
        message = _("An admin removed you from the staff. They can invite you again.")
        raise Forbidden(message, code="removed", resource=("staff", former.id))
    post = Staff(user=user, identity=identity.id, roles=sorted(identity.roles))
    if earlier := invitation or former:
        post.team_ids, post.subject_id = earlier.team_ids, earlier.subject_id
    Invitation.objects.filter(email=user.email).delete()
    return staff.appoint(actor, post)


def _account(identity: Identity) -> User:
    name = "".join(filter(is_printable, " ".join(identity.name.split())))[:MAX_NAME]
    defaults = {"name": name, "password": make_password(None)}
    return User.objects.get_or_create(email=staff.clean_email(identity.email or ""), defaults=defaults)[0]
