"""The one key with which a tenant signs checkpoints, exports and receipts.

Its name is the tenant's id. Neither a restore, a new address nor a new master key changes it, so what was
signed years ago verifies with the key that is served today.
"""

from uuid import UUID

from audit.notes import Signer
from governance.vault import keys


def signer(tenant_id: UUID) -> Signer:
    seed = keys.cipher(keys.TenantKey.SIGNING.id(tenant_id)).digest("ed25519")
    return Signer(f"memsteward/{tenant_id}", seed)
