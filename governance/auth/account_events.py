"""An account belongs to no tenant, so what happens to it is recorded in each one that it serves."""

from collections.abc import Sequence

from audit.log import Detail
from audit.vocabulary import Action, Decision
from governance.actors import SystemActor
from governance.auth.authentication import staff_actor
from governance.events import NewEvent, record_all
from governance.models import Staff
from governance.tenancy import in_tenant

_NOT_THEIR_DOING = {Action.SECOND_FACTOR_RESET: Decision.ALLOW, Action.SECOND_FACTOR_FAILED: Decision.DENY}


def tell_tenants(memberships: Sequence[Staff], action: Action, **details: Detail) -> None:
    for membership in memberships:
        actor = (
            SystemActor(tenant_id=membership.tenant_id)
            if action in _NOT_THEIR_DOING
            else staff_actor(membership, memberships)
        )
        decision = _NOT_THEIR_DOING.get(action, Decision.ALLOW)
        with in_tenant(membership.tenant_id):
            record_all(actor, [NewEvent(action, membership, decision=decision, details=details)])
