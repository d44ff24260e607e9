"""Pages through a list by (time, id), which neither skips nor repeats a row when others come and go."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import attrgetter
from typing import Generic, TypeVar
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from django.utils.translation import gettext as _

from governance.db import streaming
from governance.errors import Invalid
from governance.tenancy import within

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Page(Generic[M]):
    rows: list[M]
    next_cursor: str | None


def page_of(
    rows: QuerySet[M], cursor: str | None, size: int, order: str = "-created_at", tenants: Sequence[UUID] = ()
) -> Page[M]:
    """`order` names a time column, with a minus for newest first. The rows may be in several `tenants`."""
    column, newest_first = order.removeprefix("-"), order.startswith("-")
    if cursor:
        rows = streaming.after(rows, order, *_decode(rows.model, cursor))
    first = rows.order_by(order, "-pk" if newest_first else "pk")[: size + 1]
    found = [] if tenants else list(first)
    for tenant_id in tenants:
        with within(tenant_id):
            found = sorted([*found, *first.all()], key=attrgetter(column, "pk"), reverse=newest_first)
    if len(found) <= size:
        return Page(found, None)
    last = found[size - 1]
    position = f"{getattr(last, column).isoformat()} {last.pk}"
    return Page(found[:size], urlsafe_base64_encode(position.encode()))


def _decode(model: type[Model], cursor: str) -> tuple[datetime, object]:
    try:
        time, pk = urlsafe_base64_decode(cursor).decode().split(" ")
        return datetime.fromisoformat(time).astimezone(UTC), model._meta.pk.to_python(pk)
    except (ValueError, OverflowError, ValidationError):
        raise Invalid(
            "cursor", _("This is not a cursor that we gave out. Start from the first page.")
        ) from None
