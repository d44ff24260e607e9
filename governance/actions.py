"""The frame around every action: its tenant, its transaction, its permission and its refusals."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from governance.actors import Actor
from governance.errors import Forbidden
from governance.events import record_refusal
from governance.permissions import Permission
from governance.tenancy import in_tenant

P = ParamSpec("P")
R = TypeVar("R")
A = TypeVar("A", bound=Actor)


def action(
    *any_of: Permission, savepoint: bool = True
) -> Callable[[Callable[Concatenate[A, P], R]], Callable[Concatenate[A, P], R]]:
    """Run the function atomically in its actor's tenant, if the actor has one of the permissions.

    An action that is usually its request's only work spares the two round trips of a savepoint. Its failure
    then rolls back the caller's transaction too, so a caller that wants to go on wraps it in `atomic`.
    """

    def decorate(function: Callable[Concatenate[A, P], R]) -> Callable[Concatenate[A, P], R]:
        @wraps(function)
        def run(actor: A, /, *args: P.args, **kwargs: P.kwargs) -> R:
            with in_tenant(actor.tenant_id, savepoint=savepoint):
                try:
                    actor.require(*any_of)
                    return function(actor, *args, **kwargs)
                except Forbidden as refusal:
                    record_refusal(actor, function.__name__, refusal)
                    raise

        return run

    return decorate
