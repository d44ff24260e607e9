"""The dispatcher, on real threads, with batches that hang until they are let go."""

import threading
from collections import Counter
from uuid import uuid4

import pytest
from django.db import connections

from governance import jobs, workers
from governance.models import Job
from tests.memsteward.operations.local.running import eventually
from tests.model_server import model  # noqa: F401
from tests.workflows.compliance.privacy.desk import Desk
from tests.world import at_once, ok


@pytest.fixture
def hanging():
    let_go = threading.Event()
    yield let_go
    let_go.set()


@pytest.fixture
def dispatcher(settings, monkeypatch, hanging):
    settings.SWEEP_SECONDS = 0.2
    take_turn = workers._take_turn

    def and_disconnect(*arguments):
        take_turn(*arguments)
        connections.close_all()

    monkeypatch.setattr(workers, "_take_turn", and_disconnect)
    yield (made := workers.Dispatcher())
    hanging.set()
    made.stop()


@pytest.fixture
def add(monkeypatch):
    def add(world, name, batch, times=1):
        monkeypatch.setitem(jobs.KINDS, name, jobs.JobKind(name, name, batch))
        with world.entered():
            for _ in range(times):
                jobs.enqueue(world.system, jobs.KINDS[name], uuid4())

    return add


def erase(world):
    world.agent.remember("Likes tea")
    desk = Desk(world)
    request = desk.file("erasure")
    desk.do(request, "approve")
    return lambda: desk.read(request)["status"] == "completed"


def test_a_tenant_whose_jobs_all_hang_leaves_threads_for_another(acme, globex, add, hanging, dispatcher):
    begun, done = [], []

    def hang(actor, job):
        begun.append(job.kind)
        hanging.wait(120)
        return jobs.Progress("done")

    for kind in range(workers.THREADS):
        add(acme, f"hangs {kind}", hang, times=3)
    dispatcher.wake()
    eventually(lambda: len(begun) == workers.PER_TENANT)
    add(globex, "quick", lambda actor, job: done.append(job) or jobs.Progress("done"), times=5)
    eventually(lambda: len(done) == 5)
    assert list(Counter(begun).values()) == [1] * workers.PER_TENANT


def test_an_erasure_runs_while_every_other_thread_hangs(acme, globex, add, hanging, dispatcher):
    begun = []

    def hang(actor, job):
        begun.append(job)
        hanging.wait(120)
        return jobs.Progress("done")

    for kind in range(workers.THREADS):
        for world in (acme, globex):
            add(world, f"hangs {kind}", hang)
    dispatcher.wake()
    eventually(lambda: len(begun) == workers.THREADS - workers.KEPT_FOR_URGENT)
    eventually(erase(globex))
    assert len(begun) == workers.THREADS - workers.KEPT_FOR_URGENT


def test_ten_extractions_at_a_hanging_model_hold_up_no_erasure(acme, globex, model, settings, dispatcher):  # noqa: F811
    settings.MODEL_TIMEOUT, model.script = 120, [None] * 10
    for number in range(10):
        turns = [{"role": "user", "content": f"I live in Lisbon, at number {number}."}]
        ok(acme.agent.post("/extractions", {"subject": "alice", "turns": turns}))
    dispatcher.wake()
    eventually(lambda: model.requests)
    eventually(erase(globex))
    assert len(model.requests) == 1


def test_tenants_take_turns_whatever_each_has_queued():
    busy, quiet = uuid4(), uuid4()
    old, new = jobs.Due(uuid4(), busy, "a", 1), jobs.Due(uuid4(), quiet, "a", 2)
    urgent = jobs.Due(uuid4(), busy, "erasure.erase", 3)
    assert workers.in_order([new, old], [], {}) == [old, new]
    assert workers.in_order([old, new, urgent], [], {busy: 5.0}) == [urgent, new, old]


def test_a_batch_that_outlasts_its_claim_is_not_taken_by_another_worker(acme, add, clock):
    second_claims = []

    def slow(actor, job):
        clock.shift(3600)
        second_claims.extend(at_once(lambda: jobs.claim(job.id)))
        return jobs.Progress("done")

    add(acme, "slow", slow)
    jobs.run(Job.before_entry.get(kind="slow").id)
    assert (second_claims, Job.before_entry.get(kind="slow").retries) == ([None], 0)


def test_a_turn_ends_between_batches_and_counts_as_no_failure(acme, add):
    add(acme, "long", lambda actor, job: jobs.Progress("counting", 1, 2 - job.done))
    job = Job.before_entry.get(kind="long")
    for done, status in ((1, "running"), (2, "running"), (3, "completed")):
        jobs.work_on(job.id, jobs.claim(job.id), seconds=0)
        job = Job.before_entry.get(kind="long")
        assert (job.done, job.status, job.retries) == (done, status, 0)
