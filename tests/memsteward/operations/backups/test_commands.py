"""The commands as an operator types them: a lost machine is rebuilt from its three backups."""

import json
import shutil

import httpx
import psycopg
import pytest

from memsteward.operations.local.postgres.private_database import PrivateDatabase
from tests.memsteward.operations.local.running import Operator

PLAN = """
tenant = {slug = "acme", name = "Acme"}
purposes = [{slug = "personalization"}]
agents = [{slug = "helper", permissions = ["memories:read", "memories:write", "memories:delete"]}]
"""


def agent(server, key):
    return httpx.Client(
        base_url=f"{server.url}/api/v1", headers={"Authorization": f"Bearer {key}"}, timeout=60
    )


@pytest.mark.slow
def test_an_installation_moves_to_another_postgres_through_its_backups(tmp_path, monkeypatch):
    first = Operator(tmp_path / "first", env={"MEMSTEWARD_WEB_PROCESSES": "1"})
    (tmp_path / "plan.toml").write_text(PLAN)
    key = json.loads(first.run("provision", tmp_path / "plan.toml").stdout)["keys"]["helper"]
    (tmp_path / "second").mkdir()
    with first.up("--no-worker") as server, agent(server, key) as api:
        deleted, kept = (
            api.post(
                "/memories", json={"subject": "alice", "text": text, "source": {"type": "user_statement"}}
            ).json()["memory"]["id"]
            for text in ("Lives in Lisbon", "Plays the oboe")
        )
        first.run("backup", tmp_path / "backup")
        api.delete(f"/memories/{deleted}").raise_for_status()
        first.run("backup-vault", tmp_path / "second" / "vault.sqlite3")
        assert "is running. Stop it" in first.run("restore", tmp_path / "backup", check=False).stderr
    shutil.copy(first.folder / "master.key", tmp_path / "second")

    (tmp_path / "theirs").mkdir()
    monkeypatch.setenv("MEMSTEWARD_DATA_DIR", str(tmp_path / "theirs"))
    with PrivateDatabase(tmp_path / "theirs", durable=False).running() as urls:
        theirs = {"DATABASE_URL": urls.app, "MEMSTEWARD_OWNER_DATABASE_URL": urls.owner}
        second = Operator(
            tmp_path / "second", env=first.env | theirs | {"MEMSTEWARD_DATA_DIR": str(tmp_path / "second")}
        )
        with psycopg.connect(urls.app):
            assert "Other processes" in second.run("restore", tmp_path / "backup", check=False).stderr
        second.run("rotate-master-key")
        printed = second.run("restore", tmp_path / "backup").stdout
        assert "from the journal: 3." in printed  # the deletion, its tombstone and its person
        assert "could not be counted" in printed
        with second.up("--no-worker") as server, agent(server, key) as api:
            assert [each["id"] for each in api.get("/memories?subject=alice").json()["results"]] == [kept]
