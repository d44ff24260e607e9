"""A request's query string: checked against what the route takes, then used to filter and page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import UUID

from django import forms
from django.conf import settings
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django_filters import FilterSet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from governance.actors import Actor
from governance.errors import Invalid
from governance.models.base import found
from memsteward.web.paging import page_of
from memsteward.web.strict import quotable

M = TypeVar("M", bound=Model)

PAGE_SIZE = 50
PAGING: dict[str, forms.Field] = {
    "cursor": forms.CharField(required=False, help_text="From the `next` link of the page before"),
    "limit": forms.IntegerField(required=False, min_value=1, max_value=500, help_text="By default, 50"),
}


@dataclass(frozen=True)
class QuerySpec:
    fields: Mapping[str, forms.Field]
    filters: type[FilterSet] | None
    item: type[Serializer[Any]] | None


class Query:
    def __init__(self, request: HttpRequest, actor: Actor, spec: QuerySpec) -> None:
        self._request = request
        self._actor = actor
        self._spec = spec
        missing = {
            name: [""] for name, field in spec.fields.items() if field.required and name not in request.GET
        }
        self._values = {
            name: _clean(name, given, spec.fields) for name, given in [*request.GET.lists(), *missing.items()]
        }

    def get(self, name: str) -> Any:
        return self._values.get(name)

    def page(
        self,
        rows: QuerySet[M],
        present: Callable[[list[M]], Any] | None = None,
        order: str = "-created_at",
        tenants: Sequence[UUID] = (),
    ) -> Response:
        """Reply with one page of the rows. `present` is for those that their serializer cannot show alone."""
        if self._spec.filters:
            rows = self._spec.filters(self._request.GET, rows, request=self._actor).qs
        page = page_of(rows, self.get("cursor"), self.get("limit") or PAGE_SIZE, order, tenants)
        following = None
        if page.next_cursor:
            parameters = self._request.GET.copy()
            parameters["cursor"] = page.next_cursor
            following = f"{settings.SITE_URL}{self._request.path}?{parameters.urlencode()}"
        results = present(page.rows) if present else found(self._spec.item)(page.rows, many=True).data
        return Response({"results": results, "next": following})


def _clean(name: str, given: list[str], fields: Mapping[str, forms.Field]) -> Any:
    if name not in fields:
        known = _("The parameters are: %s.") % ", ".join(fields) if fields else _("This route takes none.")
        raise Invalid(quotable(name), _("Unknown query parameter. %s") % known, code="unknown_parameter")
    # An empty filter is usually a variable that was not set, and ignoring it would widen the answer.
    if len(given) > 1 or not given[0].strip():
        raise Invalid(name, _("Give exactly one value, which is not empty."))
    try:
        return fields[name].clean(given[0])
    except forms.ValidationError as error:
        choices = _choices(fields[name])
        raise Invalid(
            name, _("Use one of: %s.") % ", ".join(choices) if choices else error.messages[0]
        ) from None


def _choices(field: forms.Field) -> list[str]:
    return [str(value) for value, _label in getattr(field, "choices", ()) if value]


def parameters(fields: Mapping[str, forms.Field]) -> list[OpenApiParameter]:
    types = {forms.UUIDField: OpenApiTypes.UUID, forms.IntegerField: OpenApiTypes.INT}
    return [
        OpenApiParameter(
            name,
            types.get(type(field), OpenApiTypes.STR),
            required=field.required,
            enum=_choices(field) or None,
            description=str(field.help_text),
        )
        for name, field in fields.items()
    ]
