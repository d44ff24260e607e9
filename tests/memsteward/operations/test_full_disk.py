"""A full disk, without the privileges that it takes to make one: each store is given a limit of its own."""

import math
import resource
from contextlib import contextmanager

import pytest
from django.db import connection, connections
from django.test import Client

from governance import disk
from memsteward.config.environment import SetupError
from memsteward.operations import failures
from memsteward.operations.backups import saving, tables
from memsteward.operations.local import up
from memsteward.web import storage
from tests.memsteward.operations.local.running import free_port
from tests.world import ok, refusal

FULL = "The server’s disk is full."


@pytest.fixture(autouse=True)
def _forget_refusals(monkeypatch):
    monkeypatch.setattr(storage, "_refused_at", -math.inf)


@pytest.fixture
def full(monkeypatch):
    """Any real disk is below this mark."""
    monkeypatch.setattr(disk, "FULL_BELOW", 2**70)


@contextmanager
def full_vault():
    with connections["vault"].cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")  # which SQLite raises to the present size
    try:
        yield
    finally:
        connections["vault"].close()


@contextmanager
def postgres_failing_with(code):
    tables.execute(
        f"CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE {code}; END $$;"
        "CREATE TRIGGER refuse BEFORE INSERT ON audit_event EXECUTE FUNCTION refuse()"
    )
    try:
        yield
    finally:
        tables.execute("DROP FUNCTION refuse CASCADE")


def readiness():
    response = Client().get("/readyz")
    return response.status_code, response.content.decode()[: len(FULL)]


def test_readyz_says_so_before_any_call_has_failed(acme, monkeypatch, full):
    assert readiness() == (503, FULL)
    assert Client().get("/healthz").status_code == 200
    monkeypatch.setattr(disk, "FULL_BELOW", 1)
    assert readiness() == (200, "ready\n")


def test_a_full_database_server_is_named_by_the_call_and_then_by_readyz(acme, monkeypatch):
    with postgres_failing_with("disk_full"):
        response = acme.agent.write("Likes tea")
    assert refusal(response) == (503, "unavailable")
    assert response.json()["detail"].startswith(FULL)
    assert readiness() == (503, FULL)
    monkeypatch.setattr(storage, "_BELIEVED_SECONDS", 0)
    assert readiness()[0] == 200
    ok(acme.agent.write("Likes tea"))


def test_a_full_vault_is_named(acme):
    with full_vault():
        replies = (acme.agent.write("Likes tea", f"person-{number}") for number in range(100))
        refused = next(each for each in replies if each.status_code != 201)
    assert refused.json()["detail"].startswith(FULL)


def test_another_outage_is_not_blamed_on_the_disk(acme):
    with postgres_failing_with("admin_shutdown"):
        assert acme.agent.write("Likes tea").json()["detail"].startswith("Storage cannot be reached")


@pytest.mark.parametrize("back_up", [saving.back_up, saving.back_up_vault])
def test_a_backup_stops_short_of_a_full_disk_and_leaves_the_earlier_one(back_up, acme, tmp_path, request):
    back_up(file := tmp_path / "backup")
    earlier = file.read_bytes()
    request.getfixturevalue("full")
    with pytest.raises(SetupError, match="was not written: its disk is full"):
        back_up(file)
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], earlier)


@pytest.mark.parametrize("back_up", [saving.back_up, saving.back_up_vault])
def test_a_write_that_the_system_refuses_halfway_leaves_no_file(back_up, acme, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8192, limits[1]))
    try:
        with pytest.raises(SetupError, match=r"cannot be written|could not be copied"):
            back_up(tmp_path / "backup")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == []


def test_a_command_whose_database_fails_says_why_in_plain_words(database, request):
    def fail(code):
        with pytest.raises(SetupError) as raised, failures.explained(), connection.cursor() as cursor:
            cursor.execute(f"DO $$ BEGIN RAISE {code}; END $$")
        return str(raised.value)

    assert fail("disk_full").startswith("A disk is full")
    assert fail("admin_shutdown").endswith("Run: memsteward doctor")
    request.getfixturevalue("full")
    assert fail("admin_shutdown") == failures.disk_is_full()


def test_up_does_not_wait_for_a_site_that_cannot_become_ready(full):
    with pytest.raises(SetupError, match=r"The disk that holds .* is full"):
        up.run(port=free_port(), demo=False, worker=False)
