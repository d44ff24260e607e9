"""Makes, opens and destroys data keys."""

import hmac
import os
import threading
import uuid
from enum import StrEnum
from uuid import UUID

from cachetools import TTLCache, cached
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from audit.notes import Signer
from governance.vault.cipher import KEY_BYTES, Cipher
from governance.vault.models import Key


class KeyMissing(Exception):
    pass


class KeyDestroyed(KeyMissing):
    pass


class TenantKey(StrEnum):
    """The keys that a tenant has beside those of its people and shared scopes."""

    LOOKUP = "lookup"
    RECORDS = "records"
    SIGNING = "signing"

    def id(self, tenant_id: UUID) -> UUID:
        return uuid.uuid5(tenant_id, self)


def create(tenant_id: UUID, *key_ids: UUID) -> None:
    """Commit new keys at once, ahead of the rows that will need them. A key that exists stays as it is."""
    master = master_cipher()
    keys = [
        Key(id=key_id, tenant_id=tenant_id, wrapped=master.encrypt(os.urandom(KEY_BYTES), key_id.bytes))
        for key_id in key_ids
    ]
    Key.objects.bulk_create(keys, ignore_conflicts=True)


# The age limit bounds how long a process remembers a key that has left the vault.
@cached(TTLCache(maxsize=4096, ttl=60), lock=threading.Lock())
def cipher(key_id: UUID) -> Cipher:
    key = Key.objects.filter(id=key_id).first()
    if key is None:
        raise KeyMissing(key_id)
    if key.destroyed_at:
        raise KeyDestroyed(key_id)
    return unwrap(key)


def signer(tenant_id: UUID) -> Signer:
    """Return the one key with which a tenant signs checkpoints, exports and receipts.

    Its name is the tenant's id. Neither a restore, a new address nor a new master key changes it, so what was
    signed years ago verifies with the key that is served today.
    """
    return Signer(f"memsteward/{tenant_id}", cipher(TenantKey.SIGNING.id(tenant_id)).digest("ed25519"))


def living() -> QuerySet[Key]:
    return Key.objects.filter(destroyed_at=None)


def ping() -> None:
    """Raise a database error if the vault does not answer."""
    Key.objects.exists()


def destroy(key_id: UUID) -> None:
    """Commit the end of a key at once. Other processes forget it within a minute."""
    living().filter(id=key_id).update(wrapped=b"", destroyed_at=timezone.now())
    cipher.cache_clear()


def unwrap(key: Key) -> Cipher:
    return Cipher(key.id, master_cipher().decrypt(bytes(key.wrapped), key.id.bytes))


def master_cipher(secret: bytes | None = None) -> Cipher:
    if (secret := secret or settings.MASTER_KEY) is None:
        raise KeyMissing("master")
    fingerprint = hmac.digest(secret, b"fingerprint", "sha256")
    return Cipher(UUID(bytes=fingerprint[:16]), secret)
