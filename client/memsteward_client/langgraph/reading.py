"""The plans behind the store's reads."""

from typing import Any
from uuid import UUID

from langgraph.store.base import Item, ListNamespacesOp, MatchCondition, SearchItem, SearchOp

from memsteward_client.calls import memories
from memsteward_client.calls.recall import recall
from memsteward_client.langgraph import values
from memsteward_client.langgraph.items import Namespace, Shelf
from memsteward_client.plans import Plan, given
from memsteward_client.types import Memory

MAX_RANKED = 100
MAX_QUERY = 8000


def get(shelf: Shelf, key: str, purpose: str | None) -> Plan[Item | None]:
    if shelf.is_shared:
        found = yield from memories.recallable(
            shelf.subject, key=shelf.key(key), purpose=purpose, **_reach(shelf, others=False)
        )
    else:
        found = yield from memories.keyed(shelf.subject, key=shelf.key(key), purpose=purpose).everything()
    memory = found[0] if found else (yield from other(shelf, key, purpose))
    return shelf.item(memory) if memory else None


def other(shelf: Shelf, key: str, purpose: str | None) -> Plan[Memory | None]:
    """Return the memory that a search here shows under this key, if no store wrote it here.

    The server looks among this person's memories only, so someone else's id finds nothing.
    """
    if not (shelf.finds_others and _is_an_id(key)):
        return None
    found = yield from memories.recallable(
        shelf.subject, id=key, purpose=purpose, **_reach(shelf, others=True)
    )
    return next((each for each in found if not shelf.holds(each)), None)


def _is_an_id(key: str) -> bool:
    try:
        return str(UUID(key)) == key
    except ValueError:
        return False


def search(shelf: Shelf, op: SearchOp, purpose: str | None) -> Plan[list[SearchItem]]:
    narrowing = given(value=values.conditions(op.filter) or None, purpose=purpose)
    if op.limit < 1:
        return []
    if not (query := (op.query or "").strip()):
        narrowing |= _reach(shelf, others=shelf.lists_others)
        listed = yield from memories.recallable(shelf.subject, offset=op.offset, limit=op.limit, **narrowing)
        return [shelf.hit(memory) for memory in listed]
    recollection = yield from recall(
        shelf.subject,
        query[-MAX_QUERY:],  # LangMem asks with whole conversations, whose end matters most
        limit=min(op.offset + op.limit, MAX_RANKED),
        standing=False,
        **narrowing | _reach(shelf, others=shelf.finds_others),
    )
    return [shelf.hit(memory, memory.score) for memory in recollection.results[op.offset :]]


def _reach(shelf: Shelf, *, others: bool) -> dict[str, Any]:
    """The server narrows, so that its trail has only what the agent was given."""
    return given(
        key_prefix=shelf.prefix,
        or_key_outside=shelf.root if others else None,
        scope=shelf.scope if shelf.is_shared or not others else None,
        team=shelf.team,
    )


def namespaces(shelf: Shelf, op: ListNamespacesOp, purpose: str | None) -> Plan[list[Namespace]]:
    reach = _reach(shelf, others=False)
    reach["key_prefix"] = shelf.prefix.partition("/*/")[0]
    found = yield from memories.recallable(shelf.subject, purpose=purpose, **reach)
    every = {shelf.item(memory).namespace for memory in found if shelf.holds(memory)}
    conditions = op.match_conditions or ()
    matching = {each[: op.max_depth] for each in every if all(_fits(each, c) for c in conditions)}
    return sorted(matching)[op.offset : op.offset + op.limit]


def _fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    step = 1 if condition.match_type == "prefix" else -1
    pairs = zip(condition.path[::step], namespace[::step], strict=False)
    return len(namespace) >= len(condition.path) and all(wanted in {"*", label} for wanted, label in pairs)
