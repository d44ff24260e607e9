"""Messages that their receiver can authenticate, in the scheme of standardwebhooks.com."""

import base64
import hmac
import json
import secrets
from typing import Any

from django.utils import timezone

from governance import outbound

_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def headers_for(message_id: str, body: bytes, *signing_secrets: str) -> dict[str, str]:
    """Sign with each secret: while one replaces another, the receiver may know either."""
    timestamp = int(timezone.now().timestamp())
    signed = f"{message_id}.{timestamp}.".encode() + body
    keys = (base64.b64decode(secret.removeprefix(_PREFIX)) for secret in signing_secrets)
    signatures = (base64.b64encode(hmac.digest(key, signed, "sha256")).decode() for key in keys)
    return {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": " ".join(f"v1,{signature}" for signature in signatures),
    }


def post(url: str, message_id: str, message: Any, *signing_secrets: str, timeout: float = 10) -> int:
    """Return the status of the answer, or raise `Unreachable`. A retry keeps its `message_id`."""
    body = json.dumps(message, separators=(",", ":")).encode()
    headers = headers_for(message_id, body, *signing_secrets)
    with outbound.posting(url, headers, timeout, content=body) as response:
        return response.status_code
