"""Which column holds which field, and from a record to a row."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from gettext import gettext as _
from typing import Any, Self
from zoneinfo import ZoneInfo

from workflows.exchange.imports.files import cells, columns, dates
from workflows.exchange.imports.files.dates import Order
from workflows.exchange.imports.files.options import Format
from workflows.exchange.imports.files.rows import Fault, Record, Row, Unreadable
from workflows.exchange.imports.files.survey import Survey

_TURN_FIELDS = ("thread", "role")
_NAMES_SHOWN = 20


@dataclass(frozen=True, kw_only=True, repr=False)
class Mapping:
    columns: dict[str, str] = field(default_factory=dict)  # by field; "" leaves a field out
    subject: str | None = None  # for rows that name no one
    purpose: str | None = None  # for rows that name none
    dates: str | None = None  # an `Order`
    zone: str = "UTC"  # of times that name none
    agent: str | None = None  # whose sessions threads become

    def names_people(self, filled: dict[str, int]) -> bool:
        return bool(self.subject or filled.get(self.columns.get("subject", "")))

    def matched(self, survey: Survey) -> Self:
        """Return it with its columns spelt as the file spells them."""
        return replace(
            self, columns={name: _column(name, each, survey) for name, each in self.columns.items()}
        )

    def completed(self, survey: Survey) -> Self:
        """Return it with a guess for every field that it does not mention. Whoever imports is shown these."""
        chosen = self.matched(survey).columns
        taken = {
            *chosen.values(),
            *(name for name, words in survey.words.items() if columns.is_foreign(words)),
        }
        free = {column: count for column, count in survey.filled.items() if column not in taken}
        return replace(self, columns=columns.guess(free, without=chosen) | chosen)

    def unused(self, filled: dict[str, int], format: str) -> list[str]:
        used = {*self.columns.values(), *(_TURN_FIELDS if format == Format.OPENAI else ())}
        return [name for name, count in filled.items() if count and name not in used]

    def check(self, survey: Survey) -> None:
        """Raise for what would spoil every row, or misread some."""
        if not self.columns.get("text"):
            message = _("No column seems to hold the memories’ text. Choose one. The columns are: %s.")
            raise Unreadable("no_text_column", message % _listed(survey), "columns")
        if not self.names_people(survey.filled):
            message = _(
                "Nothing says whom the memories are about. Name the person or, if there are several, "
                "choose the column that names them. The columns are: %s."
            )
            raise Unreadable("no_subject_column", message % _listed(survey), "subject")
        self._zone()
        self._order(survey)

    def rows(self, records: Iterable[Record], survey: Survey, format: str) -> Iterator[Row]:
        date = partial(dates.parse, order=self._order(survey), zone=self._zone())
        readers = _READERS | dict.fromkeys(columns.DATE_FIELDS, date)
        chosen = self.columns | {name: name for name in _TURN_FIELDS if format == Format.OPENAI}
        plan = [(name, column, readers[name]) for name, column in chosen.items() if column]
        for record in records:
            values = record.fault or _values(record, plan)
            if isinstance(values, dict):
                values = {"subject": self.subject, "purpose": self.purpose} | values
                values = _objection(values) or values
            if isinstance(values, Fault):
                yield Row(number=record.number, fault=values)
            else:
                values["paused"] = values.get("paused") or values.get("status") == "paused"
                fields = {name: value for name, value in values.items() if name in Row.__annotations__}
                yield Row(number=record.number, **fields)

    def _zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.zone)
        except (LookupError, ValueError, OSError):
            message = _("There is no such time zone. Use a name such as Europe/Berlin.")
            raise Unreadable("unknown_zone", message, "zone") from None

    def _order(self, survey: Survey) -> Order | None:
        """A file is taken to write all of its dates one way, so one date such as 25/03 settles the rest."""
        if self.dates:
            return Order(self.dates)
        seen = {
            evidence: (number, column)
            for column in (self.columns.get(name, "") for name in columns.DATE_FIELDS)
            for evidence, number in survey.dates.get(column, {}).items()
        }
        proved = [order for order in Order if order in seen]
        if len(proved) == 1:
            return proved[0]
        if dates.AMBIGUOUS in seen:
            message = _(
                "Row %d has a date in “%s” that reads two ways, as 01/02 may be 1 February or 2 January. "
                "Say whether the day or the month comes first."
            )
            raise Unreadable("ambiguous_date", message % seen[dates.AMBIGUOUS], "dates")
        return None


def _word(cell: Any) -> str:
    return cells.text(cell).lower()


_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("text", "key", "source_ref", *_TURN_FIELDS), cells.text),
    **dict.fromkeys(("kind", "purpose", "status", "scope"), _word),
    "subject": cells.person,
    "value": cells.data,
    "tags": cells.tags,
    "metadata": cells.metadata,
    "confidence": cells.fraction,
    "standing": cells.flag,
    "paused": cells.flag,
    "deleted": cells.is_set,
}


def _values(record: Record, plan: list[tuple[str, str, Callable[[Any], Any]]]) -> dict[str, Any] | Fault:
    values = {}
    for name, column, read in plan:
        if not cells.is_empty(cell := record.cells.get(column)):
            try:
                values[name] = read(cell)
            except cells.Damaged:
                message = _("It holds bytes that are not text. Check the file’s encoding.")
                return Fault("damaged", f"{name}: {message}")
            except ValueError:
                return Fault("invalid", f"{name}: {_expected(name)}")
    return values


def _expected(name: str) -> str:
    if name in columns.DATE_FIELDS:
        return _("This is not a whole date, or not in the order of the others. Write it as 2025-03-31.")
    return {
        "subject": _("This is not an id, or a spreadsheet has rounded it. Format the column as text."),
        "confidence": _("Use a number from 0 to 1."),
        "standing": _("Use yes or no."),
        "paused": _("Use yes or no."),
        "metadata": _("Use a JSON object, nested no deeper than a memory’s may be."),
        "value": _("It is nested too deeply."),
    }.get(name, _("Use text, not a list or an object."))


def _objection(values: dict[str, Any]) -> Fault | None:
    if values.get("deleted") or values.get("status") in columns.OUT_OF_USE:
        return Fault("out_of_use", _("The file marks it as deleted or out of use."))
    if values.get("scope") in columns.SHARED_SCOPES:
        return Fault("shared_scope", _("An import makes private memories. Propose shared ones for review."))
    if not values.get("text"):
        return Fault("no_text", _("It has no text."))
    if not values["subject"]:
        return Fault("no_subject", _("It names no person."))
    if values.get("expires_at") and values["expires_at"] <= datetime.now(UTC):
        return Fault("out_of_use", _("It has expired, or is no longer true."))
    return None


def _column(name: str, column: str, survey: Survey) -> str:
    if name not in columns.FIELDS:
        message = _("There is no such field. The fields are: %s.") % ", ".join(columns.FIELDS)
        raise Unreadable("unknown_field", message, "columns")
    if not column or column in survey.filled:
        return column
    for each in survey.filled:
        if columns.folded(each) == columns.folded(column):
            return each
    message = _("The file has no such column for %s. The columns are: %s.") % (name, _listed(survey))
    raise Unreadable("unknown_column", message, "columns")


def _listed(survey: Survey) -> str:
    # In a file without column names these are someone's words, so they are cut short.
    return ", ".join(name if len(name) <= 24 else name[:16] + "…" for name in [*survey.filled][:_NAMES_SHOWN])
