"""Entering requests from a table, such as a ticket system's export. Either every row is entered, or none."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice
from typing import IO, Any
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from governance.actions import action
from governance.actors import Actor
from governance.db.locks import lock_name
from governance.errors import Invalid
from governance.models.base import found
from governance.people import owners
from governance.permissions import Permission
from workflows.compliance.privacy import approval
from workflows.compliance.requests import intake, settings, twins
from workflows.compliance.requests.intake import Filing
from workflows.exchange.imports.access import as_refusals
from workflows.exchange.imports.files import cells, dates, limits, reading
from workflows.exchange.imports.files.columns import folded
from workflows.exchange.imports.files.options import Options
from workflows.exchange.imports.files.rows import Record
from workflows.models.privacy import PrivacyRequest, Regime

Type = PrivacyRequest.Type

MAX_ROWS = 500

# The likelier name comes first. Case, accents, spaces and punctuation do not count.
_COLUMNS = {
    "subject": "subject person user_id customer_id data_subject user customer requester email email_address",
    "type": "type request_type right request",
    "received_on": "received_on received received_at date_received date created_at created submitted",
    "reference": "reference ref ticket ticket_id ticket_number case case_id request_id",
    "regime": "regime law regulation",
    "details": "details description message notes",
    "contact": "contact contact_email",
    "locale": "locale language",
    "status": "status state",
}
_NEEDED = "subject", "type", "received_on"
_WORDS: dict[str, dict[str, str]] = {
    "type": {
        Type.ACCESS: "access sar dsar subject_access right_of_access know right_to_know copy",
        Type.PORTABILITY: "portability data_portability",
        Type.CORRECTION: "correction correct rectification rectify",
        Type.RESTRICTION: "restriction restrict limit",
        Type.OBJECTION: "objection object opt_out",
        Type.ERASURE: "erasure erase deletion delete right_to_be_forgotten",
    },
    "regime": {
        Regime.GDPR: "gdpr eu_gdpr dsgvo rgpd",
        Regime.UK_GDPR: "uk_gdpr uk",
        Regime.CCPA: "ccpa cpra",
    },
    "status": {
        "open": "open new pending received waiting in_progress on_hold hold running approved",
        "closed": "closed completed complete done solved resolved fulfilled "
        "refused rejected cancelled canceled withdrawn",
    },
}


@dataclass
class Row:
    """One of `fault`, `skipped` and `request` says what became of it."""

    number: int
    fault: str = ""
    skipped: str = ""  # closed, or duplicate
    request: PrivacyRequest | None = None  # as entered, or the one that it duplicates
    filing: Filing | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Batch:
    rows: list[Row]
    columns: dict[str, str]  # the file's name for each of ours
    unused: list[str]
    is_entered: bool

    @property
    def faulty(self) -> list[Row]:
        return [each for each in self.rows if each.fault]

    @property
    def new(self) -> list[Row]:
        return [each for each in self.rows if not (each.fault or each.skipped)]


@action(Permission.REQUESTS_WRITE)
def enter(
    actor: Actor,
    file: IO[bytes],
    *,
    date_order: str | None = None,
    encoding: str | None = None,
    subject_column: str | None = None,
    dry_run: bool = False,
) -> Batch:
    """A row that is in the register already is skipped, so the same file can be given again."""
    if file.seek(0, os.SEEK_END) > limits.QUICK_BYTES:
        message = _("A file of requests can have up to %d MB.") % (limits.QUICK_BYTES // limits.MEGABYTE)
        raise Invalid("file", message, code="too_large")
    with as_refusals():
        table = reading.read(file, Options(encoding=encoding or None), quickly=True)
        records = list(islice(table.records, MAX_ROWS + 1))
    if not 0 < len(records) <= MAX_ROWS:
        raise Invalid("file", _("Give a table with a row of column names, and 1 to %d requests.") % MAX_ROWS)
    names = list(dict.fromkeys(name for each in records for name in each.cells))
    columns = _columns(names, subject_column)
    order = (
        dates.Order(date_order)
        if date_order
        else _order_in(each.cells.get(columns["received_on"]) for each in records)
    )
    lock_name(b"requests" + actor.tenant_id.bytes)  # or two uploads of one file would each find it new
    rows = list(_judged(actor, records, columns, order))
    batch = Batch(rows, columns, [each for each in names if each not in columns.values()], is_entered=False)
    if dry_run or batch.faulty:
        return batch
    owners.lock_all(each.request.subject_id for each in batch.new if each.request and each.request.subject_id)
    for row in batch.new:
        row.request = approval.file(actor, found(row.filing))
    return replace(batch, is_entered=True)


def _columns(names: list[str], subject_column: str | None) -> dict[str, str]:
    theirs = {folded(name): name for name in reversed(names)}
    ours_to_theirs = {
        ours: theirs[name]
        for ours, aliases in _COLUMNS.items()
        if (name := next(filter(theirs.__contains__, map(folded, aliases.split())), None))
    }
    if subject := _subject_column(theirs, subject_column):
        ours_to_theirs["subject"] = subject
    if missing := [each for each in _NEEDED if each not in ours_to_theirs]:
        message = _("It has no column named %(missing)s. It needs the columns %(needed)s.")
        raise Invalid(
            "file", message % {"missing": ", ".join(missing), "needed": ", ".join(_NEEDED)}, code="no_column"
        )
    return ours_to_theirs


def _subject_column(theirs: Mapping[str, str], chosen: str | None) -> str | None:
    """A ticket's Subject is its title, and its Requester a name, so no column is preferred to another."""
    if chosen:
        if folded(chosen) not in theirs:
            raise Invalid("subject_column", _("The file has no column of that name."), code="no_column")
        return theirs[folded(chosen)]
    possible = [theirs[each] for each in map(folded, _COLUMNS["subject"].split()) if each in theirs]
    if len(possible) > 1:
        message = _("Say which column has the person’s id: %s.") % ", ".join(possible)
        raise Invalid("subject_column", message, code="ambiguous_column")
    return next(iter(possible), None)


