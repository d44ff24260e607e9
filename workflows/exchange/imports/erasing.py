"""What an erasure does to the uploads that are open. Admission refuses the person's rows in any case."""

from collections.abc import Callable, Collection
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.errors import Invalid
from governance.people.subjects import MAX_EXTERNAL_ID, find_all, lookups_of
from workflows.exchange.imports import custody, running
from workflows.exchange.imports.files import cells
from workflows.exchange.imports.files.rows import Fault, Record
from workflows.models.imports import Import


def drop_person(actor: Actor, lookups: Collection[bytes], began_at: datetime) -> int:
    """Leave nothing of the person readable in the uploads that were open when their erasure began.

    It goes by the digests of their ids, because someone can be in a file without being known here yet. A
    later upload may hold what they have said since coming back, so admission judges its rows by date.
    Return how many rows were taken out.
    """
    names_them, dropped = _recogniser(actor, set(lookups), began_at), 0
    uploads = Import.objects.filter(Import.OPEN, created_at__lte=began_at)
    for upload in uploads.order_by("id").select_for_update(no_key=True):
        if not custody.is_readable(upload):
            continue
        mapping, filled = custody.mapping_of(upload), custody.survey_of(upload).filled
        # A file that does not yet say whom it is about may be all theirs.
        if upload.reading or not mapping.names_people(filled) or names_them(mapping.subject):
            running.end(actor, upload, Import.Status.OVERTAKEN)
        else:
            dropped += _drop_rows(upload, names_them)
    return dropped


def _drop_rows(upload: Import, names_them: Callable[[Any], bool]) -> int:
    """Even with no row of theirs left, the key changes: it also opens the pages that are done."""
    erased = Fault("forgotten", _("This person was erased after the file was uploaded."))
    dropped = 0

    def without_them(record: Record) -> Record:
        nonlocal dropped
        # Any column counts, since the choice of columns can still change.
        if not names_them(record.cells):
            return record
        dropped += 1
        return Record(record.number, {}, erased)

    custody.rewrite(upload, without_them)
    return dropped


def _recogniser(actor: Actor, lookups: set[bytes], began_at: datetime) -> Callable[[Any], bool]:
    @lru_cache(maxsize=4096, typed=True)
    def is_their_id(cell: str | float) -> bool:
        try:
            name = cells.text(cell)
            if len(name) > MAX_EXTERNAL_ID or lookups.isdisjoint(lookups_of(actor, name)):
                return False
        except (ValueError, Invalid):
            return False
        # Another spelling of their address can be the id of someone who is not being erased.
        other = find_all(actor, [name]).get(name)
        return other is None or other.created_at > began_at

    def names_them(cell: Any) -> bool:
        if isinstance(cell, dict | list):
            return any(map(names_them, cell.values() if isinstance(cell, dict) else cell))
        return cell is not None and is_their_id(cell)

    return names_them
