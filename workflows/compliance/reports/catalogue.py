from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor
from governance.errors import Invalid
from governance.events import record
from governance.models.base import found
from governance.permissions import Permission
from workflows.compliance.reports import lookups, processing, readiness, retention, timeliness
from workflows.compliance.reports.parts import MAX_ROWS, Period, Section

USUAL_PERIOD = timedelta(days=365)


@dataclass(frozen=True)
class Kind:
    title: StrOrPromise
    lead: StrOrPromise
    sections: Callable[[Actor, Period], list[Section]]
    covers_a_period: bool = False


KINDS = {
    "readiness": Kind(
        _("Readiness"),
        _("What is in order and what is not. It is a working aid, and no certification or legal advice."),
        readiness.sections,
    ),
    "processing": Kind(
        _("Record of processing"),
        _("Purposes, data, recipients and safeguards, as GDPR Article 30 lists them."),
        processing.sections,
    ),
    "retention": Kind(
        _("Retention"), _("How long each store keeps things, and what is overdue."), retention.sections
    ),
    "requests": Kind(
        _("Privacy requests"),
        _("What people asked for, and whether it was answered in time."),
        timeliness.sections,
        True,
    ),
    "lookups": Kind(
        _("Staff look-ups"), _("Who saw whose private content, and why."), lookups.sections, True
    ),
}


@dataclass(frozen=True)
class Report:
    name: str
    kind: Kind
    made_at: datetime
    period: Period | None
    sections: list[Section]


@action(Permission.REPORTS_READ)
def make(
    actor: Actor, name: str, since: date | None = None, until: date | None = None, most_rows: int = MAX_ROWS
) -> Report:
    kind = found(KINDS.get(name))
    if (since or until) and not kind.covers_a_period:
        raise Invalid("since" if since else "until", gettext("This report is always about the present."))
    until = until or timezone.localdate()
    period = Period(since or max(until, date.min + USUAL_PERIOD) - USUAL_PERIOD, until, most_rows)
    if period.since > period.until:
        raise Invalid("since", gettext("The period ends before it begins."))
    record(actor, Action.REPORT_READ, report=name)
    return Report(
        name, kind, timezone.now(), period if kind.covers_a_period else None, kind.sections(actor, period)
    )
