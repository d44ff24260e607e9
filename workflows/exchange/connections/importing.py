"""Puts a page of a store's items through admission, as a file of them would go."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from governance.actors import SystemActor
from memories import namespaces
from memories.vocabulary import Outcome
from workflows.exchange.connections.flags import Verdict
from workflows.exchange.connections.scanning import Concern
from workflows.exchange.connections.stores import langgraph, mem0, records
from workflows.exchange.imports.admitting import admit
from workflows.exchange.imports.files.formats import langgraph as langgraph_format
from workflows.exchange.imports.files.formats import mem0 as mem0_format
from workflows.exchange.imports.files.rows import Fault, Row
from workflows.models.connections import Connection, Pass
from workflows.models.stores import Item
from workflows.people import namespace_order


def take_in(actor: SystemActor, run: Pass, items: Sequence[Item]) -> tuple[Counter[str], list[Verdict]]:
    doubted = _in_another_order(actor, run.connection, items)
    rows = [_row(run, number, item, doubted) for number, item in enumerate(items, run.items_read + 1)]
    admissions = admit(actor, rows, run.created_at)
    refused = [
        Verdict(item, [reason.code for reason in each.reasons])
        for item, each in zip(items, admissions, strict=True)
        if each.outcome == Outcome.REJECTED
    ]
    return Counter(each.outcome.value for each in admissions), refused


def _in_another_order(actor: SystemActor, connection: Connection, items: Sequence[Item]) -> set[str]:
    """Return the ids of LangGraph items whose label in the person's place is not to be made a person."""
    store = connection.store
    if not isinstance(store, langgraph.PostgresStore):
        return set()
    found, at = {item.id: tuple(item.details["namespace"]) for item in items if item.subject}, store.position
    known = namespace_order.known_for(actor, found.values(), at)
    return {name for name, each in found.items() if namespaces.doubt_about(each, at, known, stated=True)}


def _row(run: Pass, number: int, item: Item, doubted: set[str]) -> Row:
    cells = _cells(run.connection, item)
    expires_at = records.moment(cells.get("expires_at"))
    faults = {
        Concern.NO_PERSON.value: item.subject is None,
        "wrong_namespace": item.id in doubted,
        "no_text": not item.text.strip(),
        "out_of_use": bool(cells.get("deleted")) or (expires_at is not None and expires_at <= run.created_at),
    }
    return Row(
        number=number,
        subject=item.subject or "",
        text=item.text,
        key=cells.get("key"),
        value=cells.get("value"),
        tags=tuple(tag for tag in cells.get("tags", ()) if isinstance(tag, str)),
        metadata=cells["metadata"] if isinstance(cells.get("metadata"), dict) else {},
        source_ref=f"{run.connection.kind}:{item.id}",
        purpose=run.purpose,
        observed_at=item.changed_at,
        expires_at=expires_at,
        fault=next((Fault(code, "") for code, applies in faults.items() if applies), None),
    )


def _cells(connection: Connection, item: Item) -> dict[str, Any]:
    """The keys and tags by which LangGraph's and Mem0's own clients find the item here afterwards."""
    if connection.of_kind is langgraph.KIND:
        labels = connection.settings["namespace"].split(".")
        return langgraph_format.cells(item.details, labels.index(records.PERSON) + 1)
    if connection.of_kind in (mem0.PLATFORM, mem0.ON_QDRANT, mem0.ON_PGVECTOR):
        return mem0_format.cells(
            item.details["payload"] if connection.of_kind is mem0.ON_PGVECTOR else item.details
        )
    return {}