def _order_in(days: Iterable[Any]) -> dates.Order | None:
    evidence = {dates.evidence(each) for each in days if isinstance(each, str)}
    proven = evidence & set(dates.Order)
    if len(proven) > 1 or (dates.AMBIGUOUS in evidence and not proven):
        message = _("Its dates do not show whether the day or the month comes first. Say which.")
        raise Invalid("date_order", message, code="ambiguous_dates")
    return dates.Order(str(proven.pop())) if proven else None


def _judged(
    actor: Actor, records: list[Record], columns: Mapping[str, str], order: dates.Order | None
) -> Iterator[Row]:
    earlier: list[PrivacyRequest] = []
    for record in records:
        row = Row(record.number)
        given = {
            ours: cell for ours, name in columns.items() if not cells.is_empty(cell := record.cells.get(name))
        }
        if record.fault:
            row.fault = record.fault.message
        else:
            try:
                if "status" in given and _read("status", given, order) == "closed":
                    row.skipped = "closed"
                else:
                    row.filing = _filing(given, order)
                    row.request = intake.draft(actor, row.filing)
            except Invalid as fault:
                row.fault = f"{columns.get(fault.field, fault.field)}: {fault.message}"
        if row.request:
            known = twins.same_as(row.request)
            if known or any(twins.is_same(row.request, each) for each in earlier):
                row.skipped, row.request = "duplicate", known
            else:
                earlier.append(row.request)
        yield row


def _filing(given: Mapping[str, Any], order: dates.Order | None) -> Filing:
    names = [each for each in _COLUMNS if each != "status" and (each in given or each in _NEEDED)]
    return Filing(**{name: _read(name, given, order) for name in names})


def _read(name: str, given: Mapping[str, Any], order: dates.Order | None) -> Any:
    if name not in given:
        raise Invalid(name, _("It is empty."))
    try:
        return _value(name, given[name], order)
    except cells.Damaged:
        raise Invalid(name, _("It holds characters that are not text. Check the file’s encoding.")) from None
    except ValueError:
        raise Invalid(name, _expected(name)) from None


def _value(name: str, cell: Any, order: dates.Order | None) -> Any:
    if name == "received_on":
        return _day(cell, order)
    if name in _WORDS:
        word = folded(cells.text(cell)).removesuffix("request")
        meant = [str(ours) for ours, words in _WORDS[name].items() if word in map(folded, words.split())]
        if not meant:
            raise ValueError
        return meant[0]
    return cells.person(cell) if name == "subject" else cells.text(cell)


def _day(cell: Any, order: dates.Order | None) -> date:
    desk = settings.current()
    return desk.day_of(dates.parse(cell, order, ZoneInfo(desk.time_zone)))


def _expected(name: str) -> str:
    if name in _WORDS:
        return _("Use one of: %s.") % ", ".join(_WORDS[name])
    return _("Use a date such as 2027-03-05.") if name == "received_on" else _("It cannot be read as text.")
