"""What ends with a staff member's membership."""

import uuid
from uuid import UUID

from django.contrib.sessions.models import Session
from django.db.models import QuerySet

from audit.vocabulary import Action
from governance.actors import Actor
from governance.agents import api_keys
from governance.auth.safeguards import asking
from governance.grants import granting
from governance.grants.trail import visible_events
from governance.models import (
    AccountLink,
    Agent,
    ApiKey,
    Authorisation,
    Invitation,
    PortalLink,
    SecondApproval,
    Staff,
    User,
)


def cut_off(actor: Actor, membership: Staff) -> None:
    """End their keys, grants, open requests, invitations and sessions."""
    asked = asking.waiting().filter(asked_by=membership).exclude(kind=SecondApproval.Kind.APPROVER)
    api_keys.end_now(
        actor,
        ApiKey.objects.filter(staff=membership) | ApiKey.objects.filter(id__in=asked.values("target_id")),
    )
    asking.withdraw(actor, asked | asking.waiting().filter(target_id=membership.id))
    granting.end_grants_of(actor, membership.id)
    # They have seen these links, and could come back through one.
    Invitation.objects.filter(invited_by_id=membership.id).delete()
    end_sessions(membership.user)


def end_sessions(user: User) -> None:
    user.session_salt = uuid.uuid4()
    user.save(update_fields=["session_salt"])


def close_every_way_in() -> None:
    """For a database that was turned back: any of these may have been used up or signed out of since."""
    Session.objects.all().delete()
    AccountLink.objects.all().delete()
    Invitation.before_entry.all().delete()
    PortalLink.before_entry.all().delete()
    Authorisation.before_entry.all().delete()


def agents_with_keys_seen_by(actor: Actor, staff_id: UUID) -> QuerySet[Agent]:
    """These keys go on working, as applications depend on them. Someone should rotate them."""
    made = visible_events(actor).filter(actor_id=staff_id, action=Action.KEY_CREATED).values("resource_id")
    return Agent.objects.filter(ApiKey.live("keys__"), keys__in=made).distinct().order_by("name")
