from collections.abc import Callable, Coroutine, Iterable, Mapping
from dataclasses import asdict
from types import EllipsisType
from typing import Any, Unpack

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchOp,
    TTLConfig,
)

from memsteward_client.calls import people
from memsteward_client.drivers import Options
from memsteward_client.errors import (
    Conflict,
    Forbidden,
    Invalid,
    MemstewardError,
    NotFound,
    Rejected,
    Unavailable,
)
from memsteward_client.exchange import logger
from memsteward_client.langgraph import callers, reading
from memsteward_client.langgraph.callers import Caller
from memsteward_client.langgraph.clients import BothClients
from memsteward_client.langgraph.items import Layout, Namespace, Shelf
from memsteward_client.langgraph.writing import NOT_ITS_OWN, Writer
from memsteward_client.plans import Plan
from memsteward_client.types import Admission, SourceType

_MAX_CHECKED = 10_000
# For the model, which would otherwise tell the person that it has remembered.
_NOT_IN_USE = {
    "pending_review": "Not in use yet: it waits for review. Do not send it again.",
    "pending_consent": "Not in use yet: it waits for the person's consent. Do not send it again.",
    "unavailable": "Not saved: memory is unavailable for now.",
}


class MemstewardStore(BothClients, BaseStore):
    """Keeps each item as a governed memory of the person whom its namespace names.

    `subject_segment` says which part of a namespace that is, from 0. Left out, it is the second, as long as
    the namespace bears that out: `put` raises `InvalidNamespaceError` rather than make a person of a topic or
    a team. With `subject`, all items are that person's; with `subject_segment=None` alone, they are those of
    the person whom the key is bound to.

    `shared` maps the start of a namespace to "team", whose short name is then the next label, or to
    "team:NAME", "application" or "tenant". What is put there waits for review.

    A search also finds the other memories that the agent may recall for the person. `recall_in`, a function
    of the namespace, replaces the rule for where it does.

    `put` raises `Rejected` when admission keeps nothing, unless `on_refusal` is given to take the error.
    Inside a tool, a refusal or a wait becomes the tool's answer to the model.
    """

    supports_ttl = True

    def __init__(
        self,
        url: str,
        key: str,
        *,
        subject_segment: int | EllipsisType | None = ...,
        subject: str | None = None,
        shared: Mapping[Namespace, str] | None = None,
        recall_in: Callable[[Namespace], bool] | None = None,
        purpose: str | None = None,
        source: SourceType = "model_inference",
        ttl: TTLConfig | None = None,
        on_refusal: Callable[[Rejected], object] | None = None,
        **options: Unpack[Options],
    ) -> None:
        segment = 1 if isinstance(subject_segment, EllipsisType) else subject_segment
        self._layout = Layout(subject, segment if subject is None else None, dict(shared or {}), recall_in)
        super().__init__(url, key, **options)
        self.ttl_config = ttl
        self._is_stated = subject_segment is not ...
        self._checked: set[Namespace] = set()
        self._purpose, self._writer, self._on_refusal = purpose, Writer(purpose, source), on_refusal
        self._carries_on = options.get("carry_on", False)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        caller = callers.current()
        return [self._blocking.perform(self._plan(op, caller)) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        caller = callers.current()
        return [await self._awaiting.perform(self._plan(op, caller)) for op in ops]

    # These two are not `async`, so that they run while their caller is still on the stack.
    def aput(self, *args: Any, **kwargs: Any) -> Coroutine[Any, Any, None]:
        return callers.on_behalf_of(callers.current(), super().aput(*args, **kwargs))

    def adelete(self, namespace: Namespace, key: str) -> Coroutine[Any, Any, None]:
        return callers.on_behalf_of(callers.current(), super().adelete(namespace, key))

    def _plan(self, op: Op, caller: Caller) -> Plan[Result]:
        shelf = self._layout.shelf(_namespace_of(op))
        try:
            match op:
                case GetOp():
                    item = yield from reading.get(shelf, op.key, self._purpose)
                    self._writer.note_shown(shelf, [item] if item else [])
                    return item
                case SearchOp():
                    hits = yield from reading.search(shelf, op, self._purpose)
                    self._writer.note_shown(shelf, hits)
                    return hits
                case ListNamespacesOp():
                    return (yield from reading.namespaces(shelf, op, self._purpose))
            admission = yield from self._write(shelf, op, caller)
        except (Rejected, Conflict, Forbidden, Invalid, NotFound) as error:
            _check_set_up(shelf, error)
            if not isinstance(op, PutOp):
                raise
            # A loop that deletes every hit goes on to the program's own items.
            passes = op.value is None and error.code == NOT_ITS_OWN.code
            self._report_refusal(error, caller, "Not deleted" if op.value is None else "Not saved", passes)
            return None
        if caller is Caller.TOOL and admission and admission.outcome in _NOT_IN_USE:
            raise _not_in_use(admission)
        return None

    def _write(self, shelf: Shelf, op: PutOp, caller: Caller) -> Plan[Admission | None]:
        if op.value is None:
            yield from self._writer.delete(shelf, op.key, by_a_model=caller is not Caller.PROGRAM)
            return None
        try:
            if (yield from self._check(shelf)):
                return (yield from self._writer.put(shelf, op.key, dict(op.value), op.ttl))
        except Unavailable as error:
            if not self._carries_on:
                raise
            logger.warning("Carrying on without the store's put. %s", error.detail)
        return Admission(outcome="unavailable", reasons=[])

    def _check(self, shelf: Shelf) -> Plan[bool]:
        """Only writes are checked, so that what was misfiled earlier can still be read and deleted.

        Return False in an outage, through which this client carries on by dropping new memories.
        """
        namespace = shelf.namespace
        if shelf.segment is None or namespace in self._checked:
            return True
        stated = shelf.segment % len(namespace) if self._is_stated else None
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

    def _report_refusal(self, error: MemstewardError, caller: Caller, lead: str, passes: bool) -> None:
        # LangMem's blocking manager writes from threads whose exceptions it never looks at.
        codes = [each.code for each in error.reasons] if isinstance(error, Rejected) else []
        logger.warning("%s by the store: %s.", lead, ", ".join(codes) or error.code)
        is_taken = passes
        if self._on_refusal and isinstance(error, Rejected):
            self._on_refusal(error)
            is_taken = True
        if caller is Caller.TOOL:
            advice = " If things have changed, create a new memory." if error.code == "outdated" else ""
            raise callers.for_the_model(error, f"{lead}: {error.detail}{advice}") from None
        if caller is Caller.PROGRAM and not is_taken:
            raise error


def _namespace_of(op: Op) -> Namespace:
    if isinstance(op, ListNamespacesOp):
        return tuple(
            next((each.path for each in op.match_conditions or () if each.match_type == "prefix"), ())
        )
    return tuple(op.namespace_prefix if isinstance(op, SearchOp) else op.namespace)


def _check_set_up(shelf: Shelf, error: MemstewardError) -> None:
    """These are the programmer's to mend, so they go neither to a model nor only to the log."""
    for fault in error.faults if isinstance(error, Invalid) and shelf.is_shared else ():
        if fault.field == "team":
            raise InvalidNamespaceError(f"{shelf.team!r}: {fault.message}") from None
        if fault.field == "subject" and shelf.subject is None:
            raise InvalidNamespaceError(
                "A shared namespace needs the person whom the agent works for. Put `subject` or `user_id` "
                "in the run's `configurable`, or give the store `subject=` or a bound key."
            ) from None


def _not_in_use(admission: Admission) -> MemstewardError:
    message = " ".join([_NOT_IN_USE[admission.outcome], *(each.message for each in admission.reasons)])
    problem = {"code": admission.outcome, "reasons": [asdict(each) for each in admission.reasons]}
    return callers.for_the_model(MemstewardError(message, None, problem), message)
