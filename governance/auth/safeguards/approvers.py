"""Who can be a second approver, and so whether a tenant has one."""

import re
from uuid import UUID

from governance.models import SecondApproval, Staff, Tenant
from governance.models.staff import Appointment
from governance.permissions import Permission, permissions_of
from governance.tenancy import current_tenant_id


def is_same_person(staff: Staff, email: str, other: Appointment) -> bool:
    """Two memberships are one person's if they share a mailbox, or were ever linked to the same subject."""
    return _mailbox(staff.user.email) == _mailbox(email) or not _subjects(staff).isdisjoint(_subjects(other))


def is_switched_on() -> bool:
    tenant = Tenant.objects.get(id=current_tenant_id())
    return tenant.keys_need_approval and not tenant.is_installation  # which has no private memory


def unconfirmed() -> dict[UUID, UUID]:
    """Return the approvers whom no second person has confirmed, each with whoever appointed them."""
    if not is_switched_on():
        return {}
    requests = SecondApproval.objects.filter(kind=SecondApproval.Kind.APPROVER).order_by("created_at")
    latest = {each.target_id: each for each in requests}
    return {
        post_id: each.asked_by_id
        for post_id, each in latest.items()
        if each.status != SecondApproval.Status.APPROVED
    }


def has_second(asker_id: UUID, about_id: UUID | None = None) -> bool:
    """Return whether anyone could approve what this staff member asks. No one confirms themselves."""
    asker, doubted = Staff.objects.select_related("user").get(id=asker_id), unconfirmed()
    return any(membership.id not in {about_id, doubted.get(asker_id)} for membership in others_than(asker))


def others_than(staff: Staff) -> list[Staff]:
    """Return the approvers who are someone else."""
    return [
        membership
        for membership in _approvers()
        if not is_same_person(staff, membership.user.email, membership)
    ]


def applies_to_everyone(without: Staff | None = None) -> bool:
    """Return whether no admin can make a key for private memory alone."""
    memberships = [membership for membership in _approvers() if membership != without]
    seconded = [
        any(not is_same_person(membership, each.user.email, each) for each in memberships)
        for membership in memberships
    ]
    return is_switched_on() and bool(memberships) and all(seconded)


def _approvers() -> list[Staff]:
    memberships = Staff.objects.filter(removed_at=None).exclude(id__in=unconfirmed()).select_related("user")
    return [
        membership for membership in memberships if Permission.ACCESS_ASK in permissions_of(membership.roles)
    ]


def _mailbox(email: str) -> str:
    return re.sub(r"\+[^@]*(?=@)", "", email)


def _subjects(membership: Appointment) -> set[object]:
    return {membership.subject_id, *getattr(membership, "former_subject_ids", ())} - {None}
