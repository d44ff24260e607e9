"""Asking for, approving and ending staff access to one person's private content.

Access starts as soon as a reason is on record. Special categories are added when a second person approves.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action, Decision
from governance import journal
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.auth.safeguards.second_person import require_someone_else
from governance.db.changes import assign
from governance.errors import Conflict, Invalid
from governance.events import NewEvent, record_all
from governance.models import Staff
from governance.models.base import found
from governance.models.cases import cases_known_to
from governance.models.grants import APPROVAL_WINDOW, AccessGrant, AccessPurpose, with_cases_checked
from governance.people.subjects import access_subject
from governance.permissions import Permission
from governance.vault.models import JournalEntry

USUAL_MINUTES = 60
MAX_MINUTES = 7 * 24 * 60
MAX_REASON = 1000
RETENTION = timedelta(days=3 * 365)
_ENDED, _DECLINED = "grant.ended", "grant.declined"


@dataclass(frozen=True, kw_only=True)
class Ask:
    purpose: str = ""
    reason: str = ""
    case_id: UUID | None = None  # stands in for both
    minutes: int = USUAL_MINUTES
    special_categories: bool = False


def visible_grants(actor: Actor) -> QuerySet[AccessGrant]:
    actor.require(Permission.AUDIT_READ)
    return AccessGrant.objects.select_related("staff__user", "decided_by__user")


def access_grant(actor: Actor, grant_id: UUID) -> AccessGrant:
    return found(visible_grants(actor).filter(id=grant_id).first())


def live(grants: QuerySet[AccessGrant]) -> QuerySet[AccessGrant]:
    return grants.filter(id__in=[each.id for each in with_cases_checked(_in_time(grants)) if each.is_live])


def waiting(grants: QuerySet[AccessGrant]) -> QuerySet[AccessGrant]:
    recent = grants.filter(
        special=AccessGrant.Special.WAITING, ended_at=None, created_at__gt=timezone.now() - APPROVAL_WINDOW
    )
    ids = [each.id for each in with_cases_checked(recent) if each.is_waiting]
    return grants.filter(id__in=ids).order_by("created_at")


def asked_by_others(actor: StaffActor) -> QuerySet[AccessGrant]:
    return waiting(AccessGrant.objects.exclude(staff_id=actor.id))


def others_in_force(grant: AccessGrant) -> list[AccessGrant]:
    """Return the grants by which its holder can see its person, whatever becomes of this one."""
    return [each for each in _in_force(grant.staff_id, grant.subject_id) if each != grant]


def _in_time(grants: QuerySet[AccessGrant]) -> QuerySet[AccessGrant]:
    return grants.filter(ended_at=None, expires_at__gt=timezone.now())


def _in_force(staff_id: UUID, subject_id: UUID) -> list[AccessGrant]:
    theirs = _in_time(AccessGrant.objects.filter(staff_id=staff_id, subject_id=subject_id))
    return [each for each in with_cases_checked(theirs.order_by("created_at")) if each.is_live]


def live_grant(actor: Actor, subject_id: UUID) -> AccessGrant | None:
    """Return the actor's widest grant for the person. It is not cached, so an end takes hold at once."""
    if not isinstance(actor, StaffActor) or not actor.can(Permission.ACCESS_ASK):
        return None
    usable = _in_force(actor.id, subject_id)
    return max(usable, key=lambda grant: (grant.includes_special, grant.created_at), default=None)


