from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from governance import disk, heartbeats
from governance.heartbeats import Part
from governance.models import Job
from memories.language import encoder_files
from memsteward.config import environment
from memsteward.operations.doctor import examination
from tests.memsteward.operations.local.running import closed_url
from tests.world import ok, words, work
from workflows import tasks
from workflows.evidence import sealing

LONG = timedelta(minutes=3)


def run_background():
    work()
    tasks.sweep()
    sealing.seal_all()
    heartbeats.note(Part.SEALER)


def health(api):
    return {each["check"]: each for each in ok(api.get("/health"))["checks"]}


def metrics(settings):
    settings.METRICS_TOKEN = "sesame"
    lines = Client().get("/metrics", headers={"Authorization": "Bearer sesame"}).content.decode().splitlines()
    return {
        name: float(value) for name, _, value in (each.rpartition(" ") for each in lines if each[0] != "#")
    }


def report_backup(**changes):
    facts = {"folder": "/mnt/safe", "count": 3, "taken_at": timezone.now().isoformat(), "is_checked": True}
    heartbeats.report(
        Part.SCHEDULED_BACKUP, facts | {"has_vault": True, "days": 7, "shortest": "globex"} | changes
    )


def test_parts_that_never_ran_are_not_called_well(acme, settings):
    found = health(acme.admin)
    assert [found[name]["level"] for name in ("workers", "sealing", "mail", "backup")] == [
        *("failing", "failing", "warning", "warning")
    ]
    assert all(each["fix"] for each in found.values() if each["level"] != "ok")
    assert ok(acme.admin.get("/health"))["level"] == "failing"
    assert metrics(settings)["memsteward_backup_age_seconds"] == float("inf")


def test_a_worker_that_falls_silent_shows_everywhere_though_no_job_waits(acme, clock, settings):
    def signs():
        overview = words(acme.console("admin").get("/console/"))
        return (
            health(acme.admin)["workers"]["level"],
            "Workers Failing" in words(acme.console("admin").get("/console/health")),
            "Jobs are not being picked up" in overview,
            metrics(settings)['memsteward_worker_stalled{tenant="acme"}'],
        )

    run_background()
    assert signs() == ("ok", False, False, 0)
    clock.shift(LONG)
    assert signs() == ("failing", True, True, 1)
    assert metrics(settings)["memsteward_worker_silence_seconds"] >= LONG.total_seconds()
    assert health(acme.admin)["sealing"]["level"] == "failing"
    run_background()
    assert signs() == ("ok", False, False, 0)


def test_a_heartbeat_is_written_only_now_and_then(database, clock, django_assert_num_queries):
    heartbeats.note(Part.WORKER)
    with django_assert_num_queries(1):
        heartbeats.note(Part.WORKER)


def test_an_admin_sees_no_other_organisation_and_no_path(acme, globex, clock, inbox):
    operator = acme.operator
    ok(globex.agent.delete(f"/memories/{globex.agent.remember('Likes tea')}"))
    sealing.seal(acme.id)
    clock.shift(LONG)
    heartbeats.note(Part.WORKER)
    heartbeats.note(Part.SEALER)
    report_backup(problem="/mnt/safe cannot be used.")
    with acme.entered():
        Job.objects.all().delete()

    for check in ("workers", "sealing"):
        levels = [health(each)[check]["level"] for each in (acme.admin, globex.admin, operator)]
        assert levels == ["ok", "failing", "failing"]
    private = ["globex", "/mnt/safe", str(environment.data_dir()), "127.0.0.1:"]
    for seen in (operator.get("/health"), acme.console("operator").get("/console/health")):
        assert [each for each in private if each not in words(seen)] == []
    admin = acme.console("admin")
    for seen in (acme.admin.get("/health"), admin.get("/console/health"), admin.get("/console/")):
        assert "The last attempt failed." in words(seen)
        assert [each for each in private if each in words(seen)] == []


@pytest.mark.parametrize(
    ("changes", "later", "level", "said"),
    [
        ({}, 0, "ok", "Its rows loaded in a trial"),
        ({"shares_disk": True}, 0, "warning", "on the same disk as the data"),
        ({"has_vault": False}, 0, "ok", "The vault is not copied"),
        ({"days": 0, "taken_at": ""}, 0, "warning", "none may be kept"),
        ({}, 3, "failing", "Backups are overdue. The newest was made 3 days ago."),
    ],
)
def test_the_last_backup(changes, later, level, said, acme, clock):
    report_backup(**changes)
    clock.shift(timedelta(days=later, minutes=1))
    found = health(acme.admin)["backup"]
    assert (found["level"], said in found["summary"]) == (level, True)


def test_a_backup_by_hand_is_seen_and_not_called_checked(acme, tmp_path, settings):
    call_command("backup", tmp_path / "backup")
    assert "It was not tried out" in health(acme.admin)["backup"]["summary"]
    assert metrics(settings)["memsteward_backup_age_seconds"] < float("inf")


@pytest.mark.parametrize(
    ("free", "level"), [(50_000, "ok"), (5_000, "warning"), (500, "failing"), (1, "failing")]
)
def test_the_disk(free, level, acme, monkeypatch):
    monkeypatch.setattr(disk, "room", lambda folder: disk.Room(free * disk.MB, 100_000 * disk.MB))
    assert health(acme.admin)["disk"]["level"] == level


def test_a_disk_on_another_machine_is_not_vouched_for(acme, settings):
    settings.LOCAL_STORAGE = None
    assert health(acme.admin)["disk"]["level"] == "unknown"
    assert "memsteward_disk_free_bytes" not in metrics(settings)


def test_memories_that_wait_for_the_model_show(acme, no_encoder):
    acme.agent.write("Likes tea")
    assert health(acme.admin)["model"]["summary"].endswith("are not used: 1.")
    no_encoder.undo()
    work()
    assert health(acme.admin)["model"]["level"] == "ok"


def test_a_missing_model_shows(acme, monkeypatch, tmp_path):
    monkeypatch.setattr(encoder_files, "_cached", lambda: tmp_path)
    found = health(acme.admin)["model"]
    assert (found["level"], "fetch-model" in found["fix"]) == ("failing", True)


def test_mail_that_cannot_be_sent_shows_and_the_doctor_tries_the_server(acme, inbox, settings):
    def doctors():
        return next(each for each in examination.examine("") if each.check == "mail")

    assert "accepted a connection" in doctors().summary
    settings.EMAIL_PORT = int(closed_url().rpartition(":")[2])
    assert (health(acme.admin)["mail"]["level"], doctors().level) == ("ok", "failing")
    acme.agent.remember("Refunds take five days", scope="team", team="support")
    work()
    found = health(acme.admin)["mail"]
    assert (found["level"], "MEMSTEWARD_EMAIL_URL" in found["fix"]) == ("failing", True)
    assert inbox == []
