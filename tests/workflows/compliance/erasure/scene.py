"""What the tests of holds and erasure share."""

from governance.models import Subject
from governance.people.subjects import lookup_of
from memories.models import Version
from tests.world import ok, work
from workflows import inventory


def id_of(world, subject="alice"):
    with world.entered():
        return Subject.objects.filter(lookup=lookup_of(world.system, subject)).latest("created_at").id


def ask(world, subject="alice", **fields):
    filed = ok(world.compliance.post("/privacy-requests", {"subject": subject, "type": "erasure", **fields}))
    return f"/privacy-requests/{filed['id']}"


def approve(world, subject="alice"):
    request = ask(world, subject)
    ok(world.compliance.get(f"{request}/preview"))
    ok(world.compliance.post(f"{request}/approve"))
    return request


def approve_unseen(world, subject="alice", **fields):
    request = ask(world, subject, **fields)
    ok(world.compliance.post(f"{request}/approve"))
    return request


def erase(world, subject="alice"):
    request = approve(world, subject)
    work()
    return request


def state(world, request):
    return ok(world.compliance.get(request))


def hold(world, subject="alice", **fields):
    named = {"subject": subject} if subject else {}
    return ok(world.compliance.post("/holds", {**named, "reason": "A dispute", **fields}))["id"]


def release(world, hold_id):
    ok(world.compliance.post(f"/holds/{hold_id}/release", {"reason": "Settled"}))


def texts(world):
    """Every wording that the database still has."""
    with world.entered():
        return sorted(version.content.text for version in Version.objects.all())


def tables_with(world, subject_id):
    with world.entered():
        return {
            table.label
            for table in inventory.tables()
            if table.person and table.model._base_manager.filter(**{table.person: subject_id}).exists()
        }
