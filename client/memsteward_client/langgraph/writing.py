"""The plans behind the store's writes. Each raises `Rejected` if it changes nothing that it was asked to."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from langgraph.store.base import Item

from memsteward_client.calls import memories
from memsteward_client.errors import Forbidden, Rejected
from memsteward_client.langgraph import reading, values
from memsteward_client.langgraph.items import Shelf
from memsteward_client.plans import Plan
from memsteward_client.types import Admission, Memory, Reason, SourceType

_SHARED = Reason(
    code="shared",
    message="Other people rely on this memory, so only staff can remove it.",
)
_SHARED_ELSEWHERE = Reason(
    code="shared",
    message="Other people rely on this memory, so it cannot be changed from here. Create a new one instead.",
)
_GONE = Reason(code="not_in_use", message="This memory has been deleted or paused since it was read.")
NOT_ITS_OWN = Reason(code="not_its_own", message="This memory was not written here, so it is left as it is.")
_MOST_SHOWN = 50_000


@dataclass(frozen=True)
class Writer:
    purpose: str | None
    source: SourceType
    # The other memories that reads have shown. A late write to one must not make a new item of it.
    _shown: dict[tuple[str | None, str], None] = field(default_factory=dict)

    def note_shown(self, shelf: Shelf, items: Iterable[Item]) -> None:
        if len(self._shown) > _MOST_SHOWN:
            self._shown.clear()
        self._shown.update(((shelf.subject, each.key), None) for each in items if values.is_other(each.value))

    def put(self, shelf: Shelf, key: str, value: dict[str, Any], ttl: float | None) -> Plan[Admission | None]:
        """Return what admission said, or None if there was nothing to change."""
        if memory := (yield from self._other(shelf, key)):
            admission = yield from self._correct(shelf, memory, value)
        elif (shelf.subject, key) in self._shown:
            raise _refusal(_GONE)
        else:
            admission = yield from self._keep(shelf, key, value, ttl)
        if admission and admission.outcome == "outdated":
            raise _refusal(*admission.reasons, code="outdated")
        return admission

    def delete(self, shelf: Shelf, key: str, *, by_a_model: bool) -> Plan[None]:
        """A program that clears its namespace does not mean the memories that a search adds to its items."""
        if shelf.is_shared:
            raise _refusal(_SHARED)
        if (yield from memories.forget_keyed(shelf.subject, key=shelf.key(key), purpose=self.purpose)):
            return
        memory = yield from self._other(shelf, key)
        if memory is None and (shelf.subject, key) not in self._shown:
            return
        if not (by_a_model and shelf.lists_others):
            raise _refusal(NOT_ITS_OWN)
        if memory is None or memory.scope != "user":
            raise _refusal(_SHARED if memory else _GONE)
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
        if not shelf.lists_others:
            raise _refusal(NOT_ITS_OWN)
        # What is merged into a hit in someone's own namespace may be private, and reviewers would read it.
        if memory.scope != "user" and not shelf.is_shared:
            raise _refusal(_SHARED_ELSEWHERE)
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


def _refusal(*reasons: Reason, code: str | None = None) -> Rejected:
    problem = {"code": code or reasons[0].code, "reasons": [asdict(each) for each in reasons]}
    return Rejected(reasons[0].message, None, problem)
