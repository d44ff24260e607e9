"""Keeps an erased person's id for as long as a store still has to be told it, and no longer.

Their own key does not wait for a store that is down. So the id is sealed under a key of the errand's own,
and kept in the journal alone: no backup holds it, a restore does not lose it, and it ends with that key.
"""

from typing import Any
from uuid import UUID

from governance import journal
from governance.vault import keys
from governance.vault.models import JournalEntry
from workflows.models.connections import Connection, Errand
from workflows.models.privacy import PrivacyRequest

SENT, SETTLED = "errand.sent", "errand.settled"
_PLACE = b"errand"


def pack(errand: Errand, external_id: str) -> None:
    keys.create(errand.tenant_id, errand.id)
    journal.write(
        SENT,
        [errand.id],
        request_id=str(errand.request_id),
        connection_id=str(errand.connection_id),
        name=errand.name,
        store=errand.kind,
        sealed=keys.cipher(errand.id).encrypt(external_id.encode(), _PLACE).hex(),
    )


def unpack(errand: Errand) -> str:
    """Raises `KeyDestroyed` once the errand is settled."""
    sealed = JournalEntry.objects.filter(kind=SENT, target_id=errand.id).latest("position").facts["sealed"]
    return keys.cipher(errand.id).decrypt(bytes.fromhex(sealed), _PLACE).decode()


def discard(errand: Errand) -> None:
    confirmer = errand.confirmed_by_id and str(errand.confirmed_by_id)
    journal.write(SETTLED, [errand.id], result=errand.result, found=errand.found, confirmed_by_id=confirmer)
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
