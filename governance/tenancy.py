"""Entering a tenant: one transaction, in which row security shows that tenant's rows and no others."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import connection, transaction

from audit.cursors import run_planned
from audit.isolation import TENANT_SETTING

# Global memories belong to a built-in tenant, whose staff are the installation's operators.
INSTALLATION_ID = UUID("00000000-0000-4000-8000-000000000001")
INSTALLATION_SLUG = "installation"

P = ParamSpec("P")
R = TypeVar("R")


class NoTenant(RuntimeError):
    pass


@dataclass
class Work:
    """What one outermost transaction has gathered, whichever tenants it has passed through."""

    changed_owners: set[UUID] = field(default_factory=set)
    reads: dict[object, Any] = field(default_factory=dict)
    afterwards: list[Callable[[], None]] = field(default_factory=list)  # run on rollback as on commit


_entered: ContextVar[tuple[UUID, Work] | None] = ContextVar("entered", default=None)


@contextmanager
def in_tenant(tenant_id: UUID) -> Iterator[None]:
    """Run the block atomically inside the tenant. A nested block is a savepoint, in any tenant."""
    # A callback of `on_commit` runs while the block that has just committed is still being left.
    outer = _entered.get() if connection.in_atomic_block else None
    outer_id, work = outer or (None, Work())
    token = _entered.set((tenant_id, work))
    try:
        with transaction.atomic():
            if tenant_id != outer_id:
                _announce(tenant_id)
            yield
            # Rolling back to the savepoint puts the outer tenant back; releasing it does not.
            if outer_id and tenant_id != outer_id:
                _announce(outer_id)
    except BaseException:
        work.reads.clear()  # they may have seen what has just been rolled back
        raise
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


def per_transaction(read: Callable[P, R]) -> Callable[P, R]:
    """Read once per transaction and tenant. Taking a lock starts afresh, and so must any change to it."""

    @wraps(read)
    def remembered(*args: P.args, **kwargs: P.kwargs) -> R:
        tenant_id, work = _current()
        key = read, tenant_id, args, tuple(kwargs.items())
        if key not in work.reads:
            work.reads[key] = read(*args, **kwargs)
        result: R = work.reads[key]
        return result

    return remembered


def forget_reads() -> None:
    current_work().reads.clear()


def _current() -> tuple[UUID, Work]:
    if entered := _entered.get():
        return entered
    raise NoTenant("Tenant data can be used only inside in_tenant().")


def _announce(tenant_id: UUID) -> None:
    run_planned("SELECT set_config($1, $2, true)", [TENANT_SETTING, str(tenant_id)])
