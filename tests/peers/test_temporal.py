import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from memsteward_client import Memsteward

from memsteward.operations.local import conda_forge
from tests.memsteward.operations.local.running import free_port
from tests.world import ok

pytestmark = pytest.mark.slow


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def until(condition, process):
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert process.poll() is None, "the process has ended"
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


@pytest.fixture
def temporal(tmp_path):
    """The address of Temporal's own development server."""
    program, port = conda_forge.bin_folder("temporalio-cli") / "temporal", free_port()

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)
    with running(*command, env={"HOME": str(tmp_path)}, stdout=subprocess.DEVNULL) as server:
        until(listening, server)
        yield f"127.0.0.1:{port}"


def test_the_snippets_workflow_waits_for_a_reviewer(acme, site, snippet, temporal, tmp_path):
    program = tmp_path / "refund.py"
    program.write_text(snippet("temporal_refund.py"))
    client, environment = (
        Memsteward(site, acme.agent.key),
        os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )

    def decided(order, verb):
        with running(
            sys.executable, program, temporal, order, env=environment, stdout=subprocess.PIPE
        ) as worker:
            (review,) = until(lambda: acme.admin.results("/reviews"), worker)
            (run,) = client.runs(external_id=order)
            assert (run.status, client.run(run.id).calls) == ("waiting", [])
            ok(acme.admin.decide(review, verb, reason="Checked the order"))
            return client.run(run.id), worker.communicate(timeout=90)[0].splitlines()

    run, printed = decided("order/42", "approve")
    (call,) = client.run(run.id).calls
    assert printed == [f"Refunding order/42, with the idempotency key {call.id}", "completed"]
    assert (call.status, call.approval_id) == ("succeeded", run.approvals[0].id)
    assert "approval.granted" in {event["action"] for event in acme.events(correlation_id=run.correlation_id)}

    run, printed = decided("order/43", "reject")
    assert (printed, client.run(run.id).calls) == (["cancelled"], [])
