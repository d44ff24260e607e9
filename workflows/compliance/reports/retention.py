"""How long each store keeps things, and what should have gone by now."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from governance import policy
from governance.actors import Actor
from governance.people import holds
from governance.policy.purposes import all_purposes
from memories.lifecycle import purging, retention
from workflows.compliance.privacy import upkeep
from workflows.compliance.reports.parts import Cell, Link, Mark, Period, Section, Tone, as_of, days
from workflows.compliance.requests import settings
from workflows.dashboard import census
from workflows.evidence import retention as log_retention
from workflows.state.runs import retention as runs
from workflows.state.sessions import retention as sessions
from workflows.state.threads import removal as threads

Rows = QuerySet[Any]


@dataclass(frozen=True)
class Store:
    name: str
    label: str
    limit: str
    # These are functions because a query takes time to build, and most callers want few of them.
    past: Callable[[], Sequence[Rows]]  # what is past its time
    removable: Callable[[], Sequence[Rows]]  # the part of that which no hold or restriction keeps

    @property
    def overdue(self) -> int:
        return sum(rows.count() for rows in self.removable())


def stores() -> list[Store]:
    rules = policy.active().rules
    longest = max((each.retention_days for each in all_purposes().values()), default=0)
    idle = ngettext("%d hour after its last use", "%d hours after its last use", rules.session_hours)
    return [
        Store(
            "memories",
            _("Memories"),
            _("By purpose, at most %s") % days(longest),
            lambda: [retention.due_memories(), purging.ended_with_text()],
            retention.overdue_memories,
        ),
        Store(
            "versions",
            _("Earlier versions"),
            _("As long as their memory would have been"),
            lambda: [retention.expired_versions()],
            lambda: [retention.due_versions()],
        ),
        Store(
            "traces",
            _("Traces"),
            days(rules.trace_days),
            lambda: [retention.expired_traces()],
            lambda: [retention.due_traces()],
        ),
        Store(
            "sessions",
            _("Sessions"),
            idle % rules.session_hours,
            lambda: [sessions.expired()],
            lambda: [sessions.due()],
        ),
        Store("runs", _("Runs"), days(rules.run_days), lambda: [runs.expired()], lambda: [runs.due()]),
        Store(
            "threads",
            _("Graph checkpoints"),
            days(rules.run_days),
            lambda: [threads.expired()],
            lambda: [threads.due()],
        ),
        Store(
            "requests",
            _("Privacy requests"),
            _("%d months after closing") % settings.current().record_months,
            lambda: [upkeep.expired_records()],
            lambda: [upkeep.old_records()],
        ),
        Store(
            "events",
            _("Audit events"),
            days(rules.audit_days),
            lambda: [log_retention.past_retention()],
            lambda: [log_retention.overdue()],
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
    ) % days(settings.backup_days())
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
        "held": max(sum(rows.count() for rows in store.past()) - overdue, 0),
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
