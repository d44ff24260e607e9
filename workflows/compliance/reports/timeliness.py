"""Privacy requests, and whether they were answered in time."""

from collections import Counter, defaultdict
from statistics import median_high

from dateutil.relativedelta import relativedelta
from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.models.base import found
from workflows.compliance.reports.parts import Cell, Link, Mark, Period, Section, Tone, cut_short
from workflows.compliance.requests import settings
from workflows.compliance.requests.access import visible_requests
from workflows.compliance.requests.timing import Timing, timing_of
from workflows.models.privacy import DeskSettings, PrivacyRequest


def sections(actor: Actor, period: Period) -> list[Section]:
    received = visible_requests(actor).filter(received_on__range=(period.since, period.until))
    desk = settings.current()
    tallies, durations = _tally(received, desk)
    lines = [
        _line(each, desk) for each in received.order_by("-received_on", "-created_at")[: period.most_rows]
    ]
    counted = {
        "received": _("Received"),
        "in_time": _("In time"),
        "late": _("Late"),
        "open": _("Open"),
        "overdue": _("Overdue"),
        "cancelled": _("Cancelled"),
        "extended": _("Extended"),
    }
    totals: list[dict[str, Cell]] = [
        {
            "type": str(kind.label),
            **{name: tallies[kind][name] for name in counted},
            "median_days": median_high(durations[kind]) if durations[kind] else None,
        }
        for kind in PrivacyRequest.Type
    ]
    columns = {
        "request": _("Request"),
        "type": _("Type"),
        "regime": _("Law"),
        "received_on": _("Received"),
        "due_on": _("Due"),
        "status": _("Status"),
        "days": _("Days taken"),
        "timeliness": _("Timeliness"),
    }
    return [
        Section(
            "totals",
            _("By type"),
            {"type": _("Type"), **counted, "median_days": _("Median days")},
            totals,
            _removed(period),
        ),
        Section("requests", _("Each request"), columns, lines, cut_short(received.count(), period)),
    ]


def _tally(
    received: QuerySet[PrivacyRequest], desk: DeskSettings
) -> tuple[dict[str, Counter[str]], dict[str, list[int]]]:
    """Count the outcomes, and list the days taken, by type. Only open requests are loaded whole."""
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    durations: dict[str, list[int]] = defaultdict(list)
    for kind, count, extended in received.values_list("type").annotate(Count("id"), Count("extended_on")):
        tallies[kind].update(received=count, extended=extended)
    for request in received.filter(PrivacyRequest.OPEN).iterator(1000):
        tallies[request.type][_outcome(request, timing_of(request, desk))[0]] += 1
    closed, cancelled = received.exclude(PrivacyRequest.OPEN), Q(status=PrivacyRequest.Status.CANCELLED)
    for kind, count in closed.filter(cancelled).values_list("type").annotate(Count("id")):
        tallies[kind]["cancelled"] = count
    answered = closed.exclude(cancelled).values_list("type", "received_on", "due_on", "closed_at")
    for kind, received_on, due_on, closed_at in answered.iterator(5000):
        day = desk.day_of(found(closed_at))
        tallies[kind]["in_time" if day <= due_on else "late"] += 1
        durations[kind].append((day - received_on).days)
    return tallies, durations


def _removed(period: Period) -> str:
    months = settings.current().record_months
    note = _("A request’s record is removed %d months after it closes, and is then not counted here.")
    return note % months if period.since <= timezone.localdate() - relativedelta(months=months) else ""


def _outcome(request: PrivacyRequest, now: Timing) -> tuple[str, Mark]:
    if request.status == PrivacyRequest.Status.CANCELLED:
        return "cancelled", Mark(_("Cancelled"), Tone.PLAIN)
    if request.is_open:
        return (
            ("overdue", Mark(_("Overdue"), Tone.BAD))
            if now.is_overdue
            else ("open", Mark(_("Open"), Tone.PLAIN))
        )
    return ("in_time", Mark(_("In time"), Tone.GOOD)) if now.in_time else ("late", Mark(_("Late"), Tone.BAD))


def _days_taken(request: PrivacyRequest, desk: DeskSettings) -> int | None:
    if request.closed_at is None or request.status == PrivacyRequest.Status.CANCELLED:
        return None
    return (desk.day_of(request.closed_at) - request.received_on).days


def _line(request: PrivacyRequest, desk: DeskSettings) -> dict[str, Cell]:
    now = timing_of(request, desk)
    return {
        "request": Link(request.number, "request", request.id),
        "type": request.get_type_display(),
        "regime": request.get_regime_display(),
        "received_on": request.received_on,
        "due_on": now.deadline.due_on,
        "status": request.get_status_display(),
        "days": _days_taken(request, desk),
        "timeliness": _outcome(request, now)[1],
    }
