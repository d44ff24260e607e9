"""Real Celery workers, on each broker, killed in the middle of a job."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import timedelta

import pytest
import redis
import time_machine
from django.db import connections, transaction
from django.utils import timezone

from governance.models import Job
from memories.lifecycle.purging import BATCH
from memories.models import Version
from memsteward.operations.local import conda_forge
from tests.memsteward.operations.local.running import eventually, free_port, is_listening
from tests.world import ok


@pytest.fixture(params=["postgres", "redis"])
def broker(request, tmp_path):
    if request.param == "postgres":
        yield {}
        return
    port = free_port()
    command = [conda_forge.find("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: is_listening(port))
            yield {"REDIS_URL": f"redis://127.0.0.1:{port}/0"}
            assert "cmdstat_lpush" in redis.Redis("127.0.0.1", port).info("commandstats")
        finally:
            server.kill()


@contextmanager
def worker(broker, folder):
    """Run a worker with its beat, and end them with kill -9."""
    quick = {"MEMSTEWARD_SWEEP_SECONDS": "1", "MEMSTEWARD_JOB_CLAIM_SECONDS": "1"}
    options = [
        "--beat",
        f"--schedule={folder / str(free_port())}",
        "--concurrency=2",
        "--without-mingle",
        "--without-gossip",
    ]
    command = [sys.executable, "-m", "celery", "--app=memsteward.celery:app", "--quiet", "worker", *options]
    with subprocess.Popen(command, env=os.environ | quick | broker, process_group=0) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def add_versions(world, memory_id, count):
    with world.entered():
        first = Version.objects.get(memory_id=memory_id)
        columns = {
            field.attname: getattr(first, field.attname)
            for field in Version._meta.fields
            if field.name != "id"
        }
        Version.objects.bulk_create(
            Version(**columns | {"number": 2 + n, "state": "replaced"}) for n in range(count)
        )


def versions(world, memory_id):
    with world.entered():
        return Version.objects.filter(memory_id=memory_id).count()


def statuses(world):
    """Of each kind's first job. A sweep that overlaps its end can add a second, with nothing left to do."""
    with world.entered():
        jobs = Job.objects.filter(kind__in=["memories.purge_deleted", "memories.expire"]).order_by(
            "-created_at"
        )
        return {job.kind: (job.status, job.retries) for job in jobs}


@pytest.mark.slow
def test_deletion_and_expiry_resume_after_the_worker_is_killed(acme, globex, broker, tmp_path):
    deleted, kept = acme.share("Staging is rebuilt on Sundays"), acme.agent.remember("Likes trains")
    with time_machine.travel(timezone.now() - timedelta(days=181)):
        expired = globex.share("Staging is rebuilt on Mondays")
    add_versions(acme, deleted, BATCH + 10)
    add_versions(globex, expired, BATCH + 10)
    ok(acme.agent.delete(f"/memories/{deleted}"))

    # Only a job's last batch blanks the digests of reviews, so this lock stops both jobs part of the way.
    with transaction.atomic("owner"), connections["owner"].cursor() as cursor:
        cursor.execute("SELECT 1 FROM governance_review FOR UPDATE")
        with worker(broker, tmp_path):
            eventually(lambda: versions(acme, deleted) == versions(globex, expired) == 11)
    assert [status for world in (acme, globex) for status, _ in statuses(world).values()] == ["running"] * 2

    with worker(broker, tmp_path):
        eventually(
            lambda: all(
                status == "completed" for world in (acme, globex) for status, _ in statuses(world).values()
            )
        )

    assert (versions(acme, deleted), versions(globex, expired), versions(acme, kept)) == (0, 0, 1)
    assert statuses(acme)["memories.purge_deleted"][1] >= 1
    assert statuses(globex)["memories.expire"][1] >= 1
    assert [len(world.events(action="memory.purged")) for world in (acme, globex)] == [1, 1]