@action(Permission.ACCESS_ASK)
def ask_for_access(actor: StaffActor, subject_id: UUID, ask: Ask) -> AccessGrant:
    subject = access_subject(actor, subject_id)
    if not 1 <= ask.minutes <= MAX_MINUTES:
        raise Invalid("minutes", _("Access can last from a minute to %d days.") % (MAX_MINUTES // 1440))
    if len(ask.reason) > MAX_REASON:
        raise Invalid("reason", _("A reason can have up to %d characters.") % MAX_REASON)
    grant = AccessGrant.objects.create(
        staff_id=actor.id,
        subject_id=subject.id,
        purpose=_purpose(actor, subject.id, ask),
        case_id=ask.case_id,
        reason=ask.reason.strip(),
        minutes=ask.minutes,
        expires_at=timezone.now() + timedelta(minutes=ask.minutes),
        special=AccessGrant.Special.WAITING if ask.special_categories else AccessGrant.Special.NOT_ASKED,
    )
    _record(actor, Action.GRANT_OPENED, [grant])
    return grant


def _purpose(actor: Actor, subject_id: UUID, ask: Ask) -> str:
    if ask.case_id:
        case = cases_known_to(actor, subject_id).get(ask.case_id)
        if case is None:
            raise Invalid(
                "case_id", _("This is not an open request or hold of this person that you can see.")
            )
        if ask.purpose not in {"", case.purpose}:
            raise Invalid("purpose", _("The case sets the purpose, so leave this out."))
        return case.purpose
    if ask.purpose == AccessPurpose.PRIVACY_REQUEST:
        raise Invalid("case_id", _("Name the open privacy request."))
    if ask.purpose not in AccessPurpose.values:
        raise Invalid("purpose", _("Choose among: %s.") % ", ".join(AccessPurpose.values))
    if not ask.reason.strip():
        raise Invalid("reason", _("Say why you need to look, such as by a ticket’s number."))
    return ask.purpose


@action(Permission.ACCESS_ASK)
def decide_special(actor: StaffActor, grant_id: UUID, *, approve: bool) -> AccessGrant:
    """An approval starts the grant's time afresh, as the asker may have spent it waiting."""
    grant, now = _lock(actor, grant_id), timezone.now()
    require_someone_else(actor, grant.staff)
    if not grant.is_waiting:
        raise Conflict(_("This does not wait for a decision, or no longer does."), code="not_waiting")
    if not approve:
        journal.write(_DECLINED, [grant.id], decided_by_id=str(actor.id))
    assign(
        grant,
        special=AccessGrant.Special.APPROVED if approve else AccessGrant.Special.DECLINED,
        decided_by_id=actor.id,
        decided_at=now,
        expires_at=now + timedelta(minutes=grant.minutes) if approve else grant.expires_at,
    )
    _record(actor, Action.GRANT_APPROVED if approve else Action.GRANT_DECLINED, [grant])
    return grant


@action(Permission.ACCESS_ASK)
def end_grant(actor: Actor, grant_id: UUID) -> AccessGrant:
    """Anyone who may ask for access may end anyone's."""
    grant = _lock(actor, grant_id)
    _end(actor, [grant])
    return grant


def end_grants_of(actor: Actor, staff_id: UUID) -> None:
    _end(actor, AccessGrant.objects.filter(staff_id=staff_id, ended_at=None).select_for_update(no_key=True))


def forget_old() -> None:
    AccessGrant.objects.filter(created_at__lte=timezone.now() - RETENTION).delete()


def _lock(actor: Actor, grant_id: UUID) -> AccessGrant:
    return found(
        visible_grants(actor).select_for_update(no_key=True, of=["self"]).filter(id=grant_id).first()
    )


def _end(actor: Actor, grants: Iterable[AccessGrant]) -> None:
    """End a grant, even if its case has closed already, since a case can open again."""
    ending = [
        grant for grant in grants if grant.ended_at is None and (not grant.has_expired or grant.is_waiting)
    ]
    journal.write(_ENDED, [grant.id for grant in ending])
    for grant in ending:
        assign(grant, ended_at=timezone.now())
    _record(actor, Action.GRANT_ENDED, ending)


def _record(actor: Actor, event: Action, grants: Iterable[AccessGrant]) -> None:
    record_all(
        actor,
        (
            NewEvent(
                event,
                grant,
                grant.subject_id,
                Decision.DENY if event == Action.GRANT_DECLINED else Decision.ALLOW,
                approval_id=grant.id,
                details={
                    "holder_id": grant.staff_id,
                    "purpose": grant.purpose,
                    "case_id": grant.case_id,
                    "minutes": grant.minutes,
                    "special": grant.special,
                },
            )
            for grant in grants
        ),
    )


@journal.replays(_ENDED)
def _end_again(entry: JournalEntry) -> None:
    AccessGrant.objects.filter(id=entry.target_id, ended_at=None).update(ended_at=entry.created_at)


@journal.replays(_DECLINED)
def _decline_again(entry: JournalEntry) -> None:
    AccessGrant.objects.filter(id=entry.target_id).update(
        special=AccessGrant.Special.DECLINED,
        decided_by=Staff.objects.filter(id=entry.facts["decided_by_id"]).first(),
        decided_at=entry.created_at,
    )
