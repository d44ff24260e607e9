from itertools import combinations

from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.acting import action
from governance.actors import Actor, StaffActor
from governance.changes import assign
from governance.errors import Conflict
from governance.events import record
from governance.locks import lock_setup
from governance.models import Staff, Tenant
from governance.permissions import Permission, permissions_of
from governance.safeguards import asking
from governance.second_person import is_same_person
from governance.vault.models import JournalEntry

_SET = "tenant.safeguards_set"


@action(Permission.SETUP_WRITE)
def set_safeguards(
    actor: Actor, *, needs_second_factor: bool | None = None, keys_need_approval: bool | None = None
) -> Tenant:
    tenant = lock_setup()
    if keys_need_approval and not tenant.keys_need_approval:
        _require_two_approvers()
    if keys_need_approval is False and tenant.keys_need_approval and isinstance(actor, StaffActor):
        asking.ask(actor, actor.id, asking.Kind.SWITCH_OFF, tenant.id)
        keys_need_approval = None
    wanted = {"needs_second_factor": needs_second_factor, "keys_need_approval": keys_need_approval}
    state = {name: getattr(tenant, name) if value is None else value for name, value in wanted.items()}
    if assign(tenant, **state):
        journal.write(_SET, [tenant.id], **state)
        record(actor, Action.SAFEGUARDS_SET, tenant, subject_id=None, **state)
    return tenant


def _require_two_approvers() -> None:
    posts = Staff.objects.filter(removed_at=None).select_related("user")
    approvers = [post for post in posts if Permission.ACCESS_ASK in permissions_of(post.roles)]
    if all(is_same_person(one, other.user.email, other) for one, other in combinations(approvers, 2)):
        message = _("This takes two people. Invite another admin or a compliance officer first.")
        raise Conflict(message, code="no_second_approver")


@journal.replays(_SET)
def _set_again(entry: JournalEntry) -> None:
    Tenant.objects.filter(id=entry.target_id).update(**entry.facts)
