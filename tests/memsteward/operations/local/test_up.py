"""`memsteward up` for real. A start takes seconds, so the tests share one folder, and some one server."""

import json
import os
import signal
import stat

import httpx
import pytest

from tests.memsteward.operations.local.processes import descendants, is_alive, kill_postgres, postgres_runs
from tests.memsteward.operations.local.running import Operator, eventually, free_port, is_listening

pytestmark = pytest.mark.slow

COMPANY = """
tenant = { slug = "acme", name = "Acme" }
purposes = [{ slug = "personalization", basis = "legitimate_interest", retention_days = 180 }]
staff = [{ email = "ada@example.com", roles = ["admin"] }]

[[agents]]
slug = "assistant"
application = "helpdesk"
purposes = ["personalization"]
sources = ["user_statement"]
permissions = ["memories:read", "memories:write"]
"""


@pytest.fixture(scope="module")
def operator(tmp_path_factory):
    lean = {"MEMSTEWARD_WEB_PROCESSES": "1", "MEMSTEWARD_EMBEDDING_MODEL": "none"}
    return Operator(tmp_path_factory.mktemp("up") / "data folder", env=lean)


@pytest.fixture(scope="module")
def key(operator):
    """An agent's key, from a command that ran before the first `up`."""
    file = operator.folder.parent / "company.toml"
    file.write_text(COMPANY)
    printed = json.loads(operator.run("provision", file).stdout)
    assert not postgres_runs(operator.folder)
    return printed["keys"]["assistant"]


def api(server, key, method, path, **options):
    headers = {"Authorization": f"Bearer {key}"}
    return httpx.request(method, f"{server.url}/api/v1/{path}", headers=headers, timeout=60, **options)


def is_ready(server):
    try:
        return httpx.get(f"{server.url}/readyz", timeout=60).status_code == 200
    except httpx.TransportError:
        return False


@pytest.fixture(scope="class")
def server(operator, key):
    """Also checks the end: SIGTERM leaves no worker behind."""
    with operator.up() as server:
        yield server
        children = descendants(server.process.pid)
        assert server.stop() == 0
    assert eventually(lambda: not any(map(is_alive, children)))


class TestWhileRunning:
    def test_it_serves_as_soon_as_it_says_so(self, server):
        assert is_ready(server)

    def test_a_second_up_is_told_where_the_first_is(self, operator, server):
        result = operator.run("up", "--port", free_port(), check=False)
        assert result.returncode == 1
        assert result.stderr.startswith(f"Memsteward is already running on {operator.folder} at {server.url}")

    def test_another_command_knows_the_address_and_leaves_the_database_running(self, operator, server):
        assert f"{server.url}/" in operator.run("sign-in-link", "ada@example.com").stdout
        assert is_ready(server)

    def test_every_file_is_private(self, operator, server):
        logs = {path.name for path in (operator.folder / "logs").iterdir()}
        assert logs == {"postgres.log", "web.log", "worker.log", "beat.log", "backups.log"}
        ours = [*operator.folder.glob("*"), *operator.folder.glob("logs/*")]
        assert [path for path in ours if stat.S_IMODE(path.stat().st_mode) & 0o077] == []

    def test_a_killed_web_server_and_a_killed_postgres_come_back(self, operator, server):
        for pid, command in descendants(server.process.pid).items():
            if "gunicorn" in command and "tether" in command:
                os.kill(pid, signal.SIGKILL)
        kill_postgres(operator.folder)
        server.wait_for("The web process ended")
        server.wait_for("Postgres ended")
        assert eventually(lambda: is_ready(server))


def test_after_kill_9_a_second_start_finds_the_data_and_ctrl_c_stops_everything(operator, key):
    with operator.up("--no-worker") as first:
        assert not any("celery" in command for command in descendants(first.process.pid).values())
        memory = {"subject": "alice", "text": "Prefers tea.", "source": {"type": "user_statement"}}
        written = api(first, key, "POST", "memories", json=memory)
        assert written.status_code == 201, written.text
        first.kill()

    with operator.up("--no-worker", port=first.port) as second:
        found = api(second, key, "GET", "memories", params={"subject": "alice"}).json()["results"]
        assert [each["text"] for each in found] == ["Prefers tea."]
        children = descendants(second.process.pid)
        assert second.stop(signal.SIGINT) == 0
        assert "Traceback" not in second.progress
    assert eventually(lambda: not any(map(is_alive, children)))
    assert not is_listening(second.port)
    assert not postgres_runs(operator.folder)


@pytest.mark.parametrize(
    ("moment", "number"),
    [("Creating the database", signal.SIGHUP), ("Bringing the database up to date", signal.SIGTERM)],
)
def test_a_signal_during_the_first_start_stops_it_cleanly(moment, number, folder):
    with Operator(folder).up(wait=False) as server:
        server.wait_for(moment)
        assert server.stop(number) == 0
        assert "Traceback" not in server.progress
    assert not postgres_runs(folder)
    assert not (folder / "postgres.new").exists()
