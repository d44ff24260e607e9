"""What users' machines have and a checkout does not: no Postgres, no root, no source tree."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import pytest

from memsteward.operations.local import conda_forge
from memsteward.operations.local.postgres import builds
from tests.memsteward.operations.local.processes import kill_postgres, postgres_runs
from tests.memsteward.operations.local.running import Operator

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[4]


@pytest.fixture(scope="module")
def public():
    """A folder that any user can enter, which pytest's own are not."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def ordinary_user():
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@pytest.fixture(scope="module")
def installed(public, ordinary_user):
    """The `memsteward` command of a wheel, in an environment that the ordinary user can run."""

    def run(*command):
        subprocess.run(command, check=True, cwd=public, umask=0o022)

    run(sys.executable, "-m", "build", "--outdir", public, CHECKOUT)
    run(python_for(ordinary_user), "-m", "venv", "--without-pip", public / "venv")
    pip = [sys.executable, "-m", "pip", "--python", public / "venv" / "bin" / "python"]
    run(*pip, "install", "--quiet", "--constraint", CHECKOUT / "constraints.txt", *public.glob("*.whl"))
    return [public / "venv" / "bin" / "memsteward"]


def python_for(user):
    """Root's own Python may lie in a home that is closed to others."""
    for python in (Path(sys.executable).resolve(), shutil.which("python3", path=os.defpath)):
        probe = ["env", str(python), "-c", "import sys; sys.exit(sys.version_info < (3, 11))"]
        if subprocess.run(probe, cwd="/", capture_output=True, **user).returncode == 0:
            return python
    pytest.fail("This test needs a Python 3.11 or later that an ordinary user can run: install the system's.")


def test_an_ordinary_user_runs_the_demo_on_a_fetched_postgres(installed, public, ordinary_user):
    home = public / "home"
    home.mkdir(mode=0o700)
    os.chown(home, ordinary_user.get("user", -1), ordinary_user.get("group", -1))
    env = {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache"), "MEMSTEWARD_POSTGRES": "conda-forge"}
    operator = Operator(home / "data", env=env, program=installed, cwd=home, **ordinary_user)
    with operator.up("--demo") as server:
        assert httpx.get(server.links[0], follow_redirects=True, timeout=60).status_code == 200
        assert server.stop() == 0
    assert not postgres_runs(operator.folder)


def test_a_fetched_postgres_is_remembered_and_recovers_when_everything_was_killed(folder, public):
    cache = {"MEMSTEWARD_PROGRAMS_DIR": str(public / "programs")}
    with Operator(folder, env=cache | {"MEMSTEWARD_POSTGRES": "conda-forge"}).up() as first:
        first.kill(group=True)
        kill_postgres(folder)
    with Operator(folder, env=cache | {"MEMSTEWARD_POSTGRES": ""}).up(port=first.port) as second:
        assert httpx.get(f"{second.url}/readyz").status_code == 200
    log = (folder / "logs" / "postgres.log").read_text()
    assert log.count(f"starting PostgreSQL {builds.FETCHED_MAJOR}.") == 2
    assert "automatic recovery" in log


def test_a_missing_redis_is_fetched(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMSTEWARD_PROGRAMS_DIR", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    program = conda_forge.find("redis-server")
    assert program.is_relative_to(tmp_path)
    assert "Redis server" in subprocess.check_output([program, "--version"], text=True)
