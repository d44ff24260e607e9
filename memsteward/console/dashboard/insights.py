from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from governance.agents.registry import all_agents
from governance.errors import Invalid
from governance.people.teams import all_teams
from governance.permissions import Permission
from governance.policy.purposes import all_purposes
from memories.access.browsing import shared_texts
from memories.access.uses import traces_by_id
from memories.lifecycle.ageing import STALE_AFTER
from memsteward.console.core.chart import Chart, Column, Series
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.console.core.listing import PAGE_SIZE
from memsteward.console.core.names import Names
from memsteward.web.filters import SelectionForm
from memsteward.web.forms import options
from memsteward.web.paging import page_of
from workflows.dashboard.insights import summary
from workflows.dashboard.insights.figures import (
    DEFAULT_DAYS,
    FIGURES,
    Figure,
    Item,
    Selection,
    access_figure,
)
from workflows.dashboard.insights.sources import EMPTY, MEMORIES, Refused, Took
from workflows.evidence import searches

_MOST_BARS = 92
_COLUMNS = [
    "recalls",
    "empty_recalls",
    "unhelpful_answers",
    "memories",
    "never_used",
    "stale",
    "corrected",
    "forgotten",
    "refusals",
]


@dataclass(frozen=True)
class Share:
    label: StrOrPromise
    count: int
    percent: float
    url: str


class Links:
    """Leads from a figure to its list, with the filters that are set."""

    def __init__(self, request: StaffRequest) -> None:
        self._query = {name: value for name in SelectionForm.base_fields if (value := request.GET.get(name))}

    def to(self, name: str, **narrower: Any) -> str:
        return reverse("console:insight", args=[name], query=self._query | narrower)


@staff_page(Permission.AUDIT_READ)
def insights(request: StaffRequest) -> HttpResponse:
    form, selection = _selection(request)
    context: dict[str, Any] = {"form": form, "listing": {"is_filtered": bool(request.GET)}}
    if selection is None:
        return render(request, "console/dashboard/insights.html", context, status=400)
    found, links = summary.measure(request.actor, selection), Links(request)
    totals = found.totals
    context |= {
        "insights": found,
        "totals": {name: totals[name] for name in FIGURES},
        "links": {name: links.to(name) for name in FIGURES},
        "stale_days": STALE_AFTER.days,
        "recalls": _chart(found, links, "recalls", {"found": "good", "empty_recalls": "warn"}),
        "ratings": _chart(
            found, links, "unhelpful_answers", {"helpful_answers": "good", "unhelpful_answers": "bad"}
        ),
        "mended": _chart(found, links, "", {"corrected": "good", "forgotten": "warn", "undone": "plain"}),
        "stock": _shares(totals, links, "memories", ["used", "never_used", "stale"]),
        "refusals": sorted(
            (
                each
                for each in _shares(totals, links, "refusals", [f"refused_{why}" for why in Refused])
                if each.count
            ),
            key=lambda each: -each.count,
        ),
        "reviews": _shares(totals, links, "reviews", [f"reviewed_{each}" for each in Took]),
        "parts": [
            (_("Agent"), _table(links, "agent", found.by_agent, {each.id: each for each in all_agents()})),
            (_("Purpose"), _table(links, "purpose", found.by_purpose, all_purposes())),
            (_("Team"), _table(links, "team", found.by_team, {each.id: each for each in all_teams()})),
        ],
    }
    return render(request, "console/dashboard/insights.html", context)


