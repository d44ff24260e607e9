"""The trail as a file, made as it is sent."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from uuid import UUID

from django.db.models import QuerySet, TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit import records
from audit.models import Event
from audit.tree import sealed_trees
from audit.verifier.lines import EXPORT, End, Header, Line, Manifest, Signed
from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor
from governance.db.streaming import in_order
from governance.events import record
from governance.grants.trail import with_time
from governance.outbound.spreadsheets import csv_chunks
from governance.permissions import Permission
from governance.vault.keys import signer
from workflows.evidence import lines, sealing, searches
from workflows.evidence.ocsf import as_ocsf

_CHUNK = 64 * 1024


class Format(TextChoices):
    JSONL = "jsonl", _("JSON Lines, verifiable")
    CSV = "csv", _("CSV")
    OCSF = "ocsf", _("OCSF")

    @property
    def extension(self) -> str:
        return "ocsf.jsonl" if self == Format.OCSF else self.value

    @property
    def content_type(self) -> str:
        return "text/csv; charset=utf-8" if self == Format.CSV else "application/x-ndjson"


@action(Permission.AUDIT_READ)
def export(
    actor: Actor, form: Format, events: QuerySet[Event], filters: Mapping[str, Any]
) -> Iterator[bytes]:
    """`events` are those that `filters` select."""
    about = searches.codes(filters)
    record(actor, Action.AUDIT_EXPORTED, format=form.value, filters=about)
    rows = in_order(with_time(events.filter(timestamp__lte=timezone.now())), "at")
    if form == Format.CSV:
        return csv_chunks(records.RECORD_FIELDS, map(_cells, rows))
    if form == Format.OCSF:
        return json_lines(map(as_ocsf, rows))
    return json_lines(
        line.as_json() for line in verifiable(actor.tenant_id, events if about else None, about)
    )


def verifiable(tenant_id: UUID, selection: QuerySet[Event] | None, about: dict[str, Any]) -> Iterator[Line]:
    """Yield the whole log, or the selected events with their proofs, and last a signature over them all."""
    manifest = Manifest()
    for line in _unsigned(tenant_id, selection, about):
        manifest.add(line)
        yield line
    yield End(records.statement(signer(tenant_id), EXPORT, **manifest.claims))


def json_lines(values: Iterable[Any]) -> Iterator[bytes]:
    chunk = bytearray()
    for value in values:
        chunk += json.dumps(value, separators=(",", ":")).encode() + b"\n"
        if len(chunk) >= _CHUNK:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def _unsigned(tenant_id: UUID, selection: QuerySet[Event] | None, about: dict[str, Any]) -> Iterator[Line]:
    yield Header(str(signer(tenant_id).verifier), selection is None, records.rfc3339(timezone.now()), about)
    sealing.seal_now(tenant_id)
    trees = sealed_trees(tenant_id)
    if selection is None:
        for tree in trees:
            yield from lines.stretch(tree, 0, tree.seal.size)
    else:
        yield from (Signed(tree.seal.checkpoint) for tree in trees)
        yield from lines.proven(trees, selection)


def _cells(event: Event) -> Iterable[object]:
    return (event.as_record() | {"details": json.dumps(event.details, sort_keys=True)}).values()
