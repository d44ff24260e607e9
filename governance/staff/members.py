"""Who works in a tenant's console, and in which roles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor, StaffActor, SystemActor
from governance.agents.registry import chosen
from governance.auth.safeguards import approvers, asking
from governance.auth.safeguards.second_person import forbid_making_one, forbid_own_rise
from governance.db.changes import assign
from governance.db.locks import lock_setup
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.models import Staff, Team, User
from governance.models.base import found
from governance.people.subjects import ensure_subject
from governance.people.teams import named_team
from governance.permissions import ANY_STAFF, Permission, Role
from governance.staff import offboarding, operators
from governance.tenancy import INSTALLATION_ID, in_tenant
from governance.tenants import admins, set_self_approval
from governance.vault.models import JournalEntry

_REMOVED = "staff.removed"
_ROLES_SET = "staff.roles_set"


@dataclass(frozen=True, kw_only=True)
class Duties:
    roles: Sequence[str]
    teams: Sequence[str] = ()  # slugs of the teams that a reviewer decides for
    subject: str | None = None  # their external id, if agents remember them too

    @classmethod
    def of(cls, staff: Staff) -> "Duties":
        return cls(
            roles=staff.roles,
            teams=list(Team.objects.filter(id__in=staff.team_ids).values_list("slug", flat=True)),
            subject=staff.subject.external_id if staff.subject else None,
        )

    def columns(self, actor: Actor) -> dict[str, Any]:
        if not self.roles:
            raise Invalid("roles", _("Choose at least one role."))
        return {
            "roles": sorted(chosen("roles", self.roles, Role.values)),
            "team_ids": sorted({named_team(slug, "teams").id for slug in self.teams}),
            "subject": ensure_subject(actor, self.subject) if self.subject else None,
        }


def visible_staff(actor: Actor) -> QuerySet[Staff]:
    actor.require(Permission.SETUP_READ)
    return Staff.objects.filter(removed_at=None).select_related("user", "subject").order_by("created_at")


def access_staff(actor: Actor, staff_id: UUID) -> Staff:
    return found(visible_staff(actor).filter(id=staff_id).first())


def all_memberships() -> QuerySet[Staff]:
    """Include those who have been removed, since events and grants still name them."""
    return Staff.objects.select_related("user").order_by("user__name", "user__email")


def reviewers_of(actor: Actor, team: Team) -> QuerySet[Staff]:
    return visible_staff(actor).filter(team_ids__contains=[team.id])


def declined_approvers(actor: Actor) -> QuerySet[Staff]:
    return (
        visible_staff(actor)
        .filter(id__in=approvers.unconfirmed(), roles__overlap=[Role.ADMIN, Role.COMPLIANCE])
        .exclude(id__in=asking.waiting().values("target_id"))
    )


def clean_email(email: str) -> str:
    try:
        validate_email(email := email.strip().lower())
    except ValidationError:
        raise Invalid("email", _("Enter an email address, such as ada@example.com.")) from None
    return email


def vouched_user(email: str, name: str = "") -> User:
    """Return the account that the operator means by this address. A new one has no password."""
    defaults = {"name": name, "password": make_password(None), "vouched_for": True}
    user = User.objects.get_or_create(email=clean_email(email), defaults=defaults)[0]
    if not user.vouched_for and not Staff.objects.filter(user=user, removed_at=None).exists():
        message = _(
            "This account was made through another organisation’s invitation, so it may not be theirs. "
            "Have them open a link from `memsteward sign-in-link` first, or invite them."
        )
        raise Invalid("email", message)
    return user


@action(Permission.SETUP_WRITE)
def add_staff(actor: Actor, user: User, duties: Duties) -> Staff:
    return appoint(actor, Staff(user=user, **duties.columns(actor)))


def appoint(actor: Actor, staff: Staff) -> Staff:
    """Save a new membership, on an admin's word or an invitation's."""
    lock_setup()
    if Staff.objects.filter(user=staff.user, removed_at=None).exists():
        raise Invalid("email", _("This person is on the staff already."), code="taken")
    staff.save(force_insert=True)
    record(actor, Action.STAFF_ADDED, staff, subject_id=staff.subject_id, roles=staff.roles)
    _end_self_approval(actor)
    return staff


@action(Permission.SETUP_WRITE)
def update_staff(actor: Actor, staff_id: UUID, duties: Duties) -> Staff:
    lock_setup()
    staff = access_staff(actor, staff_id)
    columns = duties.columns(actor)
    if Role.ADMIN not in columns["roles"]:
        _keep_an_admin(staff)
    if staff.identity and isinstance(actor, StaffActor) and columns["roles"] != staff.roles:
        raise Invalid(
            "roles", _("Their roles follow their groups at your identity provider. Change them there.")
        )
    forbid_own_rise(actor, staff.user.email, columns["roles"], staff, Staff(**columns))
    forbid_making_one(actor, staff, Staff(**columns))
    if staff.subject_id and columns["subject"] != staff.subject:
        columns["former_subject_ids"] = [*staff.former_subject_ids, staff.subject_id]
    assign_duties(actor, staff, columns)
    return staff


def assign_duties(actor: Actor, staff: Staff, columns: dict[str, Any]) -> None:
    former_roles = staff.roles
    if (columns["roles"], columns["team_ids"]) != (staff.roles, staff.team_ids):
        team_ids = [str(each) for each in columns["team_ids"]]
        journal.write(_ROLES_SET, [staff.id], roles=columns["roles"], team_ids=team_ids)
    if changed := assign(staff, **columns):
        record(
            actor,
            Action.STAFF_UPDATED,
            staff,
            subject_id=staff.subject_id,
            changed=changed,
            roles=staff.roles,
            team_ids=staff.team_ids,
        )
        _end_self_approval(actor)
        asking.hold_approver(actor, staff, actor.id, former_roles)


@action(Permission.SETUP_WRITE)
def remove_staff(actor: Actor, staff_id: UUID) -> None:
    lock_setup()
    staff = access_staff(actor, staff_id)
    _keep_an_admin(staff)
    dismiss(actor, staff)


def dismiss(actor: Actor, staff: Staff) -> None:
    journal.write(_REMOVED, [staff.id])
    assign(staff, removed_at=timezone.now())
    record(actor, Action.STAFF_REMOVED, staff)
    offboarding.cut_off(actor, staff)
    _end_operator_membership(actor, staff)


def end_leftover_operator_memberships(actor: SystemActor) -> None:
    """For removals that left the membership in place: under an earlier release, or in a restored backup."""
    for former in operators.departed():
        if operators.membership_that_ends_with(former):
            lock_setup()
            _end_operator_membership(actor, former)


def _end_operator_membership(actor: Actor, leaving: Staff) -> None:
    if operators.membership_that_ends_with(leaving) is None:
        return
    system = SystemActor(tenant_id=INSTALLATION_ID, correlation_id=actor.correlation_id)
    with in_tenant(INSTALLATION_ID):
        lock_setup()  # two operators who leave at once must not each count on the other
    membership, successor = (
        operators.membership_that_ends_with(leaving),
        operators.successor_to(leaving, actor),
    )
    if membership is None:
        return
    with in_tenant(INSTALLATION_ID):
        dismiss(system, membership)
        if successor:
            _make_operator(system, successor.user)
    record(actor, Action.OPERATOR_ENDED, leaving)
    if successor:
        record(actor, Action.OPERATOR_APPOINTED, successor)


def _make_operator(system: SystemActor, user: User) -> None:
    if membership := Staff.objects.filter(user=user, removed_at=None).first():
        assign_duties(
            system,
            membership,
            {"roles": sorted([*membership.roles, Role.ADMIN]), "team_ids": membership.team_ids},
        )
    else:
        appoint(system, Staff(user=user, roles=[Role.ADMIN]))


@action(ANY_STAFF)
def set_notices(actor: StaffActor, wanted: bool) -> None:
    staff = Staff.objects.get(id=actor.id)
    if changed := assign(staff, wants_notices=wanted):
        record(actor, Action.STAFF_UPDATED, staff, changed=changed)


def is_only_admin(staff: Staff) -> bool:
    return Role.ADMIN in staff.roles and not admins().exclude(id=staff.id).exists()


def _keep_an_admin(leaving: Staff) -> None:
    if is_only_admin(leaving):
        raise Conflict(_("This is the only admin. Make someone else an admin first."), code="last_admin")


def _end_self_approval(actor: Actor) -> None:
    if admins().count() > 1:
        set_self_approval(actor, False)


@journal.replays(_REMOVED)
def _remove_again(entry: JournalEntry) -> None:
    if staff := Staff.objects.filter(id=entry.target_id, removed_at=None).first():
        assign(staff, removed_at=entry.created_at)
        offboarding.cut_off(SystemActor(tenant_id=entry.tenant_id), staff)


@journal.replays(_ROLES_SET)
def _set_roles_again(entry: JournalEntry) -> None:
    Staff.objects.filter(id=entry.target_id).update(**entry.facts)