@staff_page(Permission.AUDIT_READ)
def behind(request: StaffRequest, name: str) -> HttpResponse:
    figure, (form, selection) = access_figure(request.actor, name), _selection(request)
    context: dict[str, Any] = {
        "form": form,
        "listing": {"is_filtered": bool(request.GET)},
        "figure": figure,
        "is_stock": figure.source == MEMORIES,
    }
    if selection is None:
        return render(request, "console/dashboard/insight.html", context, status=400)
    searches.note_search(request.actor, {"figure": name})  # the list names people
    page = page_of(figure.rows(selection), request.GET.get("cursor"), PAGE_SIZE, figure.order)
    items = [figure.item(each) for each in page.rows]
    names = Names(request.actor, [each.subject_id for each in items])
    texts = shared_texts(request.actor, [each.id for each in items if each.id and each.type == "memory"])
    traces = traces_by_id(request.actor, [each.id for each in items if each.type == "trace"])
    context["page"] = page
    context["rows"] = [
        {
            "item": each,
            "words": (each.id and texts.get(each.id)) or _words(figure, each),
            "url": _page_of(request, each, texts, traces),
            "agent": each.agent_id and names.agent(each.agent_id),
            "purpose": each.purpose and names.purpose(each.purpose),
            "person": each.subject_id and names.person(each.subject_id),
        }
        for each in items
    ]
    return render(request, "console/dashboard/insight.html", context)


def _selection(request: StaffRequest) -> tuple[SelectionForm, Selection | None]:
    form = SelectionForm({"days": DEFAULT_DAYS} | request.GET.dict(), label_suffix="")
    periods = [(days, _("%d days") % days) for days in (7, 30, 90, 365)]
    named = {"agent": all_agents(), "purpose": all_purposes().values(), "team": all_teams()}
    form.fields["days"].widget = forms.Select(choices=periods)
    for name, rows in named.items():
        form.fields[name].widget = forms.Select(choices=[("", _("Any")), *options(rows)])
    for field in form.fields.values():
        field.help_text = ""  # written for the API's schema
    try:
        return form, Selection.of(**form.cleaned_data) if form.is_valid() else None
    except Invalid as fault:
        form.add_error(fault.field, fault.message)
        return form, None


def _chart(found: summary.Insights, links: Links, leads_to: str, tones: Mapping[str, str]) -> Chart:
    labels = {"found": _("Found something"), "empty_recalls": _("Empty")}
    days, columns = found.selection.days, []
    size = 1 if len(days) <= _MOST_BARS else 7
    for some in (days[start : start + size] for start in range(0, len(days), size)):
        counts = sum((found.by_day[day] for day in some), summary.Figures())
        counts["found"] = counts["recalls"] - counts["empty_recalls"]
        url = links.to(leads_to or max(tones, key=counts.__getitem__), since=some[0], until=some[-1])
        columns.append(Column(date_format(some[0], _("j M")), [counts[name] for name in tones], url))
    return Chart(
        [Series(labels.get(name) or FIGURES[name].label, tone) for name, tone in tones.items()], columns
    )


def _shares(totals: summary.Figures, links: Links, whole: str, names: Sequence[str]) -> list[Share]:
    return [
        Share(FIGURES[name].label, totals[name], 100 * totals[name] / (totals[whole] or 1), links.to(name))
        for name in names
    ]


def _table(
    links: Links, by: str, parts: Mapping[Any, summary.Figures], named: Mapping[Any, Any]
) -> list[tuple[str, list[tuple[int, str]]]]:
    busiest = sorted(
        filter(named.__contains__, parts), key=lambda each: (-parts[each]["recalls"], str(named[each]))
    )
    return [
        (
            str(named[each]),
            [(parts[each][name], links.to(name, **{by: named[each].slug})) for name in _COLUMNS],
        )
        for each in busiest
    ]


def _words(figure: Figure, item: Item) -> StrOrPromise:
    if figure.source == "refusals":
        return Refused(item.detail).label
    if item.detail == EMPTY:
        return _("A recall that found nothing")
    return {"trace": _("A recall"), "review": _("A proposal")}.get(item.type, _("A memory"))


def _page_of(
    request: StaffRequest, item: Item, shared: Container[UUID], traces: Container[UUID | None]
) -> str:
    if item.id is None or (item.type == "review" and not request.actor.can(Permission.REVIEWS_DECIDE)):
        return ""
    if item.type == "memory" and item.id not in shared:
        return reverse("console:events", query={"memory_id": item.id})
    if item.type == "trace" and item.id not in traces:  # a trace ends long before its event
        return reverse("console:events", query={"resource_id": item.id})
    return reverse(f"console:{item.type}", args=[item.id])
