"""The counts that have to pass over all of a tenant's memories, or a month of its events.

A small tenant is counted when someone asks. A large one is counted by a job, and readers are told when.
"""

from collections import Counter
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta

from django.db.models import Count, F, Q, QuerySet
from django.db.models.functions import TruncHour
from django.db.models.lookups import GreaterThan
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.models import Event
from audit.vocabulary import Action
from governance import jobs
from governance.actors import SystemActor
from governance.models import Job, Subject
from governance.people.subjects import leaving_ids
from governance.tenancy import current_tenant_id
from governance.vocabulary import Scope
from memories.access.loaders import live, with_status
from memories.vocabulary import Status
from workflows.models.census import Census

LARGE = 20_000  # events
DAYS = 30
DAYS_TO_COMPARE = 14
REFUSALS = [Action.MEMORY_REJECTED_POLICY, Action.MEMORY_REJECTED_SENSITIVE]
_WRITES = [Action.MEMORY_CREATED, Action.MEMORY_UPDATED, *REFUSALS]
_SECRETS = Q(action__in=REFUSALS, details__reasons__contains="secret")


@dataclass(frozen=True)
class Counts:
    totals: dict[str, int]
    subjects: int
    by_purpose: dict[str, int]
    expiring_by_purpose: dict[str, int]
    by_label: dict[str, int]
    writes_by_hour: list[tuple[str, str, int]]  # the hour, the decision
    writes_by_agent: list[tuple[str, str, bool, int]]  # the agent, the action, whether in the last day
    secrets_by_actor: dict[str, int] = field(default_factory=dict)  # this week's, by the type of actor
    counted_at: datetime | None = None  # None when it is this instant's


def current() -> Counts:
    kept = Census.objects.first()
    return Counts(**kept.figures | {"counted_at": kept.created_at}) if kept else _count()


def is_due(every: timedelta) -> bool:
    if counted_at := Census.objects.values_list("created_at", flat=True).first():
        return counted_at < timezone.now() - every
    return Event.objects.filter(tenant_id=current_tenant_id())[LARGE:].exists()


@jobs.job_kind("census.take", _("Count memories and events"))
def take(actor: SystemActor, job: Job) -> jobs.Progress:
    Census.objects.update_or_create(defaults={"figures": asdict(_count()), "created_at": timezone.now()})
    return jobs.Progress("counting")


def _count() -> Counts:
    now = timezone.now()
    events, soon = Event.objects.filter(tenant_id=current_tenant_id()), now + timedelta(days=30)
    writes = events.filter(action__in=_WRITES, timestamp__gt=now - timedelta(days=DAYS + 1))
    hours = writes.values_list(TruncHour("timestamp", tzinfo=UTC), "policy_decision").annotate(Count("id"))
    yesterday = now - timedelta(days=1)
    agents = (
        writes.filter(agent_id__isnull=False, timestamp__gt=yesterday - timedelta(days=DAYS_TO_COMPARE))
        .values_list("agent_id", "action", GreaterThan(F("timestamp"), yesterday))
        .annotate(Count("id"))
    )
    labels = Counter[str]()
    for names, count in live().exclude(head__labels=[]).values_list("head__labels").annotate(Count("id")):
        labels.update(dict.fromkeys(names, count))
    purposes, week = live().values_list("purpose"), events.filter(timestamp__gt=now - timedelta(days=7))
    return Counts(
        totals=_holdings(soon) | _activity(week),
        subjects=Subject.objects.filter(erased_at=None).count(),
        by_purpose=dict(purposes.annotate(Count("id"))),
        expiring_by_purpose=dict(purposes.filter(expires_at__range=(now, soon)).annotate(Count("id"))),
        by_label=dict(labels),
        writes_by_hour=[(hour.isoformat(), decision, count) for hour, decision, count in hours],
        writes_by_agent=[
            (str(agent_id), action, recent, count) for agent_id, action, recent, count in agents
        ],
        secrets_by_actor=dict(week.filter(_SECRETS).values_list("actor_type").annotate(Count("id"))),
    )


def _holdings(soon: datetime) -> dict[str, int]:
    # What a hold keeps of someone who is being erased is for no agent.
    return with_status(live().exclude(owner_id__in=leaving_ids()), Status.ACTIVE).aggregate(
        active_memories=Count("id", filter=Q(restrictions=[])),
        people=Count("owner", filter=Q(scope=Scope.USER, restrictions=[]), distinct=True),
        teams=Count("owner", filter=Q(scope=Scope.TEAM, restrictions=[]), distinct=True),
        expiring_in_30_days=Count("id", filter=Q(expires_at__lte=soon)),
    )


def _activity(week: QuerySet[Event]) -> dict[str, int]:
    recalls, refusals = Q(action=Action.MEMORY_USED, agent_id__isnull=False), Q(action__in=REFUSALS)
    return week.filter(recalls | refusals).aggregate(
        recalls_this_week=Count("id", filter=recalls),
        agents_this_week=Count("agent_id", filter=recalls, distinct=True),
        refused_this_week=Count("id", filter=refusals),
        secrets_this_week=Count("id", filter=_SECRETS),
    )
