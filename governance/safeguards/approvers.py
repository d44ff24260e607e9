"""Who can be a second approver, and so whether a tenant has one."""

import re
from uuid import UUID

from governance.models import SecondApproval, Staff, Tenant
from governance.models.staff import Appointment
from governance.permissions import Permission, permissions_of
from governance.tenancy import current_tenant_id


def is_same_person(staff: Staff, email: str, other: Appointment) -> bool:
    """Two posts are one person's if they share a mailbox, or were ever linked to the same subject."""
    return _mailbox(staff.user.email) == _mailbox(email) or not _subjects(staff).isdisjoint(_subjects(other))


def is_switched_on() -> bool:
    tenant = Tenant.objects.get(id=current_tenant_id())
    return tenant.keys_need_approval and not tenant.is_installation  # which has no private memory


def unconfirmed() -> dict[UUID, UUID]:
    """Return the posts that no second person has confirmed as approvers, each with whoever appointed it."""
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
    """Return whether anyone could approve what this staff member asks. No one approves their own post."""
    asker, doubted = Staff.objects.select_related("user").get(id=asker_id), unconfirmed()
    return any(post.id not in {about_id, doubted.get(asker_id)} for post in others_than(asker))


def others_than(staff: Staff) -> list[Staff]:
    """Return the approvers who are someone else."""
    return [post for post in _approvers() if not is_same_person(staff, post.user.email, post)]


def applies_to_everyone(without: Staff | None = None) -> bool:
    """Return whether no admin can make a key for private memory alone."""
    posts = [post for post in _approvers() if post != without]
    seconded = [any(not is_same_person(post, each.user.email, each) for each in posts) for post in posts]
    return is_switched_on() and bool(posts) and all(seconded)


def _approvers() -> list[Staff]:
    posts = Staff.objects.filter(removed_at=None).exclude(id__in=unconfirmed()).select_related("user")
    return [post for post in posts if Permission.ACCESS_ASK in permissions_of(post.roles)]


def _mailbox(email: str) -> str:
    return re.sub(r"\+[^@]*(?=@)", "", email)


def _subjects(post: Appointment) -> set[object]:
    return {post.subject_id, *getattr(post, "former_subject_ids", ())} - {None}
