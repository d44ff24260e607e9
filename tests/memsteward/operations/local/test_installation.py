import os
import shutil
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.local.installation import opened
from tests.memsteward.operations.local.processes import is_alive, kill_postgres, postgres_pid, postgres_runs

pytestmark = pytest.mark.slow

OWNER = "MEMSTEWARD_OWNER_DATABASE_URL"
HOLDER = """
from memsteward.operations.local.installation import opened
with opened(durable=False):
    print(flush=True)
    input()
"""


def query(statement, variable=OWNER):
    with psycopg.connect(os.environ[variable]) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@contextmanager
def another_holder():
    command = [sys.executable, "-c", HOLDER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        try:
            assert holder.stdout.readline()
            yield holder
        finally:
            holder.communicate(b"\n")


def test_a_first_start_is_private_and_leaves_nothing_behind(folder, tmp_path):
    tmp_path.chmod(0o700)
    before = dict(os.environ)
    with opened(durable=False):
        address = psycopg.conninfo.conninfo_to_dict(os.environ["DATABASE_URL"])
        assert mode(Path(address["host"])) == 0o700
        assert query("SHOW listen_addresses") == [("",)]
        assert query("SHOW server_encoding") == [("UTF8",)]
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            psycopg.connect(**address | {"password": "wrong"})

    assert dict(os.environ) == before
    assert not postgres_runs(folder)
    assert not Path(address["host"]).exists()
    assert len(environment.master_key()) == 32
    assert mode(tmp_path) == mode(folder) == 0o700
    assert [path for path in folder.rglob("*") if mode(path) & 0o077] == []


def test_neither_role_can_get_around_row_security(folder):
    powers = """
        SELECT rolsuper, rolbypassrls, rolcreaterole, has_database_privilege(current_database(), 'CREATE'),
               has_schema_privilege('public', 'CREATE')
        FROM pg_roles WHERE rolname = current_user
    """
    with opened(durable=False):
        assert query(powers, "DATABASE_URL") == [(False, False, False, False, False)]
        assert query(powers) == [(False, False, False, True, True)]


def test_the_server_log_holds_no_statements_or_values(folder):
    with opened(durable=False), pytest.raises(psycopg.DataError, match="marmalade"):
        query("SELECT 'marmalade'::integer")
    log = (folder / "logs" / "postgres.log").read_text()
    assert "ready to accept connections" in log
    assert "marmalade" not in log


def test_the_last_one_out_stops_postgres_whoever_started_it(folder):
    with another_holder() as first, opened():
        first.stdin.write(b"\n")
        first.stdin.flush()
        assert first.wait() == 0
        assert query("SELECT 1") == [(1,)]
    assert not postgres_runs(folder)


def test_a_server_that_outlived_its_starter_is_adopted(folder):
    with another_holder() as holder:
        holder.kill()
    survivor = postgres_pid(folder)
    with opened():
        assert postgres_pid(folder) == survivor
    assert not postgres_runs(folder)


def test_a_killed_server_is_recovered_and_a_stranger_with_its_pid_is_spared(folder):
    with opened(durable=False):
        query("CREATE TABLE kept AS SELECT 42")
        kill_postgres(folder)
    pid_file = folder / "postgres" / "postmaster.pid"
    owner = pid_file.stat().st_uid
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=owner) as stranger:
        pid_file.write_text(f"{stranger.pid}\n{pid_file.read_text().partition(chr(10))[2]}")
        with opened(durable=False):
            assert query("TABLE kept") == [(42,)]
        assert is_alive(stranger.pid)


def test_a_copy_of_a_running_folder_gets_a_server_of_its_own(folder, tmp_path, monkeypatch):
    with another_holder():
        shutil.copytree(folder, tmp_path / "copy")
        original_socket = Path((folder / "postgres.socket").read_text().strip())
        monkeypatch.setenv("MEMSTEWARD_DATA_DIR", str(tmp_path / "copy"))
        with opened(durable=False):
            assert original_socket.name not in os.environ["DATABASE_URL"]
        assert postgres_runs(folder)
        assert original_socket.exists()


def test_a_lost_master_key_is_never_replaced(folder):
    folder.mkdir(parents=True)
    environment.vault_file().touch()
    with pytest.raises(SetupError, match=r"master\.key back from your backup"), opened():
        pass
    assert list(folder.iterdir()) == [environment.vault_file()]


def test_a_folder_without_postgres_is_refused_as_a_choice(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMSTEWARD_POSTGRES", str(tmp_path))
    with pytest.raises(SetupError, match="holds no Postgres 15 or later"), opened():
        pass


def test_a_major_version_that_is_gone_is_named(folder, monkeypatch):
    monkeypatch.delenv("MEMSTEWARD_POSTGRES", raising=False)
    (folder / "postgres").mkdir(parents=True)
    (folder / "postgres" / "PG_VERSION").write_text("99")
    (folder / "postgres" / "memsteward.build").write_text("/removed/bin")
    with pytest.raises(SetupError, match="Install Postgres 99 again, or set MEMSTEWARD_POSTGRES"), opened():
        pass
