"""How a person without an account gets into the portal: their host application vouches for them."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from audit.models import Event
from audit.vocabulary import Action
from governance import languages
from governance.actions import action
from governance.actors import Actor, PersonActor
from governance.auth import tokens
from governance.events import record
from governance.models import PortalLink
from governance.people.subjects import ensure_subject
from governance.permissions import Permission
from governance.tenancy import in_tenant

LINK_LIFETIME = timedelta(minutes=10)
VISIT_LIFETIME = timedelta(hours=1)


@dataclass(frozen=True)
class IssuedLink:
    token: str = field(repr=False)
    expires_at: datetime


@action(Permission.PORTAL_LINK)
def create_portal_link(
    actor: Actor,
    external_id: str,
    lifetime: timedelta = LINK_LIFETIME,
    trace_id: UUID | None = None,
    *,
    locale: str = "",
    return_url: str | None = None,
    address: str | None = None,
) -> IssuedLink:
    """With a locale that we do not have, the browser's language counts."""
    subject = ensure_subject(actor, external_id)
    issued = IssuedLink(tokens.mint(), timezone.now() + lifetime)
    link = PortalLink.objects.create(
        subject=subject,
        trace_id=trace_id,
        language=languages.spoken(locale),
        return_url=return_url,
        address=address,
        digest=tokens.digest(issued.token),
        expires_at=issued.expires_at,
    )
    record(actor, Action.PORTAL_LINK_CREATED, link, subject_id=subject.id)
    return issued


def find_link(token: str) -> PortalLink | None:
    return _unexpired(token).filter(redeemed_at=None).first()


def redeem(link: PortalLink) -> str | None:
    """Return the token of a new visit, or None if someone else was quicker."""
    visit, now = tokens.mint(), timezone.now()
    with in_tenant(link.tenant_id):
        unused = PortalLink.objects.filter(id=link.id, redeemed_at=None)
        if not unused.update(digest=tokens.digest(visit), redeemed_at=now, expires_at=now + VISIT_LIFETIME):
            return None
        record(person_actor(link), Action.PORTAL_OPENED, link, subject_id=link.subject_id)
    return visit


def find_visit(token: str) -> PortalLink | None:
    return _unexpired(token).exclude(redeemed_at=None).first()


def previous_visit(actor: PersonActor) -> datetime | None:
    opened = Event.objects.filter(
        tenant_id=actor.tenant_id, subject_id=actor.subject_id, action=Action.PORTAL_OPENED
    )
    return opened.order_by("-id").values_list("timestamp", flat=True)[1:].first()


def end_visit(token: str) -> None:
    _unexpired(token).delete()


def person_actor(link: PortalLink) -> PersonActor:
    return PersonActor(tenant_id=link.tenant_id, id=link.subject_id, subject_id=link.subject_id)


def _unexpired(token: str) -> QuerySet[PortalLink]:
    links = PortalLink.before_entry.select_related("tenant")
    return links.filter(digest=tokens.digest(token), expires_at__gt=timezone.now())
