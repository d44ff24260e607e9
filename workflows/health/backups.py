"""How the backups stand, going by what the last round of them reported."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import heartbeats
from governance.heartbeats import Part
from workflows.health.findings import Check, Finding, Level, ago

_LATE_AFTER = timedelta(days=2)


@dataclass(frozen=True)
class Report:
    folder: str = ""  # none if scheduled backups are off
    count: int = 0
    taken_at: str = ""
    is_checked: bool = False
    has_vault: bool = False
    shares_disk: bool = False
    days: int | None = None
    shortest: str = ""  # the organisation whose promise sets the days
    problem: str = ""


def reported() -> Report:
    beat = heartbeats.last(Part.SCHEDULED_BACKUP)
    return Report(**beat.facts) if beat else Report()


def last_taken_at() -> datetime | None:
    scheduled, manual = reported().taken_at, heartbeats.last(Part.MANUAL_BACKUP)
    times = [scheduled and datetime.fromisoformat(scheduled), manual and manual.seen_at]
    return max((each for each in times if isinstance(each, datetime)), default=None)


def check() -> Finding:
    report = reported()
    manual = None if report.folder or report.problem else heartbeats.last(Part.MANUAL_BACKUP)
    if manual is None:
        return judge(report)
    summary = _("Made %s with memsteward backup. It was not tried out, and Memsteward will not remove it.")
    return Finding(Check.BACKUP, Level.WARNING, summary % ago(manual.seen_at), _how_to_schedule())


def judge(report: Report) -> Finding:
    found = partial(Finding, Check.BACKUP, detail=_detail(report))
    taken_at = datetime.fromisoformat(report.taken_at) if report.taken_at else None
    made = _("The newest was made %s.") % ago(taken_at) if taken_at else _("There is none.")
    if report.problem:
        fix = _("Run memsteward backup-due, which says why, and again once that is mended.")
        return found(Level.FAILING, f"{_('The last attempt failed.')} {made}", fix)
    if not report.folder:
        summary = _("Memsteward has made none. It cannot see backups that other tools make.")
        return found(Level.WARNING, summary, _how_to_schedule())
    if report.days == 0:
        fix = _("Each organisation’s days for backups, under Requests → Settings, have to be above 0.")
        return found(Level.WARNING, _("None is made, since none may be kept."), fix)
    if taken_at is None or taken_at < timezone.now() - _LATE_AFTER:
        return found(Level.FAILING, f"{_('Backups are overdue.')} {made}", _how_to_schedule())
    return _judge_fresh(report, made)


def _judge_fresh(report: Report, made: str) -> Finding:
    said, fixes = [made], []
    if report.is_checked:
        said.append(_("Its rows loaded in a trial, and the master key opens it."))
    else:
        said.append(_("It could not be tried out."))
        fixes.append(_("Give the database room for a second copy of itself, and for temporary tables."))
    if report.shares_disk:
        said.append(_("It lies on the same disk as the data, and would be lost with it."))
        fixes.append(_("Set MEMSTEWARD_BACKUP_DIR to a folder on another disk."))
    if not report.has_vault:
        said.append(_("The vault is not copied with it, and needs a backup of its own."))
    level = Level.WARNING if fixes else Level.OK
    return Finding(Check.BACKUP, level, " ".join(said), " ".join(fixes), _detail(report))


def _detail(report: Report) -> str:
    parts = [report.problem]
    if report.folder:
        parts.append(_("Backups in %(folder)s: %(count)d.") % vars(report))
    if report.folder and report.days is not None:
        parts.append(_("Days for which each is kept: %(days)d, as %(shortest)s tells people.") % vars(report))
    return " ".join(filter(None, parts))


def _how_to_schedule() -> str:
    return _("Keep memsteward up running, or in production run memsteward backup-due every hour.")
