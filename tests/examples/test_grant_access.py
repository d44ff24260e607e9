import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

import pytest

from tests.world import ok

EXAMPLE = Path(__file__).parents[2] / "examples" / "grant_access.py"


@pytest.mark.slow
def test_the_agent_is_killed_twice_acts_once_and_leaves_a_whole_trail(acme, site, tmp_path):
    database = tmp_path / "dashboard.sqlite3"
    rule = {"tool": "grant_access", "effect": "approval_required", "team": "support"}
    ok(acme.admin.request("PUT", "/tool-rules", rule))

    @contextmanager
    def agent():
        """A process of its own, which is killed outright if it has not ended with the block."""
        command = [sys.executable, EXAMPLE, "ticket-7", "alice", "--url", site, "--database", database]
        environment = os.environ | {"MEMSTEWARD_KEY": acme.agent.key}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process
            finally:
                process.kill()

    with agent() as waiting:
        link = waiting.stdout.readline()
    assert waiting.returncode == -signal.SIGKILL
    (review,) = acme.reviewer.results("/reviews")
    assert link == f"Waiting for approval: {site}/console/reviews/{review['id']}\n"
    assert not database.exists()
    ok(acme.reviewer.decide(review))

    # With the dashboard locked, the second process dies between using its approval and acting on it.
    with closing(sqlite3.connect(database)) as dashboard:
        dashboard.execute("BEGIN EXCLUSIVE")
        with agent() as acting:
            call_id = acting.stdout.readline().split()[-1]
        assert acting.returncode == -signal.SIGKILL
        dashboard.rollback()

        for _again in range(2):
            with agent() as finishing:
                assert finishing.communicate(timeout=60)[0].endswith("The run is completed.\n")
        ((granted_by, person, _role, until),) = dashboard.execute("SELECT * FROM grants")
    assert (granted_by, person, until) == (call_id, "alice", review["action"]["arguments"]["until"])
    assert date.fromisoformat(until).strftime("%a") == "Fri"

    trail = [
        event for event in acme.events(correlation_id="ticket-7") if not event["action"].endswith(".read")
    ]
    assert [(event["action"], event["result"], event["approval_id"] == review["id"]) for event in trail] == [
        ("run.started", "ok", False),
        ("run.moved", "running", False),
        ("run.step", "completed", False),
        ("approval.requested", "ok", True),
        ("run.moved", "waiting", False),
        ("approval.shown", "ok", True),
        ("approval.granted", "ok", True),
        ("tool.called", "ok", True),
        ("run.moved", "running", False),
        ("tool.finished", "succeeded", True),
        ("run.step", "completed", False),
        ("run.moved", "completed", False),
    ]
    assert acme.agent.results("/memories", subject="alice") == []
