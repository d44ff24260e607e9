"""The times that a tenant's log began anew. A loss that no restore explains has to be acknowledged."""

from collections.abc import Sequence
from uuid import UUID

from django.utils.translation import gettext as _

from audit import records
from audit.models import Event
from audit.tree import SealedTree, sealed_trees
from audit.verifier.restarts import Restart, Restarts
from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor
from governance.errors import Conflict
from governance.events import record
from governance.models.base import found
from governance.permissions import Permission
from governance.vault.keys import signer

MAY_ACKNOWLEDGE = (Permission.HOLDS_WRITE, Permission.SETUP_WRITE)


def of(tenant_id: UUID, trees: Sequence[SealedTree]) -> Restarts:
    restarts = Restarts(signer(tenant_id).verifier)
    for tree in trees:
        for _leaf, event in tree.between(0, 1):
            restarts.note(event.as_record() if event else None, opens=tree.log.origin)
    for event in Event.objects.filter(tenant_id=tenant_id, action=Action.LOSS_ACKNOWLEDGED):
        restarts.note(event.as_record())
    return restarts


def unexplained(actor: Actor, number: int) -> Restart:
    trees = sealed_trees(actor.tenant_id)
    origin = found(next((tree.log.origin for tree in trees if tree.log.number == number), None))
    restart = of(actor.tenant_id, trees).by_origin.get(origin)
    if restart is None or restart.is_explained:
        raise Conflict(_("There is no unexplained loss before this log."), code="nothing_to_acknowledge")
    return restart


@action(*MAY_ACKNOWLEDGE)
def acknowledge_loss(actor: Actor, number: int) -> None:
    """Verification then passes again. It goes on saying that events were lost."""
    origin = unexplained(actor, number).origin
    signed = records.statement(signer(actor.tenant_id), records.ACKNOWLEDGED, origin=origin)
    record(actor, Action.LOSS_ACKNOWLEDGED, None, **signed)
