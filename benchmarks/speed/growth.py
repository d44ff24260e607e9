"""The measurements of the `scale` benchmark.

A few people are real. The rest are older copies of one of them, made in the database: they have the same
sizes and index entries, and a ciphertext that no page opens.
"""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import connections, models, transaction
from django.test import Client
from django.urls import reverse

from audit.models import Appearance, Event
from benchmarks.speed import desks, filling, texts
from benchmarks.speed.site import Caller, served
from benchmarks.speed.timing import Figures, interleaved, say
from governance.actors import SystemActor
from governance.models import Job, Owner, Review, Subject, User
from governance.people.subjects import ensure_subject
from governance.tenancy import in_tenant
from memories.models import Memory, Stage, Trace, Version
from memsteward.console.core.navigation import DESTINATIONS
from workflows.compliance.reports.catalogue import KINDS
from workflows.dashboard import census
from workflows.dashboard.insights import counting
from workflows.models.census import Tally
from workflows.models.privacy import PrivacyRequest
from workflows.models.runs import Run

EACH, REAL = 100, 50
PEOPLE = {"small": 1000, "large": 10_000}
ROUNDS = 40

# Each model, with the column that names the person.
_COPIED: dict[type[models.Model], str] = {
    Owner: "id",
    Subject: "id",
    Memory: "owner_id",
    Version: "owner_id",
    Stage: "owner_id",
    Trace: "subject_id",
    Event: "subject_id",
}
_CLOSED: dict[type[models.Model], str] = {
    Review: "status <> 'open'",
    PrivacyRequest: "closed_at IS NOT NULL",
    Run: "status = 'completed'",
}
_OF_A_CLOSED_COPY = {"id": "gen_random_uuid()"} | {
    name: f"{name} - copy * interval '1 day'" for name in ("created_at", "decided_at", "closed_at")
}
_IDS = {"id", "owner_id", "subject_id", "worked_for_id", "head_id", "memory_id", "event_id", "resource_id"}


def measure() -> dict[str, Any]:
    filled = filling.fill({f"person-{number}": texts.memories(EACH, number) for number in range(REAL)})
    system = SystemActor(tenant_id=filled.tenant_id)
    with in_tenant(filled.tenant_id):
        pattern = ensure_subject(system, "person-0").id
    desks.fill(filled, [f"person-{number}" for number in range(1, REAL)])
    browser = Client()
    browser.force_login(User.objects.get(email=filling.OFFICER))
    cookie = f"{settings.SESSION_COOKIE_NAME}={browser.cookies[settings.SESSION_COOKIE_NAME].value}"

    results: dict[str, Any] = {}
    with served("--no-worker") as site:
        agent = Caller(site, Authorization=filled.authorization)
        for number in range(2 * REAL):
            agent.recall(f"person-{number % 10}", texts.question(Random(number)))
        filling.settle()
        _keep_pattern(pattern)
        have = REAL
        for name, people in PEOPLE.items():
            say(f"Growing to {people * EACH:,}")
            for start in range(have, people, 500):
                _copy(start, min(start + 500, people) - 1)
            _copy_closed(people // desks.CLOSED)
            have = people
            filling.settle()
            with in_tenant(filled.tenant_id):
                census.take.batch(system, Job())
                Tally.objects.all().delete()
                while counting.count_again.batch(system, Job()).remaining:
                    pass
            results[name] = _times(partial(Caller, site), filled.authorization, cookie, pattern)
    return results | {"bytes": _bytes_by_row()}


def _times(caller: "partial[Caller]", authorization: str, cookie: str, person: UUID) -> dict[str, Figures]:
    paths = [
        *(each.url for each in DESTINATIONS),
        *(reverse("console:report", args=[name]) for name in KINDS),
        *(
            reverse("console:insight", args=[name])
            for name in ("recalls", "empty_recalls", "used", "never_used", "stale", "corrected")
        ),
        reverse("console:person", args=[person]),
    ]
    agent, officer, visitor = caller(Authorization=authorization), caller(Cookie=cookie), caller()

    def get(who: Caller, path: str, number: int) -> None:
        who.send("GET", path)

    def recall(number: int) -> None:
        agent.recall(f"person-{number % 10}", texts.question(Random(number)))

    work: dict[str, Callable[[int], object]] = {
        "sign-in": partial(get, visitor, reverse("account_login")),
        "recall": recall,
        **{path.replace(str(person), "ID"): partial(get, officer, path) for path in paths},
    }
    interleaved(work, 10)
    return interleaved(work, ROUNDS)


def _keep_pattern(subject_id: UUID) -> None:
    with connections["owner"].cursor() as cursor:
        for model, person in _COPIED.items():
            table = model._meta.db_table
            cursor.execute(
                f"CREATE TEMP TABLE one_{table} AS SELECT * FROM {table} WHERE {person} = %s", [subject_id]
            )


def _copy(first: int, last: int) -> None:
    with transaction.atomic("owner"), connections["owner"].cursor() as cursor:
        for model in _COPIED:
            table = model._meta.db_table
            columns = [str(field.column) for field in model._meta.concrete_fields if not field.db_returning]
            names, values = ", ".join(f'"{each}"' for each in columns), ", ".join(map(_copied, columns))
            copies = f"generate_series({first}, {last}) AS copy"
            cursor.execute(f"INSERT INTO {table} ({names}) SELECT {values} FROM {copies}, one_{table}")
        cursor.execute(
            "SET CONSTRAINTS ALL IMMEDIATE; TRUNCATE audit_pendingevent"
        )  # the copies stay unsealed


def _copy_closed(times: int) -> None:
    """Bring the closed reviews, requests and runs up to so many times the real ones."""
    with transaction.atomic("owner"), connections["owner"].cursor() as cursor:
        for model, is_closed in _CLOSED.items():
            table, columns = (
                model._meta.db_table,
                [str(field.column) for field in model._meta.concrete_fields],
            )
            names = ", ".join(f'"{each}"' for each in columns)
            values = ", ".join(_OF_A_CLOSED_COPY.get(each, f'"{each}"') for each in columns)
            copies = f"generate_series((SELECT count(*) FROM {table}) / {desks.CLOSED}, {times - 1}) AS copy"
            real = f"(SELECT * FROM {table} WHERE {is_closed} ORDER BY created_at DESC LIMIT {desks.CLOSED})"
            cursor.execute(f"INSERT INTO {table} ({names}) SELECT {values} FROM {copies}, {real} AS real")


def _copied(column: str) -> str:
    if column in _IDS:
        return f"md5({column}::text || copy)::uuid"
    if column in {"created_at", "timestamp"}:
        return f"\"{column}\" - copy * interval '4 minutes'"
    return "sha256(lookup || int4send(copy))" if column == "lookup" else f'"{column}"'


def _bytes_by_row() -> dict[str, int]:
    sizes = {}
    with connections["owner"].cursor() as cursor:
        for table in [
            *(model._meta.db_table for model in _COPIED),
            Appearance._meta.db_table,
        ]:
            cursor.execute(f"SELECT pg_total_relation_size('{table}') / count(*) FROM {table}")
            sizes[table] = int(cursor.fetchone()[0])
    return sizes
