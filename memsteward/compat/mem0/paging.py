"""Numbered pages, as Mem0 has them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.db.models import Model, QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

M = TypeVar("M", bound=Model)
T = TypeVar("T")

MAX_PAGE_SIZE = 1000
PARAMETERS = {
    "page": forms.IntegerField(required=False, min_value=1, max_value=1_000_000),
    "page_size": forms.IntegerField(required=False, min_value=1, max_value=MAX_PAGE_SIZE),
}


def numbered_page(
    request: Request,
    asked: Mapping[str, Any],
    rows: Sequence[T] | QuerySet[M],
    present: Callable[[list[Any]], list[dict[str, Any]]],
    usual_size: int,
) -> Response:
    page, size = asked.get("page") or 1, asked.get("page_size") or usual_size
    count = rows.count() if isinstance(rows, QuerySet) else len(rows)

    def link(number: int) -> str:
        return f"{settings.SITE_URL}{request.path}?{urlencode({'page': number, 'page_size': size})}"

    return Response(
        {
            "count": count,
            "next": link(page + 1) if page * size < count else None,
            "previous": link(page - 1) if page > 1 else None,
            "results": present(list(rows[(page - 1) * size : page * size])),
        }
    )
