"""How long each store keeps things, and what should have gone by now."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from dateutil.relativedelta import relativedelta
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from governance import policy
from governance.actors import Actor
from governance.people import holds
from governance.policy.purposes import all_purposes
from memories.lifecycle import purging, retention
from memories.models import Memory, Trace, Version
from memories.versions import held
from workflows.compliance.privacy import upkeep
from workflows.compliance.reports.parts import Cell, Link, Mark, Period, Section, Tone, as_of, days
from workflows.compliance.requests import settings
from workflows.dashboard import census
from workflows.evidence import retention as log_retention
from workflows.models.privacy import PrivacyRequest
from workflows.models.runs import Run
from workflows.models.sessions import Session
from workflows.models.threads import Thread
from workflows.state import custody
from workflows.state.runs import access as runs
from workflows.state.sessions import access as sessions
from workflows.state.threads import access as threads

Rows = QuerySet[Any]


@dataclass(frozen=True)
class Store:
    name: str
    label: str
    limit: str
    past: Sequence[Rows]  # what is past its time
    removable: Sequence[Rows]  # the part of that which no hold or restriction keeps

    @property
    def overdue(self) -> int:
        return sum(rows.count() for rows in self.removable)


def stores() -> list[Store]:
    rules, desk, now = policy.active().rules, settings.current(), timezone.now()
    longest = max((each.retention_days for each in all_purposes().values()), default=0)
    ended = Memory.objects.filter(head=None, purged_at=None)
    old_versions = Version.objects.filter(expires_at__lte=now, memory__head__isnull=False).exclude(
        memory__head=F("id")
    )
    old_traces = Trace.objects.filter(created_at__lte=now - timedelta(days=rules.trace_days))
    idle = ngettext("%d hour after its last use", "%d hours after its last use", rules.session_hours)

    free = ~held.covered() & ~Q(owner_id__in=holds.restricted_subject_ids())

    closed_by = now - relativedelta(months=desk.record_months)

    def state(name: str, label: str, limit: str, past: Rows) -> Store:
        return Store(name, label, limit, [past], [past.exclude(custody.spared())])

    return [
        Store(
            "memories",
            _("Memories"),
            _("By purpose, at most %s") % days(longest),
            [retention.due_memories(), ended],
            [
                retention.due_memories().filter(free),
                retention.unpurged(),
                purging.unpurged().exclude(deleted_at=None),
            ],
        ),
        Store(
            "versions",
            _("Earlier versions"),
            _("As long as their memory would have been"),
            [old_versions],
            [retention.due_versions()],
        ),
        Store("traces", _("Traces"), days(rules.trace_days), [old_traces], [retention.due_traces()]),
        state(
            "sessions", _("Sessions"), idle % rules.session_hours, Session.objects.filter(sessions.expired())
        ),
        state("runs", _("Runs"), days(rules.run_days), Run.objects.filter(runs.outlived())),
        state(
            "threads", _("Graph checkpoints"), days(rules.run_days), Thread.objects.filter(threads.expired())
        ),
        Store(
            "requests",
            _("Privacy requests"),
            _("%d months after closing") % desk.record_months,
            [PrivacyRequest.objects.filter(closed_at__lte=closed_by).exclude(lifted_at__gt=closed_by)],
            [upkeep.old_records()],
        ),
        Store(
            "events",
            _("Audit events"),
            days(rules.audit_days),
            [log_retention.past_retention()],
            [log_retention.overdue()],
        ),
    ]


def sections(actor: Actor, period: Period) -> list[Section]:
    columns = {
        "store": _("Store"),
        "limit": _("Kept for"),
        "held": _("Past that, and kept by a hold or a restriction"),
        "overdue": _("Overdue"),
    }
    note = _(
        "No agent reaches an overdue memory, session or run, and a running worker removes what is overdue. "
        "Backups keep what is removed, encrypted, for up to %s more."
    ) % days(settings.current().backup_days)
    return [
        Section("stores", _("Stores"), columns, [_row(each) for each in stores()], note),
        _coming(),
        _holds(),
    ]


def _row(store: Store) -> dict[str, Cell]:
    overdue = store.overdue
    return {
        "store": store.label,
        "limit": store.limit,
        "held": max(sum(rows.count() for rows in store.past) - overdue, 0),
        "overdue": Mark(str(overdue), Tone.BAD if overdue else Tone.GOOD),
    }


def _coming() -> Section:
    counts = census.current()
    columns = {
        "purpose": _("Purpose"),
        "limit": _("Kept for"),
        "expiring": _("Memories that expire in 30 days"),
    }
    rows: list[dict[str, Cell]] = [
        {
            "purpose": each.name,
            "limit": days(each.retention_days),
            "expiring": counts.expiring_by_purpose.get(slug, 0),
        }
        for slug, each in all_purposes().items()
    ]
    return Section("purposes", _("Purposes"), columns, rows, as_of(counts.counted_at))


def _holds() -> Section:
    columns = {
        "hold": _("Hold"),
        "ground": _("Ground"),
        "since": _("Placed"),
        "review_on": _("To be reviewed"),
        "state": _("Review"),
    }
    rows: list[dict[str, Cell]] = [
        {
            "hold": Link(each.number, "hold", each.id),
            "ground": each.get_ground_display(),
            "since": timezone.localdate(each.created_at),
            "review_on": each.review_on,
            "state": Mark(_("Due"), Tone.BAD) if each.is_due_for_review else Mark(_("Not due"), Tone.GOOD),
        }
        for each in holds.in_force().order_by("review_on")
    ]
    return Section("holds", _("Holds in force"), columns, rows)
