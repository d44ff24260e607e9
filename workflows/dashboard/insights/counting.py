"""Counts the sources by day, agent, purpose and team. Days are those of UTC.

A small tenant is counted when someone asks. For a large one, a job keeps the counts in `Tally`.
"""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Count, OuterRef, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.models import Event
from governance import jobs
from governance.actors import SystemActor
from governance.models import Job, Team, TeamMember
from governance.tenancy import current_tenant_id
from workflows.dashboard.insights.sources import MEMORIES, SOURCES, Rows
from workflows.models.census import Census, Tally

KEPT_DAYS = 366
FLOWS = [name for name in SOURCES if name != MEMORIES]
_FLOWS_EVERY, _STOCK_EVERY = timedelta(minutes=10), timedelta(hours=1)
_SETTLED_AFTER = timedelta(days=2)  # from a day's start; until then a rating may still be changed
_DONE = "done"  # in place of a source: this day, or with none the stock, was counted at `created_at`


def today() -> date:
    return timezone.now().astimezone(UTC).date()


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def within(rows: Rows, since: date, until: date) -> Rows:
    return rows.filter(at__gte=start_of(since), at__lt=start_of(until + timedelta(days=1)))


def is_large() -> bool:
    return Census.objects.exists()


def count_flows(since: date, until: date) -> list[Tally]:
    teams = set(Team.objects.values_list("id", flat=True))
    return [each for name in FLOWS for each in _count(name, within(SOURCES[name](), since, until), teams)]


def count_stock() -> list[Tally]:
    return list(_count(MEMORIES, SOURCES[MEMORIES](), set(Team.objects.values_list("id", flat=True))))


def _count(source: str, rows: Rows, teams: set[UUID]) -> Iterator[Tally]:
    """What is shared counts for its own team, and anything else for the teams of its person."""
    theirs = TeamMember.objects.filter(subject_id=OuterRef("person")).order_by("team_id").values("team_id")
    grouped = rows.annotate(day=TruncDate("at", tzinfo=UTC), teams=ArraySubquery(theirs)).values_list(
        "day", "by_agent", "for_purpose", "detail", "shared_with", "teams"
    )
    for day, agent_id, purpose, detail, owner_id, team_ids, count in grouped.annotate(Count("pk")):
        yield Tally(
            source=source,
            day=day,
            agent_id=agent_id,
            purpose=purpose or "",
            detail=detail,
            team_ids=list(teams & {owner_id}) if owner_id else team_ids,
            count=count,
        )


def counted_at() -> datetime | None:
    """Return when the least recent of today's counts was made."""
    return min(
        _marks().filter(Q(day=None) | Q(day=today())).values_list("created_at", flat=True), default=None
    )


def is_complete(since: date, until: date) -> bool:
    marks = set(_marks().values_list("day", flat=True))
    return None in marks and all(day in marks for day in _days() if since <= day <= until and day != today())


def is_due() -> bool:
    return is_large() and bool(_outdated())


@jobs.job_kind("insights.count", _("Count for the insights"))
def count_again(actor: SystemActor, job: Job) -> jobs.Progress:
    if not (outdated := _outdated()):
        return jobs.Progress("counting")
    day, stock = outdated[0], Q(source=MEMORIES) | Q(day=None)
    counts = count_flows(day, day) if day else count_stock()
    too_old = Q(day__lt=today() - timedelta(days=KEPT_DAYS))
    Tally.objects.filter((Q(day=day) | too_old) & ~stock if day else stock).delete()
    Tally.objects.bulk_create([*counts, Tally(source=_DONE, day=day)], batch_size=1000)
    return jobs.Progress("counting", 1, len(outdated) - 1)


def _outdated() -> list[date | None]:
    now, marks = timezone.now(), dict(_marks().values_list("day", "created_at"))

    def is_current(day: date | None) -> bool:
        if day not in marks:
            return False
        if day is None:
            return marks[day] > now - _STOCK_EVERY
        return marks[day] > min(now - _FLOWS_EVERY, start_of(day) + _SETTLED_AFTER)

    return [day for day in (None, *_days()) if not is_current(day)]


def _days() -> list[date]:
    """Newest first, back to the first event."""
    times = (
        Event.objects.filter(tenant_id=current_tenant_id())
        .order_by("timestamp")
        .values_list("timestamp", flat=True)
    )
    age = (today() - (times.first() or timezone.now()).astimezone(UTC).date()).days
    return [today() - timedelta(days=back) for back in range(min(age, KEPT_DAYS) + 1)]


def _marks() -> QuerySet[Tally]:
    return Tally.objects.filter(source=_DONE)
