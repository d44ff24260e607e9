import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
REGISTERS = re.compile(
    r"^@(jobs\.job_kind|journal\.replays|cases\.finds_cases|[\w.]*register$)", re.MULTILINE
)


def test_a_process_that_serves_no_page_still_knows_every_job_and_replay():
    registering = {
        ".".join(file.relative_to(ROOT).with_suffix("").parts)
        for app in ("governance", "memories", "workflows")
        for file in (ROOT / app).rglob("*.py")
        if REGISTERS.search(file.read_text())
    }
    code = "import sys, django; django.setup(); print(*sys.modules)"
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "memsteward.settings"}
    loaded = subprocess.check_output([sys.executable, "-c", code], env=env, text=True).split()
    assert "workflows.dashboard.notices" in registering
    assert registering - set(loaded) == set()
