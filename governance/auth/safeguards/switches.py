from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.auth.safeguards import asking
from governance.db.changes import assign
from governance.db.locks import lock_setup
from governance.events import record
from governance.models import Tenant
from governance.permissions import Permission
from governance.vault.models import JournalEntry

_SET = "tenant.safeguards_set"


@action(Permission.SETUP_WRITE)
def set_safeguards(
    actor: Actor, *, needs_second_factor: bool | None = None, keys_need_approval: bool | None = None
) -> Tenant:
    tenant = lock_setup()
    if keys_need_approval is False and isinstance(actor, StaffActor) and asking.is_required(actor):
        asking.ask(actor, actor.id, asking.Kind.SWITCH_OFF, tenant.id)
        keys_need_approval = None
    elif keys_need_approval:
        asking.withdraw(actor, asking.waiting().filter(kind=asking.Kind.SWITCH_OFF))
    wanted = {"needs_second_factor": needs_second_factor, "keys_need_approval": keys_need_approval}
    state = {name: getattr(tenant, name) if value is None else value for name, value in wanted.items()}
    if assign(tenant, **state):
        journal.write(_SET, [tenant.id], **state, switched_off=not tenant.keys_need_approval)
        record(actor, Action.SAFEGUARDS_SET, tenant, subject_id=None, **state)
    return tenant


@journal.replays(_SET)
def _set_again(entry: JournalEntry) -> None:
    # In entries without `switched_off`, off was the default and no one's decision.
    Tenant.objects.filter(id=entry.target_id).update(
        needs_second_factor=entry.facts["needs_second_factor"],
        keys_need_approval=not entry.facts.get("switched_off"),
    )
