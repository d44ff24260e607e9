import sys

import pytest

from memsteward.config.environment import SetupError
from memsteward.operations.local import logs
from memsteward.operations.local.supervisor import Service, Supervisor
from tests.memsteward.operations.local.processes import is_alive
from tests.memsteward.operations.local.running import eventually


@pytest.fixture(autouse=True)
def _existing_folder(folder):
    folder.mkdir(parents=True)


def service(source):
    return Service("web", [sys.executable, "-u", "-c", source])


def test_a_child_that_keeps_dying_is_given_up_and_its_log_named():
    supervisor = Supervisor([service("raise SystemExit('no luck')")], back_off=[0, 0])
    with pytest.raises(SetupError, match=r"(?s)logs/web\.log.*no luck"), supervisor.running():
        eventually(supervisor.tend)
    assert logs.path("web").read_text().count("no luck") == 3


@pytest.mark.slow
def test_children_and_grandchildren_that_ignore_sigterm_are_ended_too():
    stubborn = """
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.fork()
os.write(1, b"%d\\n" % os.getpid())
time.sleep(600)
"""
    with Supervisor([service(stubborn)]).running():
        eventually(lambda: len(logs.path("web").read_text().split()) == 2)
    for pid in logs.path("web").read_text().split():
        assert eventually(lambda pid=pid: not is_alive(pid))


def test_an_oversized_log_keeps_its_end_and_its_writer():
    with logs.appending("web") as log:
        log.write(b"x" * 2 * logs.MAX_BYTES + b"end")
        log.flush()
        logs.trim()
        log.write(b"next")
    older = logs.path("web").with_suffix(".log.1").read_bytes()
    assert (len(older), older[-3:]) == (logs.MAX_BYTES, b"end")
    assert logs.path("web").read_bytes() == b"next"
