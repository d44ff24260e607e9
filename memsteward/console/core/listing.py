"""A filtered, paged list, with all of its state in the URL. A search is there too, encrypted."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django_filters import FilterSet

from memsteward.console.core.frame import StaffRequest
from memsteward.web.paging import M, Page, page_of

PAGE_SIZE = 30

Choices = Iterable[tuple[Any, Any]]


@dataclass(frozen=True)
class Listing(Generic[M]):
    form: forms.Form
    matching: QuerySet[M]
    page: Page[M]
    is_filtered: bool


def listing(
    request: StaffRequest,
    rows: QuerySet[M],
    filters: type[FilterSet],
    order: str = "-created_at",
    collapse: Callable[[QuerySet[M]], QuerySet[M]] = lambda rows: rows,
    **selects: Choices,
) -> Listing[M]:
    """`selects` turns filters that take any id or slug into drop-downs of the ones that exist.

    `collapse` lets one of the filtered rows stand for several.
    """
    chosen = filters(request.GET, rows, request=request.actor)
    form = chosen.form
    for name, field in form.fields.items():
        field.help_text = ""  # written for the API's schema
        if name in selects:
            field.widget = forms.Select(choices=[("", _("Any")), *selects[name]])
    # A filter that cannot be read shows its error and no rows, never all of them.
    matching = chosen.qs if form.is_valid() else rows.none()
    page = page_of(collapse(matching), request.GET.get("cursor"), PAGE_SIZE, order)
    return Listing(form, matching, page, any(request.GET.get(name) for name in form.fields))
