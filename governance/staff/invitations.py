"""Inviting staff. The admin passes the link on; no mail server is needed."""

from dataclasses import dataclass, field
from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.auth import tokens
from governance.auth.safeguards import asking
from governance.auth.safeguards.second_person import forbid_own_rise
from governance.errors import Invalid, NotFound
from governance.events import record
from governance.models import Invitation, Staff, User
from governance.models.base import found
from governance.permissions import Permission
from governance.staff.members import Duties, appoint, clean_email
from governance.tenancy import in_tenant
from governance.tenants import admins

LIFETIME = timedelta(days=7)


@dataclass(frozen=True)
class IssuedInvitation:
    invitation: Invitation
    token: str = field(repr=False)


def open_invitations(actor: Actor) -> QuerySet[Invitation]:
    actor.require(Permission.SETUP_READ)
    return Invitation.objects.filter(expires_at__gt=timezone.now()).order_by("created_at")


@action(Permission.SETUP_WRITE)
def invite_staff(actor: Actor, email: str, duties: Duties) -> IssuedInvitation:
    email = clean_email(email)
    if Staff.objects.filter(user__email=email, removed_at=None).exists():
        raise Invalid("email", _("This person is on the staff already."), code="taken")
    Invitation.objects.filter(email=email).delete()
    token = tokens.mint()
    invitation = Invitation.objects.create(
        email=email,
        invited_by_id=actor.id,
        digest=tokens.digest(token),
        expires_at=timezone.now() + LIFETIME,
        **duties.columns(actor),
    )
    forbid_own_rise(actor, email, invitation.roles, invitation)
    record(actor, Action.STAFF_INVITED, invitation, roles=invitation.roles)
    return IssuedInvitation(invitation, token)


@action(Permission.SETUP_WRITE)
def withdraw_invitation(actor: Actor, invitation_id: UUID) -> None:
    invitation = found(open_invitations(actor).filter(id=invitation_id).first())
    record(actor, Action.INVITATION_WITHDRAWN, invitation)
    invitation.delete()


def find_invitation(token: str) -> Invitation | None:
    unexpired = Invitation.before_entry.filter(expires_at__gt=timezone.now())
    return unexpired.filter(digest=tokens.digest(token)).select_related("tenant").first()


def accept_invitation(invitation: Invitation, user: User) -> Staff:
    """Appoint the user, who is either new (not yet saved) or has signed in.

    The link alone never opens an existing account: the admin who made it has seen it too.
    """
    with in_tenant(invitation.tenant_id):
        if user.email != invitation.email or not Invitation.objects.filter(id=invitation.id).delete()[0]:
            raise NotFound
        if invitation.invited_by_id and not admins().filter(id=invitation.invited_by_id).exists():
            raise NotFound
        user.save()
        membership = Staff(
            user=user, roles=invitation.roles, team_ids=invitation.team_ids, subject_id=invitation.subject_id
        )
        system = SystemActor(tenant_id=invitation.tenant_id)
        asking.hold_approver(system, appoint(system, membership), invitation.invited_by_id)
        return membership
