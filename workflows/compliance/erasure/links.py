"""The link by which a person follows their request and opens a receipt, when nothing else knows them.

It is derived from the request's id and a key in the vault, so it can be shown again and outlives a restore.
"""

import hmac
from uuid import UUID

from django.conf import settings
from django.urls import reverse

from governance.tenancy import current_tenant_id
from governance.vault import keys
from workflows.models.privacy import PrivacyRequest

TOKEN_LENGTH = 96


def url_of(request_id: UUID) -> str:
    return settings.SITE_URL + path_of(request_id)


def path_of(request_id: UUID) -> str:
    return reverse("portal:erased", args=[_token(current_tenant_id(), request_id)])


def letter_path(request: PrivacyRequest) -> str:
    return reverse("portal:follow", args=[letter_token(request)])


def letter_token(request: PrivacyRequest) -> str:
    """It changes with the contact address, so that a letter which went to the wrong one opens nothing."""
    cipher = keys.cipher(keys.TenantKey.RECORDS.id(request.tenant_id))
    seal = cipher.digest("letter link", request.id.hex, str(request.contact_changes))
    return _token(request.tenant_id, request.id) + seal[:16].hex()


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
