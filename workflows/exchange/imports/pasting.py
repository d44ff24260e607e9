"""A person's own list, pasted in the portal. It is short, so it is answered at once and never kept."""

from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import PersonActor
from governance.errors import Invalid
from governance.events import record
from governance.models import Subject
from governance.permissions import Permission
from memories.writing.outcomes import Admission
from workflows.exchange.imports import admitting, forecasting
from workflows.exchange.imports.files import cells, dates
from workflows.exchange.imports.files.formats import pasted
from workflows.exchange.imports.files.rows import Record, Row

MAX_LINES = 300
MAX_CHARACTERS = 100_000

Fate = tuple[Row, Admission]


@action(Permission.MEMORIES_WRITE)
def foresee(actor: PersonActor, text: str) -> list[Fate]:
    rows = _rows(actor, text)
    with closing(forecasting.TemporaryNotes()) as notes:
        return list(zip(rows, forecasting.foresee(actor, rows, notes), strict=True))


@action(Permission.MEMORIES_WRITE)
def add(actor: PersonActor, text: str, numbers: Collection[int]) -> list[Fate]:
    """Import the lines that have these numbers."""
    rows = [row for row in _rows(actor, text) if row.number in numbers]
    if not rows:
        raise Invalid("lines", _("Tick at least one line."))
    record(actor, Action.IMPORT_PASTED, subject_id=actor.subject_id, rows=len(rows))
    return list(zip(rows, admitting.admit(actor, rows), strict=True))


def _rows(actor: PersonActor, text: str) -> list[Row]:
    records = list(pasted.records(text[:MAX_CHARACTERS].splitlines()))
    if not 0 < len(records) <= MAX_LINES or len(text) > MAX_CHARACTERS:
        message = _(
            "Paste 1 to %(lines)d memories, each on a line of its own, and up to %(size)d characters."
        )
        raise Invalid("text", message % {"lines": MAX_LINES, "size": MAX_CHARACTERS})
    subject = Subject.objects.get(id=actor.subject_id).external_id
    return [_row(subject, each) for each in records]


def _row(subject: str, line: Record) -> Row:
    try:
        row = Row(number=line.number, subject=subject, text=cells.text(line.cells["text"]))
    except cells.Damaged:
        raise Invalid("text", _("Line %d has damaged characters. Copy it again.") % line.number) from None
    # An unclear date is dropped, so that the person is not asked about it.
    with suppress(ValueError):
        if dates.evidence(date := line.cells.get("date", "")) != dates.AMBIGUOUS:
            return replace(row, observed_at=min(dates.parse(date, None, UTC), timezone.now()))
    return row
