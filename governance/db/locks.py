"""Locks that last until the transaction ends. Those on memories are in `owners`."""

import hashlib
from uuid import UUID

from django.db import connection

from governance.models import Tenant
from governance.tenancy import current_tenant_id


def lock_name(name: bytes) -> None:
    """Lock something that has no row yet."""
    number = int.from_bytes(hashlib.sha256(name).digest()[:8], signed=True)
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [number])


def lock_setup() -> Tenant:
    """Take turns with other changes to the tenant's agents, teams, staff and purposes."""
    return Tenant.objects.select_for_update(no_key=True).get(id=current_tenant_id())


def lock_global_writes(tenant_id: UUID) -> None:
    """Take turns with the tenant's own writes of global memories, and with no other tenant's."""
    lock_name(b"global writes" + tenant_id.bytes)
