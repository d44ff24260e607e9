"""`memsteward doctor` as an operator types it, and the backups that `up` makes by itself."""

import re

import pytest

from memsteward.operations.backups import vault_file
from tests.memsteward.operations.local.processes import postgres_runs
from tests.memsteward.operations.local.running import Operator, closed_url, eventually


def levels(result):
    assert "Traceback" not in result.stderr
    return dict(re.findall(r"^(\w[\w ]*?)  +(\w[\w ]*?)  ", result.stdout, re.MULTILINE))


def test_it_makes_no_installation(tmp_path):
    result = Operator(tmp_path / "data").run("doctor", check=False)
    assert (result.returncode, result.stderr.startswith("There is no installation in")) == (1, True)
    assert not (tmp_path / "data").exists()


@pytest.mark.slow
def test_with_the_database_down_it_checks_the_rest(tmp_path):
    url = closed_url().replace("http://", "postgresql://app:sesame@") + "/db"
    operator = Operator(tmp_path / "data", env={"DATABASE_URL": url, "MEMSTEWARD_VAULT_URL": url})
    result = operator.run("doctor", check=False)
    assert result.returncode == 1
    assert (
        levels(result).items()
        >= {"Database": "Failing", "Workers": "Not checked", "Model": "Working"}.items()
    )
    assert "sesame" not in result.stdout + result.stderr
    assert not operator.folder.exists()


@pytest.mark.slow
def test_up_backs_up_by_itself_and_the_doctor_sees_it_running_stopped_and_broken(tmp_path):
    operator = Operator(tmp_path / "data", env={"MEMSTEWARD_WEB_PROCESSES": "1"})
    (tmp_path / "plan.toml").write_text('tenant = {slug = "acme"}')
    operator.run("provision", tmp_path / "plan.toml")
    backups = operator.folder / "backups"
    with operator.up() as server:
        assert f"Daily, to {backups}" in server.output
        assert "the same disk as the data" in server.output
        eventually(lambda: (operator.folder / "logs/backups.log").read_text())
        running = operator.run("doctor")
        assert levels(running).items() >= {"Workers": "Working", "Sealing": "Working"}.items()
        assert "Its rows loaded in a trial" in running.stdout
        assert "on the same disk as the data" in running.stdout

        (backup,) = backups.glob("*.backup")
        expired = backup.with_name(re.sub(r"until-\d{4}", "until-2001", backup.name))
        expired.write_bytes(backup.read_bytes())
        eventually(lambda: not expired.exists())

    stopped = operator.run("doctor", check=False)
    assert (stopped.returncode, "Memsteward is not running." in stopped.stdout) == (1, True)
    assert levels(stopped)["Database"] == "Working"
    assert not postgres_runs(operator.folder)

    operator.run("rotate-master-key")
    wrapped = []
    for vault in (operator.folder / "vault.sqlite3", *backups.glob("*vault.sqlite3")):
        with vault_file.reading(vault) as keys:
            wrapped.append(set(keys.execute("SELECT wrapped FROM vault_key")))
    assert wrapped[0] == wrapped[1]

    (operator.folder / "postgres" / "PG_VERSION").unlink()
    broken = operator.run("doctor", check=False)
    assert levels(broken).items() >= {"Database": "Failing", "Last backup": "Warning"}.items()
    expired.write_bytes(backup.read_bytes())
    assert operator.run("backup-due", check=False).returncode == 1
    assert (expired.exists(), backup.exists()) == (False, True)
