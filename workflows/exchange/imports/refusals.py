"""The list of rows that were not taken. It gives each row's number and the reason, and none of its words."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import Count, Min

from governance.db import streaming
from governance.outbound import spreadsheets
from memories.vocabulary import Outcome
from memories.writing.outcomes import Admission
from workflows.exchange.imports.files.rows import Row
from workflows.models.imports import Import


class Refused(NamedTuple):
    row: int
    outcome: str
    code: str
    message: str


def among(rows: Sequence[Row], admissions: Sequence[Admission]) -> Iterator[Refused]:
    for row, admission in zip(rows, admissions, strict=True):
        if admission.outcome in {Outcome.REJECTED, Outcome.OUTDATED}:
            message = " ".join(dict.fromkeys(reason.message for reason in admission.reasons))
            yield Refused(row.number, admission.outcome.value, admission.reasons[0].code, message)


def of(upload: Import) -> Iterator[Refused]:
    for each in streaming.in_order(upload.refusals.all()):
        yield Refused(each.row, each.outcome, each.code, each.message)


def as_csv(refused: Iterable[Refused]) -> Iterator[bytes]:
    return spreadsheets.csv_chunks(Refused._fields, refused)


def commonest(upload: Import, count: int) -> list[Any]:
    """Return each message with the `count` of its rows and the `first` of them."""
    reasons = upload.refusals.values("message").annotate(count=Count("id"), first=Min("row"))
    return list(reasons.order_by("-count", "first")[:count])
