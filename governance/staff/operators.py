"""The installation's operators, who approve the global memories that every organisation reads.

An operator's membership is in the built-in tenant, but it usually came with a job in an organisation,
and ends with that job. `members` ends it and hands it over.
"""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from governance.actors import Actor
from governance.models import Staff
from governance.permissions import Permission, Role
from governance.tenancy import INSTALLATION_ID, current_tenant_id, in_tenant
from governance.tenants import admins, organisations


@dataclass(frozen=True)
class Operator:
    name: str
    email: str
    since: datetime
    colleague: Staff | None  # their present membership in the reader's own organisation


def visible_operators(actor: Actor) -> list[Operator]:
    """Every organisation's admins may know who can publish to their agents."""
    actor.require(Permission.SETUP_WRITE)
    memberships = _memberships()
    ours = Staff.objects.filter(user__in=[each.user_id for each in memberships], removed_at=None)
    colleagues = {each.user_id: each for each in ours}
    return [
        Operator(each.user.name, each.user.email, each.created_at, colleagues.get(each.user_id))
        for each in memberships
    ]


def membership_that_ends_with(leaving: Staff) -> Staff | None:
    """Return the operator's membership that this member of the present tenant's staff cannot keep without it.

    The founding organisation runs the installation. Any other must not be able to unseat an operator by
    inviting and removing them, so it counts only if they came from there and work nowhere else.
    """
    membership = next((each for each in _memberships() if each.user_id == leaving.user_id), None)
    if membership is None or not organisations().filter(id=leaving.tenant_id).exists():
        return None
    if leaving.removed_at and leaving.removed_at < membership.created_at:
        return None  # they were made an operator after they had left
    came_from_here = leaving.created_at <= membership.created_at
    return membership if _is_founding() or (came_from_here and not _works_elsewhere(leaving)) else None


def departed() -> list[Staff]:
    """Return the last membership of each operator who has left the present tenant's staff."""
    memberships = Staff.objects.filter(user__in=[each.user_id for each in _memberships()]).order_by(
        "created_at"
    )
    latest = {each.user_id: each for each in memberships.select_related("user")}
    return [each for each in latest.values() if each.removed_at]


def successor_to(leaving: Staff, remover: Actor) -> Staff | None:
    """Return the admin who takes over from the last operator: the remover, or else the longest-serving."""
    others = [each for each in _memberships() if each.user_id != leaving.user_id]
    if any(Role.ADMIN in each.roles for each in others) or not _is_founding():
        return None
    # A provider opens only its own tenant's membership, and the account behind that may not be theirs.
    own_account = Q(identity="") | Q(user__vouched_for=True)
    able = admins().filter(own_account).exclude(user=leaving.user_id)
    return able.filter(id__in=[remover.id]).first() or able.order_by("created_at").first()


def _memberships() -> list[Staff]:
    with in_tenant(INSTALLATION_ID):
        return list(Staff.objects.filter(removed_at=None).select_related("user").order_by("created_at"))


def _is_founding() -> bool:
    return organisations().order_by("created_at").values_list("id", flat=True).first() == current_tenant_id()


def _works_elsewhere(leaving: Staff) -> bool:
    for tenant_id in organisations().exclude(id=leaving.tenant_id).values_list("id", flat=True):
        with in_tenant(tenant_id):
            if Staff.objects.filter(user_id=leaving.user_id, removed_at=None).exists():
                return True
    return False
