"""The link by which a person follows their request and opens a receipt, when nothing else knows them.

It is derived from the request's id and a key in the vault, so it can be shown again and outlives a restore.
"""

import hmac
from uuid import UUID

from django.conf import settings
from django.urls import reverse

from governance.tenancy import current_tenant_id
from governance.vault import keys


def url_of(request_id: UUID, page: str = "portal:erased") -> str:
    return settings.SITE_URL + path_of(request_id, page)


def path_of(request_id: UUID, page: str = "portal:erased") -> str:
    return reverse(page, args=[_token(current_tenant_id(), request_id)])


def opened_by(token: str) -> tuple[UUID, UUID] | None:
    """Return the tenant and the request, if we made this token."""
    try:
        tenant_id, request_id = UUID(token[:32]), UUID(token[32:64])
        is_ours = hmac.compare_digest(token, _token(tenant_id, request_id))
    except (ValueError, keys.KeyMissing):
        return None
    return (tenant_id, request_id) if is_ours else None


def _token(tenant_id: UUID, request_id: UUID) -> str:
    seal = keys.cipher(keys.TenantKey.RECORDS.id(tenant_id)).digest("receipt link", request_id.hex)
    return tenant_id.hex + request_id.hex + seal[:16].hex()
