"""Keeps an erased person's ids for as long as a store still has to be told them, and no longer.

Their own key does not wait for a store that is down. So the ids are sealed under a key of the errand's own,
and kept in the journal alone: no backup holds them, a restore does not lose them, and they end with that key.
"""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from governance import journal
from governance.vault import keys
from governance.vault.models import JournalEntry
from workflows.models.connections import Connection, Errand
from workflows.models.privacy import PrivacyRequest

SENT, SETTLED = "errand.sent", "errand.settled"
_PLACE = b"errand"
_BETWEEN = "\n"  # no id holds a control character
_OUTCOME = "result", "found", "ids_asked", "newer", "doubtful", "decision", "limits"


def pack(errand: Errand, ids: Sequence[str]) -> None:
    keys.create(errand.tenant_id, errand.id)
    journal.write(
        SENT,
        [errand.id],
        request_id=str(errand.request_id),
        connection_id=errand.connection_id and str(errand.connection_id),
        name=errand.name,
        store=errand.kind,
        sealed=keys.cipher(errand.id).encrypt(_BETWEEN.join(ids).encode(), _PLACE).hex(),
    )


def unpack(errand: Errand) -> list[str]:
    """Raises `KeyDestroyed` once the errand is settled."""
    sealed = JournalEntry.objects.filter(kind=SENT, target_id=errand.id).latest("position").facts["sealed"]
    return keys.cipher(errand.id).decrypt(bytes.fromhex(sealed), _PLACE).decode().split(_BETWEEN)


def discard(errand: Errand) -> None:
    confirmer = errand.confirmed_by_id and str(errand.confirmed_by_id)
    outcome = {name: getattr(errand, name) for name in _OUTCOME}
    journal.write(SETTLED, [errand.id], confirmed_by_id=confirmer, **outcome)
    keys.destroy(errand.id)


def reinstated(entry: JournalEntry) -> Errand | None:
    """Return the errand of a SENT entry if the database lacked it, having put it back."""
    facts = entry.facts
    if not PrivacyRequest.objects.filter(id=facts["request_id"]).exists():
        return None
    columns: dict[str, Any] = {
        "request_id": UUID(facts["request_id"]),
        "connection": Connection.objects.filter(id=facts["connection_id"]).first(),
        "name": facts["name"],
        "kind": facts["store"],
        "created_at": entry.created_at,
    }
    errand, is_new = Errand.objects.get_or_create(id=entry.target_id, defaults=columns)
    return errand if is_new else None


@journal.replays(SETTLED)
def _settle_again(entry: JournalEntry) -> None:
    Errand.objects.filter(id=entry.target_id, settled_at=None).update(
        settled_at=entry.created_at, **entry.facts
    )
    keys.destroy(entry.target_id)
