"""What ends with a staff member's post."""

import uuid
from uuid import UUID

from django.contrib.sessions.models import Session
from django.db.models import QuerySet

from audit.vocabulary import Action
from governance import api_keys, grants
from governance.actors import Actor
from governance.models import AccountLink, Agent, ApiKey, Invitation, PortalLink, SecondApproval, Staff, User
from governance.safeguards import asking
from governance.trail import visible_events


def cut_off(actor: Actor, post: Staff) -> None:
    """End their keys, grants, open requests, invitations and sessions."""
    asked = asking.waiting().filter(asked_by=post).exclude(kind=SecondApproval.Kind.APPROVER)
    api_keys.end_now(
        actor, ApiKey.objects.filter(staff=post) | ApiKey.objects.filter(id__in=asked.values("target_id"))
    )
    asking.withdraw(actor, asked | asking.waiting().filter(target_id=post.id))
    grants.end_grants_of(actor, post.id)
    # They have seen these links, and could come back through one.
    Invitation.objects.filter(invited_by_id=post.id).delete()
    end_sessions(post.user)


def end_sessions(user: User) -> None:
    user.session_salt = uuid.uuid4()
    user.save(update_fields=["session_salt"])


def close_every_way_in() -> None:
    """For a database that was turned back: any of these may have been used up or signed out of since."""
    Session.objects.all().delete()
    AccountLink.objects.all().delete()
    Invitation.before_entry.all().delete()
    PortalLink.before_entry.all().delete()


def agents_with_keys_seen_by(actor: Actor, staff_id: UUID) -> QuerySet[Agent]:
    """These keys go on working, as applications depend on them. Someone should rotate them."""
    made = visible_events(actor).filter(actor_id=staff_id, action=Action.KEY_CREATED).values("resource_id")
    return Agent.objects.filter(api_keys.live("keys__"), keys__in=made).distinct().order_by("name")
