"""Remembers which POSTs have been carried out, so that a retry gets the same answer and does nothing.

Everything here is keyed from something that only the caller has: its API key, or the token in its form. So a
record can hold a freshly made key or link, and still tells a reader of the database nothing. Content stays
out even so, as it has to go with its owner: the API keeps ids and draws the reply up again, and a page is
encrypted under its person's key first.
"""

import hmac
import json
import time
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from governance.db import rows
from governance.errors import Conflict
from governance.models import FormSubmission
from governance.tenancy import current_tenant_id
from governance.vault.cipher import Cipher

LIFETIME = timedelta(hours=24)
# A form's answer can show a secret, which a tab that was left open must not give away later.
FORM_REPLY_LIFETIME = timedelta(minutes=10)
LONGEST_WAIT = timedelta(minutes=1)

# This waits for an attempt that is under way, then locks the row and returns it. A refused one left it empty.
_CLAIM = """
INSERT INTO governance_idempotencyrecord (id, tenant_id, created_at, request_digest, reply)
VALUES (%s, %s, %s, '', '') ON CONFLICT (id) DO UPDATE SET id = excluded.id RETURNING request_digest, reply
"""
_SAVE = """
UPDATE governance_idempotencyrecord SET request_digest = %s, reply = %s, created_at = %s
WHERE id = %s RETURNING id
"""


class Attempt:
    def __init__(self, api_key: str, idempotency_key: str, request: str) -> None:
        secret = hmac.digest(api_key.encode(), b"idempotency:" + idempotency_key.encode(), "sha256")
        self._id = UUID(bytes=hmac.digest(secret, b"id", "sha256")[:16])
        self._cipher = Cipher(self._id, secret)
        self._request_digest = self._cipher.digest(request)

    def earlier_reply(self) -> Any | None:
        """Return what an earlier attempt saved. One that is still running is waited for."""
        ((digest, reply),) = rows.fetch(_CLAIM, self._id, current_tenant_id(), timezone.now())
        if not reply:
            return None
        if digest != self._request_digest:
            message = _("This Idempotency-Key was used for a different request. Use a new one.")
            raise Conflict(message, code="idempotency_key_reused")
        return json.loads(self._cipher.decrypt(reply, b"reply"))

    def save(self, reply: Any) -> None:
        sealed = self._cipher.encrypt(json.dumps(reply, default=str).encode(), b"reply")
        rows.fetch(_SAVE, self._request_digest, sealed, timezone.now(), self._id)


class Submission:
    """One sending of a form. Its view has transactions of its own, so it is claimed by a row, not a lock."""

    def __init__(self, token: str, request: str) -> None:
        secret = hmac.digest(token.encode(), b"form:" + request.encode(), "sha256")
        self._id = UUID(bytes=hmac.digest(secret, b"id", "sha256")[:16])
        self._cipher = Cipher(self._id, secret)

    def claim(self) -> Any | None:
        """Return None if the form is ours to carry out, or else the first reply, which is waited for."""
        while True:
            first, is_ours = FormSubmission.objects.get_or_create(id=self._id)
            if is_ours:
                return None
            age = timezone.now() - first.created_at
            if first.is_finished:
                if first.reply is None or age > FORM_REPLY_LIFETIME:
                    raise sent_already()
                return json.loads(self._cipher.decrypt(bytes(first.reply), b"reply"))
            if age > LONGEST_WAIT:
                message = _(
                    "We cannot tell yet whether it went through, so we have not done it again. "
                    "Look first. If it is missing, open the form afresh."
                )
                raise Conflict(message, code="sent_already")
            time.sleep(0.1)

    def release(self) -> None:
        FormSubmission.objects.filter(id=self._id).delete()

    def finish(self, reply: Any | None, targets: list[UUID], *, lasting: bool) -> None:
        """Keep the reply, and forget the earlier submissions about these targets that are not `lasting`.

        After Pause and Resume, the first form sent again is a new act, and no repeat.
        """
        FormSubmission.objects.filter(targets__overlap=targets).delete()
        sealed = reply and self._cipher.encrypt(json.dumps(reply).encode(), b"reply")
        FormSubmission.objects.filter(id=self._id).update(
            is_finished=True, reply=sealed, targets=[] if lasting else targets
        )


def sent_already() -> Conflict:
    message = _("Nothing was done a second time. To do it again, open the form afresh.")
    return Conflict(message, code="sent_already")


def forget_old_submissions() -> None:
    now = timezone.now()
    FormSubmission.objects.filter(created_at__lte=now - LIFETIME).delete()
    FormSubmission.objects.filter(created_at__lte=now - FORM_REPLY_LIFETIME).exclude(reply=None).update(
        reply=None
    )
