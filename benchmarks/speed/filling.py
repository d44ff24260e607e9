"""Puts a tenant and its people's memories in place before anything is timed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from unittest import mock
from uuid import UUID

from django.db import connections

from governance.actors import SystemActor
from governance.agents.registry import AgentSpec
from governance.models import Tenant
from governance.permissions import AGENT_PERMISSIONS
from governance.policy.purposes import PurposeSpec
from governance.staff.members import Duties
from governance.vocabulary import CLAIMABLE_SOURCES
from memories.language import encoder
from memories.language.classifiers import Task
from workflows.evidence import sealing
from workflows.exchange.imports.admitting import admit
from workflows.exchange.imports.files.rows import Row
from workflows.provisioning import AgentPlan, Plan, StaffPlan, provision

SLUG = "bench"
OFFICER = "officer@example.com"
_BATCH = 500

_read = encoder.read


@dataclass(frozen=True)
class Filled:
    tenant_id: UUID
    authorization: str
    officer_key: str


def fill(people: Mapping[str, Sequence[str]]) -> Filled:
    plan = Plan(
        slug=SLUG,
        purposes=[PurposeSpec(slug="personalization")],
        staff=[StaffPlan(email=OFFICER, duties=Duties(roles=["admin", "compliance"]), key=True)],
        agents=[
            AgentPlan(spec=AgentSpec(slug="agent", permissions=AGENT_PERMISSIONS, sources=CLAIMABLE_SOURCES))
        ],
    )
    keys = provision(plan)
    tenant_id = Tenant.objects.get(slug=SLUG).id
    rows = [Row(number=1, subject=person, text=text) for person, texts in people.items() for text in texts]
    with each_text_read_once():
        for start in range(0, len(rows), _BATCH):
            admit(SystemActor(tenant_id=tenant_id), rows[start : start + _BATCH])
    settle()
    return Filled(tenant_id, f"Bearer {keys['agent']}", keys[OFFICER])


def settle() -> None:
    """Leave the store as it would be a day later, with no backlog for the worker to compete over."""
    sealing.seal_all()
    with connections["owner"].cursor() as cursor:
        cursor.execute("UPDATE memories_version SET compared = true WHERE NOT compared")
        cursor.execute("VACUUM ANALYZE")


@contextmanager
def each_text_read_once() -> Iterator[None]:
    def read(texts: Sequence[str], task: Task = "screening") -> list[encoder.Reading]:
        return [_read_once(text, task) for text in texts]

    with mock.patch.object(encoder, "read", read):
        yield


@cache
def _read_once(text: str, task: Task) -> encoder.Reading:
    return _read([text], task)[0]
