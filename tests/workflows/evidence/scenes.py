"""Shorthand for tests of the sealed log."""

from django.db import connections

from audit.checkpoints import Checkpoint
from audit.notes import Unverified, Verifier
from audit.verifier import exports, files
from audit.verifier.faults import Broken
from audit.vocabulary import Action
from governance import jobs
from governance.events import NewEvent, record_all
from tests.world import ok
from workflows.evidence import sealing


def happen(world, count, subject_id=None):
    with world.entered():
        record_all(
            world.system,
            [NewEvent(Action.JOB_RETRIED, None, subject_id, details={"n": n}) for n in range(count)],
        )


def grow(world, *counts):
    """Add events, with a checkpoint after each count."""
    for count in counts:
        happen(world, count)
        sealing.seal(world.id)


def key_of(world):
    return Verifier.parse(world.auditor.get("/audit/key").text)


def checkpoint_of(world):
    return Checkpoint.open(world.auditor.get("/audit/checkpoint").text, key_of(world))


def as_owner(statement, *values):
    with connections["owner"].cursor() as cursor:
        cursor.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else None


def download(response):
    assert response.status_code == 200, response.content
    return response.getvalue()


def run_jobs():
    for job_id in jobs.due_job_ids():
        jobs.run(job_id)


def verified_online(world):
    asked = ok(world.auditor.post("/audit/verifications"))
    run_jobs()
    return ok(world.auditor.get(f"/audit/verifications/{asked['id']}"))


def verified_offline(world, data, *older):
    """Return the export's summary, or what is wrong with it."""
    try:
        return exports.check(files.export_lines(data.decode().splitlines()), key_of(world), older)
    except (Broken, Unverified) as error:
        return error


def exported(world, **filters):
    return download(world.auditor.get("/audit/export", **filters))
