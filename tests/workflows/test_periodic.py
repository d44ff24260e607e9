import subprocess

import pytest

from memsteward.celery import app
from memsteward.operations.local.services import CELERY
from tests.memsteward.operations.local.running import eventually
from tests.workflows.evidence.scenes import checkpoint_of, happen
from workflows import tasks


@pytest.mark.slow
def test_the_scheduler_seals_with_no_worker_running(acme, tmp_path):
    with subprocess.Popen([*CELERY, "beat", f"--schedule={tmp_path / 'schedule'}"]) as beat:
        try:
            eventually(lambda: acme.auditor.get("/audit/checkpoint").status_code == 200)
            size = checkpoint_of(acme).size
            happen(acme, 3)
            eventually(lambda: checkpoint_of(acme).size == size + 3)
        finally:
            beat.kill()


def test_the_scheduler_sends_both_tasks_at_every_sweep(settings):
    planned = {
        name: (entry["task"], entry["schedule"], entry["options"])
        for name, entry in app.conf.beat_schedule.items()
    }
    assert planned == {
        "sweep": (tasks.sweep.name, settings.SWEEP_SECONDS, {"expires": 60}),
        "tidy": (tasks.tidy.name, settings.SWEEP_SECONDS, {"expires": 60}),
    }
