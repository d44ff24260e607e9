"""The plans behind the store's writes. Each raises `Rejected` if it changes nothing that it was asked to."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from memsteward_client.calls import memories
from memsteward_client.errors import Forbidden, Rejected
from memsteward_client.langgraph import reading, values
from memsteward_client.langgraph.items import Shelf
from memsteward_client.plans import Plan
from memsteward_client.types import Admission, Memory, Reason, SourceType

_SHARED = Reason(
    code="shared",
    message="Other people rely on this memory, so only staff can remove it. An update goes to its reviewers.",
)


@dataclass(frozen=True)
class Writer:
    purpose: str | None
    source: SourceType

    def put(self, shelf: Shelf, key: str, value: dict[str, Any], ttl: float | None) -> Plan[Admission | None]:
        """Return what admission said, or None if there was nothing to change."""
        if memory := (yield from self._other(shelf, key)):
            admission = yield from self._correct(shelf, memory, value)
        else:
            admission = yield from self._keep(shelf, key, value, ttl)
        if admission and admission.outcome == "outdated":
            raise _refusal("outdated", *admission.reasons)
        return admission

    def delete(self, shelf: Shelf, key: str) -> Plan[None]:
        if shelf.is_shared:
            raise _refusal("shared", _SHARED)
        if (yield from memories.forget_keyed(shelf.subject, key=shelf.key(key), purpose=self.purpose)):
            return
        if memory := (yield from self._other(shelf, key)):
            if memory.scope != "user":
                raise _refusal("shared", _SHARED)
            yield from memories.forget(memory.id)

    def _other(self, shelf: Shelf, key: str) -> Plan[Memory | None]:
        try:
            return (yield from reading.other(shelf, key, self.purpose))
        except Forbidden as refusal:
            if refusal.code != "permission_missing":
                raise
            return None  # a key that cannot read has been shown none

    def _correct(self, shelf: Shelf, memory: Memory, value: Mapping[str, Any]) -> Plan[Admission | None]:
        """It keeps its own expiry: the store's `ttl` is for the store's items."""
        if not (change := values.change_to(memory, value)):
            return None
        text, fields = change
        return (
            yield from memories.correct(
                memory.id, text, subject=shelf.subject, value=fields, source=self.source
            )
        )

    def _keep(self, shelf: Shelf, key: str, value: dict[str, Any], ttl: float | None) -> Plan[Admission]:
        expires_at = None if ttl is None else datetime.now(UTC) + timedelta(minutes=ttl)
        admission = yield from memories.remember(
            shelf.subject,
            values.text_of(value),
            scope=shelf.scope,
            team=shelf.team,
            key=shelf.key(key),
            value=value,
            metadata={"text_field": values.text_field(value) or "text"},
            source=self.source,
            purpose=self.purpose,
            expires_at=expires_at,
        )
        if admission.outcome == "duplicate" and admission.memory and expires_at and not shelf.is_shared:
            yield from memories.correct(admission.memory.id, source=self.source, expires_at=expires_at)
        return admission


def _refusal(code: str, *reasons: Reason) -> Rejected:
    return Rejected(reasons[0].message, None, {"code": code, "reasons": [asdict(each) for each in reasons]})
