"""Events as bytes to hash, and the statements that vouch for some of them.

Whoever can write to the database can add an event, and it will be sealed. So an event that excuses a gap in
the log carries a signature of its own.
"""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from enum import StrEnum
from hashlib import sha256
from typing import Any

import rfc8785

from audit.notes import Signer, Verifier

RECORD_FIELDS = (
    "schema_version",
    "event_id",
    "timestamp",
    "correlation_id",
    "tenant_id",
    "actor_type",
    "actor_id",
    "actor_role",
    "agent_id",
    "subject_id",
    "action",
    "resource_type",
    "resource_id",
    "tool_name",
    "model",
    "input_reference",
    "policy_decision",
    "policy_version",
    "approval_id",
    "result",
    "details",
)

# The actions that the verifier acts on. It cannot import the vocabulary, which needs Django.
RESTARTED = "audit.log_restarted"
ACKNOWLEDGED = "audit.loss_acknowledged"
DROPPED = "audit.bodies_dropped"


class Cause(StrEnum):
    """Why a new log was begun."""

    RESTORED = "restored"  # by the restore command
    TURNED_BACK = "turned_back"  # the sealer found that the database no longer matched what it had signed


def rfc3339(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def canonical(value: Any) -> bytes:
    try:
        return rfc8785.dumps(value)
    except (rfc8785.CanonicalizationError, UnicodeError):
        # Only a row that was written by hand gets here, and it must not stop the sealing of the rest.
        return json.dumps(value, sort_keys=True).encode()


def stamp(origin: str, index: int, leaf_hash: bytes) -> str:
    """Tie a hash to its place. It proves nothing, but shows which entry moved when a checkpoint fails."""
    return sha256(f"{origin}\n{index}\n".encode(errors="replace") + leaf_hash).hexdigest()[:8]


def statement(signer: Signer, kind: str, **claims: Any) -> dict[str, Any]:
    return {"claims": claims, "signature": signer.signature(_text(kind, claims)).hex()}


def claims_of(key: Verifier, kind: str, signed: object) -> dict[str, Any] | None:
    """Return what a statement claims, if the key signed it as one of this kind."""
    match signed:
        case {"claims": dict(claims), "signature": str(signature)}:
            try:
                return claims if key.accepts(_text(kind, claims), bytes.fromhex(signature)) else None
            except ValueError:
                return None
    return None


def _text(kind: str, claims: Mapping[str, Any]) -> str:
    return f"memsteward statement v1\n{kind}\n{canonical(claims).decode()}\n"
