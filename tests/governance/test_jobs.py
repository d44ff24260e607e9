import pytest

from governance import jobs
from governance.models import Job, Team
from tests.world import at_once, ok, refusal, work


@pytest.fixture
def start(acme, monkeypatch):
    def start(batch):
        kind = jobs.JobKind("test", "Test", batch)
        monkeypatch.setitem(jobs.KINDS, kind.name, kind)
        with acme.entered():
            jobs.enqueue(acme.system, kind)
            return Job.objects.get().id

    return start


def test_only_one_of_several_workers_does_a_job(acme, start):
    batches = []

    def batch(actor, job):
        batches.append(job.done)
        return jobs.Progress("counting", 1, 2 - job.done)

    job_id = start(batch)
    at_once(*[lambda: jobs.run(job_id)] * 4)

    job = ok(acme.admin.get(f"/jobs/{job_id}"))
    assert (batches, job["status"], job["done"], job["total"]) == ([0, 1, 2], "completed", 3, 3)


def test_a_failing_batch_rolls_back_and_is_retried_until_it_fails_for_good(acme, start, clock):
    broken = True

    def batch(actor, job):
        Team.objects.create(slug="made-by-job")
        if broken:
            raise ValueError("Lives in Lisbon")
        return jobs.Progress("done", 1)

    job_id = start(batch)
    for _ in range(jobs.MAX_RETRIES + 1):
        assert acme.admin.results("/jobs", status="failed") == []
        work()
        clock.shift(3600)

    (job,) = acme.admin.results("/jobs", status="failed")
    assert (job["retries"], job["last_error"]) == (jobs.MAX_RETRIES, "ValueError")
    assert acme.admin.get("/teams/made-by-job").status_code == 404

    broken = False
    ok(acme.compliance.post(f"/jobs/{job_id}/retry"))
    work()
    assert ok(acme.admin.get(f"/jobs/{job_id}"))["status"] == "completed"
    assert refusal(acme.compliance.post(f"/jobs/{job_id}/retry")) == (409, "job_not_failed")


def test_a_tenant_wide_job_is_not_queued_twice(acme, start):
    def batch(actor, job):
        return jobs.Progress("done")

    assert start(batch) == start(batch)
