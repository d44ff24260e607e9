"""Entering a tenant: one transaction, in which row security shows that tenant's rows and no others."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from uuid import UUID

from django.db import connection, transaction

from audit.inserting import PREPARED
from audit.isolation import TENANT_SETTING

# Global memories belong to a built-in tenant, whose staff are the installation's operators.
INSTALLATION_ID = UUID("00000000-0000-4000-8000-000000000001")
INSTALLATION_SLUG = "installation"

# Row security inflates the planner's estimates, and JIT would then spend seconds compiling a quick query.
_ANNOUNCE = f"SELECT set_config(%s, %s, true), set_config('jit', 'off', true){PREPARED}"


class NoTenant(RuntimeError):
    pass


@dataclass
class Work:
    """What one outermost transaction has gathered, whichever tenants it has passed through."""

    changed_owners: set[UUID] = field(default_factory=set)
    afterwards: list[Callable[[], None]] = field(default_factory=list)  # run on rollback as on commit


_entered: ContextVar[tuple[UUID, Work] | None] = ContextVar("entered", default=None)


@contextmanager
def in_tenant(tenant_id: UUID, *, savepoint: bool = True) -> Iterator[None]:
    """Run the block atomically inside the tenant. Blocks nest, in any tenant, as those of `atomic` do."""
    # A callback of `on_commit` runs while the block that has just committed is still being left.
    outer = _entered.get() if connection.in_atomic_block else None
    outer_id, work = outer or (None, Work())
    token = _entered.set((tenant_id, work))
    try:
        with transaction.atomic(savepoint=savepoint):
            if tenant_id != outer_id:
                _announce(tenant_id)
            yield
            # Rolling back to the savepoint puts the outer tenant back; releasing it does not.
            if outer_id and tenant_id != outer_id:
                _announce(outer_id)
    finally:
        _entered.reset(token)
        if outer is None:
            for callback in work.afterwards:
                callback()


def within(tenant_id: UUID) -> AbstractContextManager[None]:
    """Like `in_tenant`, for a block that needs no savepoint of its own."""
    return nullcontext() if entered_tenant_id() == tenant_id else in_tenant(tenant_id)


def entered_tenant_id() -> UUID | None:
    entered = _entered.get()
    return entered[0] if entered else None


def current_tenant_id() -> UUID:
    return _current()[0]


def current_work() -> Work:
    return _current()[1]


def _current() -> tuple[UUID, Work]:
    if entered := _entered.get():
        return entered
    raise NoTenant("Tenant data can be used only inside in_tenant().")


def _announce(tenant_id: UUID) -> None:
    with connection.cursor() as cursor:
        cursor.execute(_ANNOUNCE, [TENANT_SETTING, str(tenant_id)])
