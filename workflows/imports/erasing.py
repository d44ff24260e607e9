"""What an erasure does to the uploads that are open. Admission refuses the person's rows in any case."""

from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _

from governance.actors import Actor
from workflows.imports import cells, custody, running
from workflows.imports.rows import Fault, Record
from workflows.models.imports import Import


def drop_person(actor: Actor, external_id: str) -> int:
    """Leave nothing of the person readable in any upload, and return how many rows that took out."""
    dropped = 0
    for upload in Import.objects.filter(Import.OPEN).order_by("id").select_for_update(no_key=True):
        if not custody.is_readable(upload):
            continue
        mapping = custody.mapping_of(upload)
        # A file that does not yet say whom it is about may be all theirs.
        if not mapping.names_people or _names(mapping.subject, external_id):
            running.end(actor, upload, Import.Status.OVERTAKEN)
        else:
            dropped += _drop_rows(upload, external_id)
    return dropped


def _drop_rows(upload: Import, external_id: str) -> int:
    """Even with no row of theirs left, the key changes: it also opens the pages that are done."""
    erased = Fault("forgotten", _("This person was erased after the file was uploaded."))
    dropped = 0

    def without_them(record: Record) -> Record:
        nonlocal dropped
        # Any column counts, since the choice of columns can still change.
        if not _names(record.cells, external_id):
            return record
        dropped += 1
        return Record(record.number, {}, erased)

    custody.rewrite(upload, without_them)
    return dropped


def _names(cell: Any, external_id: str) -> bool:
    if isinstance(cell, dict | list):
        return any(_names(each, external_id) for each in (cell.values() if isinstance(cell, dict) else cell))
    with suppress(ValueError):
        return cell is not None and cells.text(cell) == cells.text(external_id)
    return False
