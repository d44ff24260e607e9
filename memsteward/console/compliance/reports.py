from datetime import date, datetime
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext_lazy as _

from governance.permissions import Permission
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import PAGE_SIZE
from memsteward.web.links import path_of
from workflows.compliance.reports import catalogue
from workflows.compliance.reports.parts import MAX_ROWS, Cell, Link, Mark

_FOR_REVIEWERS = {"reviews", "conflicts"}  # the pages that not every reader of a report can open


class PeriodForm(forms.Form):
    since = forms.DateField(label=_("From"), required=False, widget=forms.TextInput({"type": "date"}))
    until = forms.DateField(label=_("To"), required=False, widget=forms.TextInput({"type": "date"}))


@staff_page(Permission.REPORTS_READ)
def reports(request: StaffRequest) -> HttpResponse:
    return render(request, "console/compliance/reports/list.html", {"kinds": catalogue.KINDS})


@staff_page(Permission.REPORTS_READ)
def report(request: StaffRequest, name: str) -> HttpResponse:
    form = PeriodForm(request.GET)
    most = MAX_ROWS if request.GET.get("whole") else PAGE_SIZE
    made = catalogue.make(
        request.actor, name, most_rows=most, **(form.cleaned_data if form.is_valid() else {})
    )
    tables = [
        (section, [[_drawn(request, row[column]) for column in section.columns] for row in section.rows])
        for section in made.sections
    ]
    has_more = most < MAX_ROWS and made.period and made.sections[-1].note  # which says that it is cut short
    context = {"report": made, "tables": tables, "form": form, "has_more": has_more}
    return render(request, "console/compliance/reports/report.html", context)


def _drawn(request: StaffRequest, cell: Cell) -> dict[str, Any]:
    match cell:
        case Link() if cell.page in _FOR_REVIEWERS and not request.actor.can(Permission.REVIEWS_DECIDE):
            return {"lines": [cell.text, _("For an admin")]}
        case Link():
            return {"link": cell.text, "url": path_of(cell)}
        case Mark():
            return {"mark": cell}
        case datetime():
            return {"moment": cell}
        case date():
            return {"day": cell}
        case int():
            return {"number": str(cell)}
    return {"lines": cell if isinstance(cell, list) else [cell or "–"]}


urlpatterns = [path("reports", reports, name="reports"), path("reports/<slug:name>", report, name="report")]
