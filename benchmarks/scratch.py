"""An installation that lasts as long as a benchmark."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import django
from django.core.management import call_command

from memsteward.operations.local import installation

_ELSEWHERE = (
    "DATABASE_URL",
    "MEMSTEWARD_OWNER_DATABASE_URL",
    "MEMSTEWARD_VAULT_URL",
    "MEMSTEWARD_URL",
    "REDIS_URL",
)

if TYPE_CHECKING:
    from governance.actors import AgentActor


@contextmanager
def scratch_installation(*, durable: bool = True) -> Iterator[Path]:
    """Set Django up on a new data folder. Modules with models can be imported inside."""
    with tempfile.TemporaryDirectory() as folder:
        for name in _ELSEWHERE:
            os.environ.pop(name, None)
        os.environ.update(MEMSTEWARD_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="memsteward.settings")
        os.environ["MEMSTEWARD_BACKUP_DIR"] = (
            "none"  # the day's one backup would run beside the first figures
        )
        with installation.opened(durable=durable):
            django.setup()
            call_command("migrate", verbosity=0)
            call_command("fetch_model")
            yield Path(folder)


def scratch_agent() -> "AgentActor":
    """Make an organisation with one agent, which may do anything."""
    from governance.actors import AgentActor
    from governance.agents.registry import AgentSpec
    from governance.auth.authentication import actor_for_key
    from governance.permissions import AGENT_PERMISSIONS
    from workflows.provisioning import AgentPlan, Plan, provision

    spec = AgentSpec(slug="agent", permissions=AGENT_PERMISSIONS)
    agent = actor_for_key(provision(Plan(slug="benchmark", agents=[AgentPlan(spec=spec)]))["agent"])
    assert isinstance(agent, AgentActor)
    return agent


def run_jobs() -> None:
    """Do in this process what beat and a worker would."""
    from governance import jobs
    from workflows import periodic

    periodic.tidy()
    while due := jobs.due_job_ids():
        for job_id in due:
            jobs.run(job_id)
