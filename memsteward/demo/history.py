"""Lives through the demo company's month, with the clock set back."""

from datetime import datetime, timedelta
from random import Random

import time_machine
from django.db.models import QuerySet
from django.utils import timezone

from governance import jobs, tenants
from governance.actors import SystemActor
from governance.db.locks import lock_name
from governance.models import Job, Tenant
from governance.tenancy import INSTALLATION_ID, in_tenant
from memsteward.demo import company, routine
from memsteward.demo.stage import Stage
from memsteward.demo.stories import STORIES
from memsteward.demo.stories.reviewing import long_ago
from workflows import periodic
from workflows.evidence import sealing, verification
from workflows.provisioning import provision

DAYS = 30
_FOUNDED = timedelta(days=200)


def fill() -> None:
    """Fill the company in one transaction, so that an interrupted start leaves none of it."""
    now = timezone.now()
    with in_tenant(INSTALLATION_ID):
        lock_name(b"tenants")
        if Tenant.objects.filter(is_demo=True).exists():
            return
        tenants.installation()
        with time_machine.travel(now - _FOUNDED) as clock:
            tenant = tenants.create_tenant(company.PLAN.slug, company.PLAN.name, is_demo=True)
            stage = Stage(provision(company.PLAN))
            with in_tenant(tenant.id):
                _live(SystemActor(tenant_id=tenant.id), stage, clock, now)


def _live(system: SystemActor, stage: Stage, clock: time_machine.Traveller, now: datetime) -> None:
    chance = Random(1)
    long_ago(stage)
    clock.move_to(now - timedelta(days=DAYS))
    stories = {story: next(story) for story in (tell(stage) for tell in STORIES)}
    for days_ago in reversed(range(DAYS)):
        nine = (now - timedelta(days=days_ago)).replace(hour=9, minute=0)
        morning = min(nine, now - timedelta(hours=8))
        clock.move_to(morning)
        for step in routine.day(stage, chance, weekend=morning.weekday() >= 5):
            clock.shift(timedelta(minutes=chance.randint(2, 13)))
            step()
        for story in [story for story, due in stories.items() if due == days_ago]:
            clock.shift(timedelta(minutes=chance.randint(2, 13)))
            stories[story] = next(story, -1)
        _work_overnight(system)
    _run(Job.objects.filter(kind=verification.verify.name))


def _work_overnight(system: SystemActor) -> None:
    periodic.tidy_tenant(system)
    _run(Job.objects.exclude(kind=verification.verify.name))  # every night, it would slow the first start
    sealing.seal(system.tenant_id)


def _run(chosen: QuerySet[Job]) -> None:
    for job_id in chosen.filter(Job.UNFINISHED).values_list("id", flat=True):
        jobs.run(job_id)
