from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from types import EllipsisType
from typing import Unpack

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
)

from memsteward_client.calls import memories, people
from memsteward_client.calls.recall import recall
from memsteward_client.drivers import Options
from memsteward_client.errors import Invalid, Rejected
from memsteward_client.langgraph import items
from memsteward_client.langgraph.clients import BothClients
from memsteward_client.plans import Plan
from memsteward_client.types import SourceType

MAX_RANKED = 100
_MAX_CHECKED = 10_000


class MemstewardStore(BothClients, BaseStore):
    """Keeps each item as a governed memory of the person whom its namespace names.

    `subject_segment` says which part of a namespace that is, from 0. Left out, it is the second, as long as
    the namespace bears that out: `put` raises `InvalidNamespaceError` rather than make a person of a topic or
    a team. With `subject`, all items are that person's; with `subject_segment=None` alone, they are those of
    the person whom the key is bound to.

    `put` raises `Rejected` when admission keeps nothing, unless `on_refusal` is given to take the error.
    """

    supports_ttl = True

    def __init__(
        self,
        url: str,
        key: str,
        *,
        subject_segment: int | EllipsisType | None = ...,
        subject: str | None = None,
        purpose: str | None = None,
        source: SourceType = "model_inference",
        ttl: TTLConfig | None = None,
        on_refusal: Callable[[Rejected], object] | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(url, key, **options)
        self.ttl_config = ttl
        self._is_stated = subject_segment is not ...
        segment = 1 if isinstance(subject_segment, EllipsisType) else subject_segment
        self._subject, self._segment = subject, segment if subject is None else None
        self._checked: set[tuple[str, ...]] = set()
        self._purpose, self._source, self._on_refusal = purpose, source, on_refusal

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._blocking.perform(self._plan(op)) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return [await self._awaiting.perform(self._plan(op)) for op in ops]

    def _plan(self, op: Op) -> Plan[Result]:
        match op:
            case GetOp():
                return self._get(op)
            case PutOp():
                return self._put(op)
            case SearchOp():
                return self._search(op)
            case ListNamespacesOp():
                return self._namespaces(op)

    def _shelf(self, namespace: Sequence[str]) -> items.Shelf:
        return items.shelf_for(namespace, self._subject, self._segment)

    def _get(self, op: GetOp) -> Plan[Item | None]:
        shelf = self._shelf(op.namespace)
        found = yield from memories.keyed(
            shelf.subject, key=shelf.key(op.key), purpose=self._purpose
        ).everything()
        return shelf.item(found[0]) if found else None

    def _put(self, op: PutOp) -> Plan[None]:
        shelf = self._shelf(op.namespace)
        if op.value is None:
            yield from memories.forget_keyed(shelf.subject, key=shelf.key(op.key), purpose=self._purpose)
            return
        if not (yield from self._check(tuple(op.namespace))):
            return  # an outage, through which this client carries on by dropping new memories
        try:
            yield from self._keep(shelf, op.key, dict(op.value), op.ttl)
        except Rejected as refusal:
            if self._on_refusal is None:
                raise
            self._on_refusal(refusal)

    def _check(self, namespace: tuple[str, ...]) -> Plan[bool]:
        """Only writes are checked, so that what was misfiled earlier can still be read and deleted."""
        if self._segment is None or namespace in self._checked:
            return True
        stated = self._segment % len(namespace) if self._is_stated else None
        try:
            answered = yield from people.check_namespace(namespace, stated)
        except Invalid as refusal:
            raise InvalidNamespaceError(
                refusal.faults[0].message if refusal.faults else refusal.detail
            ) from None
        if len(self._checked) >= _MAX_CHECKED:
            self._checked.clear()
        if answered:
            self._checked.add(namespace)
        return answered

    def _keep(self, shelf: items.Shelf, key: str, value: dict[str, object], ttl: float | None) -> Plan[None]:
        expires_at = None if ttl is None else datetime.now(UTC) + timedelta(minutes=ttl)
        admission = yield from memories.remember(
            shelf.subject,
            items.text_of(value),
            key=shelf.key(key),
            value=value,
            metadata={"text_field": items.text_field(value) or "text"},
            source=self._source,
            purpose=self._purpose,
            expires_at=expires_at,
        )
        if admission.outcome == "outdated":
            reasons = [asdict(reason) for reason in admission.reasons]
            raise Rejected(admission.reasons[0].message, None, {"code": "outdated", "reasons": reasons})
        if admission.outcome == "duplicate" and admission.memory and expires_at:
            yield from memories.correct(admission.memory.id, source=self._source, expires_at=expires_at)

    def _search(self, op: SearchOp) -> Plan[list[SearchItem]]:
        shelf, conditions, end = (
            self._shelf(op.namespace_prefix),
            items.conditions(op.filter),
            op.offset + op.limit,
        )
        if op.limit < 1:
            return []
        if not (op.query and op.query.strip()):
            pages = memories.keyed(
                shelf.subject,
                prefix=shelf.prefix,
                value=conditions,
                purpose=self._purpose,
                page_size=min(end, memories.PAGE),
            )
            return [shelf.hit(memory) for memory in (yield from pages.everything(end))[op.offset : end]]
        recollection = yield from recall(
            shelf.subject,
            op.query,
            limit=min(end, MAX_RANKED),
            scope="user",
            standing=False,
            key_prefix=shelf.prefix,
            value=conditions,
            purpose=self._purpose,
        )
        return [shelf.hit(memory, memory.score) for memory in recollection.results[op.offset :]]

    def _namespaces(self, op: ListNamespacesOp) -> Plan[list[tuple[str, ...]]]:
        conditions = op.match_conditions or ()
        shelf = self._shelf(next((each.path for each in conditions if each.match_type == "prefix"), ()))
        literal = shelf.prefix.partition("/*/")[0]
        found = yield from memories.keyed(shelf.subject, prefix=literal, purpose=self._purpose).everything()
        namespaces = {shelf.item(memory).namespace for memory in found}
        matching = {each[: op.max_depth] for each in namespaces if all(_fits(each, c) for c in conditions)}
        return sorted(matching)[op.offset : op.offset + op.limit]


def _fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    step = 1 if condition.match_type == "prefix" else -1
    pairs = zip(condition.path[::step], namespace[::step], strict=False)
    return len(namespace) >= len(condition.path) and all(wanted in {"*", label} for wanted, label in pairs)
