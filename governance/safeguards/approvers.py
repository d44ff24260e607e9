"""Who can be a second approver, and so whether a tenant has one."""

import re
from uuid import UUID

from governance.models import SecondApproval, Staff, Tenant
from governance.permissions import Permission, permissions_of
from governance.tenancy import current_tenant_id


def mailbox(email: str) -> str:
    return re.sub(r"\+[^@]*(?=@)", "", email)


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
    # An admin can link a colleague to their own subject, so that does not make the colleague go away here.
    return any(
        mailbox(post.user.email) != mailbox(asker.user.email)
        for post in _approvers()
        if post.id not in {about_id, doubted.get(asker_id)}
    )


def applies_to_everyone(without: Staff | None = None) -> bool:
    """Return whether no admin can make a key for private memory alone."""
    people = {mailbox(post.user.email) for post in _approvers() if post != without}
    return is_switched_on() and len(people) > 1


def _approvers() -> list[Staff]:
    posts = Staff.objects.filter(removed_at=None).exclude(id__in=unconfirmed()).select_related("user")
    return [post for post in posts if Permission.ACCESS_ASK in permissions_of(post.roles)]
