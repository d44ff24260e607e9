"""Where a store's items lie among the memories.

An item's place is its memory's key, as in `langgraph/memories/~/42`, where `~` stands for the person. A
memory that came another way has no such place: it is shown in the namespace that was searched, under its id.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import cast
from urllib.parse import quote, unquote

from langchain_core.runnables import ensure_config
from langgraph.store.base import InvalidNamespaceError, Item, SearchItem

from memsteward_client.langgraph import values
from memsteward_client.langgraph.people import LANGMEM_KEYS, person_in
from memsteward_client.types import Memory, Scope

Namespace = tuple[str, ...]

_PRIVATE, _SHARED = "langgraph/", "langgraph-shared/"
_MEMORIES = {"memories", "memory"}


@dataclass(frozen=True, kw_only=True)
class Shelf:
    """A namespace, or the start of several, as one owner's keys."""

    namespace: Namespace
    subject: str | None  # for a shared scope, whom the agent works for
    prefix: str
    segment: int | None = None  # which part of a namespace names the person
    scope: Scope = "user"
    team: str | None = None
    finds_others: bool  # whether a query here also finds the memories that came another way
    lists_others: bool  # and whether a search without one does

    @property
    def is_shared(self) -> bool:
        return self.scope != "user"

    @property
    def root(self) -> str:
        """How the keys of all items start, here and in other namespaces."""
        return _SHARED if self.is_shared else _PRIVATE

    def key(self, item_key: str) -> str:
        # The API trims the end of a key, which would make two items one.
        trimmed = item_key.rstrip()
        return self.prefix + _escaped(trimmed) + quote(item_key[len(trimmed) :])

    def holds(self, memory: Memory) -> bool:
        return memory.scope == self.scope and (memory.key or "").startswith(self.root)

    def item(self, memory: Memory) -> Item:
        times = {"created_at": memory.created_at, "updated_at": memory.updated_at}
        if not self.holds(memory):
            # LangGraph refuses a write to the empty namespace, which a search can have.
            place = self.namespace or ("memories",)
            return Item(namespace=place, key=memory.id, value=values.of_other(memory), **times)
        _mark, *namespace, key = map(unquote, (memory.key or "").split("/"))
        if self.segment is not None and self.subject is not None and len(namespace) > self.segment:
            namespace[self.segment] = self.subject
        return Item(namespace=tuple(namespace), key=key, value=values.of_item(memory), **times)

    def hit(self, memory: Memory, score: float | None = None) -> SearchItem:
        item = self.item(memory)
        return SearchItem(item.namespace, item.key, item.value, item.created_at, item.updated_at, score)


@dataclass(frozen=True)
class Layout:
    """Which namespaces are whose."""

    subject: str | None
    segment: int | None
    shared: Mapping[Namespace, str] = field(default_factory=dict)
    recall_in: Callable[[Namespace], bool] | None = None

    def __post_init__(self) -> None:
        for start, target in self.shared.items():
            if not (isinstance(start, tuple) and start):
                raise ValueError("Each key of `shared` is the start of a namespace, such as ('teams',).")
            if target not in {"team", "application", "tenant"} and not target.partition("team:")[2]:
                raise ValueError("Each value of `shared` is 'team', 'team:NAME', 'application' or 'tenant'.")

    def shelf(self, namespace: Namespace) -> Shelf:
        starts = [start for start in self.shared if namespace[: len(start)] == start]
        return self._shared(namespace, max(starts, key=len)) if starts else self._private(namespace)

    def _private(self, namespace: Namespace) -> Shelf:
        subject, at, labels = self.subject, self.segment, [_escaped(label) for label in namespace]
        if at is not None:
            if len(namespace) <= at or namespace[at] == "*":
                raise InvalidNamespaceError(
                    f"namespace[{at}] has to name one person, as in ('memories', user_id). "
                    "MemstewardStore's subject_segment and subject change that."
                )
            subject, labels[at] = namespace[at], "~"
        # A namespace below the person's is a collection of the program's own, and so is one that it lists by
        # another name, such as ("todo", user): its reader expects every item to have the program's fields.
        topics = [label.lower() for label in labels if label != "~"]
        is_top = len(namespace) <= max(2, (at or 0) + 1)
        is_for_memories = not topics or not _MEMORIES.isdisjoint(topics if is_top else topics[-1:])
        chosen = self.recall_in(namespace) if self.recall_in else None
        return Shelf(
            namespace=namespace,
            subject=subject,
            prefix=_PRIVATE + "".join(f"{label}/" for label in labels),
            segment=at,
            finds_others=(is_top or is_for_memories) if chosen is None else chosen,
            lists_others=is_for_memories if chosen is None else chosen,
        )

    def _shared(self, namespace: Namespace, start: Namespace) -> Shelf:
        scope, _colon, team = self.shared[start].partition(":")
        depth = len(start)
        if scope == "team" and not team:
            if len(namespace) == depth or namespace[depth] == "*":
                raise InvalidNamespaceError(f"namespace[{depth}] has to be the short name of one team.")
            team, depth = namespace[depth], depth + 1
        is_top = len(namespace) == depth or namespace[-1].lower() in _MEMORIES
        shows_others = self.recall_in(namespace) if self.recall_in else is_top
        return Shelf(
            namespace=namespace,
            subject=person_in(ensure_config(), LANGMEM_KEYS) if self.subject is None else self.subject,
            prefix=_SHARED + "".join(f"{_escaped(label)}/" for label in namespace),
            scope=cast(Scope, scope),
            team=team or None,
            finds_others=shows_others,
            lists_others=shows_others,
        )


def _escaped(label: str) -> str:
    return label.replace("%", "%25").replace("/", "%2F")
