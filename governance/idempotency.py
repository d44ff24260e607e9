"""Remembers which POSTs have been carried out, so that a retry gets the same answer and does nothing.

Everything here is keyed from the caller's own API key, of which we keep only a digest. So a record can hold a
freshly made key or link, and still tells a reader of the database nothing. Content stays out even so: it has
to go when its memory goes, so such replies are kept as ids and drawn up again.
"""

import hmac
import json
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from governance.errors import Conflict
from governance.locks import lock_name
from governance.models import IdempotencyRecord
from governance.vault.cipher import Cipher

LIFETIME = timedelta(hours=24)


class Attempt:
    def __init__(self, api_key: str, idempotency_key: str, request: str) -> None:
        secret = hmac.digest(api_key.encode(), b"idempotency:" + idempotency_key.encode(), "sha256")
        self._id = UUID(bytes=hmac.digest(secret, b"id", "sha256")[:16])
        self._cipher = Cipher(self._id, secret)
        self._request_digest = self._cipher.digest(request)

    def earlier_reply(self) -> Any | None:
        """Return what an earlier attempt saved. One that is still running is waited for."""
        lock_name(self._id.bytes)
        record = IdempotencyRecord.objects.filter(id=self._id).first()
        if record is None:
            return None
        if bytes(record.request_digest) != self._request_digest:
            message = _("This Idempotency-Key was used for a different request. Use a new one.")
            raise Conflict(message, code="idempotency_key_reused")
        return json.loads(self._cipher.decrypt(bytes(record.reply), b"reply"))

    def save(self, reply: Any) -> None:
        sealed = self._cipher.encrypt(json.dumps(reply, default=str).encode(), b"reply")
        IdempotencyRecord.objects.create(id=self._id, request_digest=self._request_digest, reply=sealed)
