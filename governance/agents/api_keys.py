"""Making, rotating and revoking API keys."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import F, Q, QuerySet, Value
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor, StaffActor, SystemActor
from governance.agents.registry import access_agent, chosen
from governance.auth import tokens
from governance.auth.safeguards import asking
from governance.db.locks import lock_setup
from governance.errors import Conflict, Forbidden, Invalid
from governance.events import record
from governance.models import Agent, ApiKey, Staff
from governance.models.base import found
from governance.people.subjects import ensure_subject
from governance.permissions import ANY_STAFF, Permission
from governance.vault.models import JournalEntry

PREFIX = "msk_"
MAX_GRACE = timedelta(days=7)
STAFF_KEY_DAYS = 90
MAX_STAFF_KEY_DAYS = 365
MAX_AGENT_KEY_DAYS = 3650
NOTICE = timedelta(days=14)
_REVOKED = "key.revoked"


@dataclass(frozen=True)
class IssuedKey:
    key: ApiKey
    secret: str = field(repr=False)


def expiring() -> QuerySet[ApiKey]:
    """Return the keys that need replacing soon. One with a short life is among them for its second half."""
    now = timezone.now()
    keys = ApiKey.objects.filter(ends_at=None, expires_at__gt=now, expires_at__lte=now + NOTICE)
    return keys.filter(expires_at__lte=Value(now) + (Value(now) - F("created_at")))


def expiring_for(actor: StaffActor) -> QuerySet[ApiKey]:
    """Return those that the actor could replace."""
    agents = Q(staff=None) if actor.can(Permission.SETUP_WRITE) else Q(pk__in=[])
    return expiring().filter(Q(staff_id=actor.id) | agents).select_related("agent").order_by("expires_at")


def manageable_keys(actor: Actor) -> QuerySet[ApiKey]:
    keys = ApiKey.objects.all()
    return keys if actor.can(Permission.SETUP_WRITE) else keys.filter(staff__in=[actor.id])


def access_key(actor: Actor, key_id: UUID) -> ApiKey:
    return found(manageable_keys(actor).filter(id=key_id).first())


def keys_of(holder: Agent | Staff) -> QuerySet[ApiKey]:
    return holder.keys.select_related("subject")


def agent_keys() -> QuerySet[ApiKey]:
    return ApiKey.objects.exclude(agent=None).select_related("agent").order_by("agent__name", "-created_at")


def find_key(key_id: UUID | None) -> ApiKey | None:
    return ApiKey.objects.filter(id=key_id).first() if key_id else None


@action(Permission.SETUP_WRITE)
def create_agent_key(
    actor: Actor,
    slug: str,
    *,
    permissions: Sequence[str] | None = None,
    subject: str | None = None,
    expires_in_days: int | None = None,
) -> IssuedKey:
    lock_setup()
    agent = access_agent(actor, slug)
    key = ApiKey(
        agent=agent,
        permissions=None if permissions is None else chosen("permissions", permissions, agent.permissions),
        subject=None if subject is None else ensure_subject(actor, subject),
        expires_at=None if expires_in_days is None else _expiry(expires_in_days, MAX_AGENT_KEY_DAYS),
    )
    return _issue(actor, key)


@action(ANY_STAFF)
def create_staff_key(actor: Actor, staff_id: UUID, expires_in_days: int = STAFF_KEY_DAYS) -> IssuedKey:
    staff = found(Staff.objects.filter(id=staff_id, removed_at=None).first())
    _require_holder(actor, staff.id)
    return _issue(actor, ApiKey(staff=staff, expires_at=_expiry(expires_in_days, MAX_STAFF_KEY_DAYS)))


@action(ANY_STAFF)
def rotate_key(actor: Actor, key_id: UUID, grace: timedelta = timedelta()) -> IssuedKey:
    """Replace a key with one of the same reach and length of life. The old one works on for `grace`."""
    if not timedelta() <= grace <= MAX_GRACE:
        raise Invalid("grace_seconds", _("The old key can work on for up to %d days.") % MAX_GRACE.days)
    old = _lock(actor, key_id)
    if old.staff_id:
        _require_holder(actor, old.staff_id)
    if old.ends_at is not None:
        raise Conflict(_("This key has been revoked or rotated already."), code="key_ended")
    successor = ApiKey(
        agent_id=old.agent_id, staff_id=old.staff_id, permissions=old.permissions, subject_id=old.subject_id
    )
    if old.expires_at:
        most = timedelta(days=MAX_STAFF_KEY_DAYS if old.staff_id else MAX_AGENT_KEY_DAYS)
        successor.expires_at = successor.created_at + min(old.expires_at - old.created_at, most)
    issued = _issue(actor, successor)
    _end(actor, old, timezone.now() + grace, successor.id)
    return issued


@action(ANY_STAFF)
def revoke_key(actor: Actor, key_id: UUID) -> ApiKey:
    key = _lock(actor, key_id)
    if key.is_live or key.ends_at is None:
        _end(actor, key, timezone.now())
    return key


def end_now(actor: Actor, keys: QuerySet[ApiKey]) -> None:
    """For an action that has its own reason to, and holds the set-up lock."""
    for key in keys.filter(ApiKey.live() | Q(ends_at=None)):
        _end(actor, key, timezone.now())


def _expiry(days: int, most: int) -> datetime:
    if not 1 <= days <= most:
        raise Invalid("expires_in_days", _("Use a number from 1 to %d.") % most)
    return timezone.now() + timedelta(days=days)


def _require_holder(actor: Actor, staff_id: UUID) -> None:
    # With a colleague's key, an admin could approve their own proposal under the colleague's name.
    if not isinstance(actor, SystemActor) and not (isinstance(actor, StaffActor) and actor.id == staff_id):
        raise Forbidden(_("Only its holder can make a staff key."), code="not_holder")


def _lock(actor: Actor, key_id: UUID) -> ApiKey:
    lock_setup()
    return found(manageable_keys(actor).select_for_update(no_key=True).filter(id=key_id).first())


def _issue(actor: Actor, key: ApiKey) -> IssuedKey:
    secret = tokens.mint(PREFIX)
    key.digest, key.hint = tokens.digest(secret), secret[-4:]
    asking.hold_key(actor, key)
    key.save(force_insert=True)
    record(
        actor,
        Action.KEY_CREATED,
        key,
        subject_id=key.subject_id,
        holder_id=key.agent_id or key.staff_id,
        permissions=key.permissions,
    )
    return IssuedKey(key, secret)


def _end(actor: Actor, key: ApiKey, when: datetime, successor_id: UUID | None = None) -> None:
    journal.write(_REVOKED, [key.id], ends_at=when.isoformat())
    key.ends_at = when
    key.save(update_fields=["ends_at"])
    asking.withdraw(actor, asking.waiting().filter(target_id=key.id))
    record(actor, Action.KEY_REVOKED, key, holder_id=key.agent_id or key.staff_id, successor_id=successor_id)


@journal.replays(_REVOKED)
def _revoke_again(entry: JournalEntry) -> None:
    ApiKey.objects.filter(id=entry.target_id).update(ends_at=datetime.fromisoformat(entry.facts["ends_at"]))
