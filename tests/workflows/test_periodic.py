import subprocess

import pytest

from memsteward.operations.local.services import CELERY
from tests.memsteward.operations.local.running import eventually
from tests.workflows.evidence.scenes import checkpoint_of, happen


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
