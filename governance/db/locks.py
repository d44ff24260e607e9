"""Locks that last until the transaction ends. Those on memories are in `owners`."""

import hashlib
from uuid import UUID

from django.db import connection

from governance.models import Tenant
from governance.tenancy import current_tenant_id


def lock_name(name: bytes, *, shared: bool = False) -> None:
    """Lock something that has no row yet."""
    number = int.from_bytes(hashlib.sha256(name).digest()[:8], signed=True)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_xact_lock{'_shared' if shared else ''}(%s)", [number])


def lock_setup() -> Tenant:
    """Take turns with other changes to the tenant's agents, teams, staff and purposes."""
    return Tenant.objects.select_for_update(no_key=True).get(id=current_tenant_id())


def note_global_write(tenant_id: UUID) -> None:
    """Writers do not wait for each other here, so it does not matter which lock they take first."""
    lock_name(b"global writes" + tenant_id.bytes, shared=True)


def wait_for_global_writes(tenant_id: UUID) -> None:
    """Only for the tenant's own."""
    lock_name(b"global writes" + tenant_id.bytes)
