import json
import time

import httpx
import pytest

from tests.deployment import METRICS_TOKEN, deployed
from tests.memsteward.operations.local.running import Operator, eventually

PLAN = """
[tenant]
slug = "acme"
[[purposes]]
slug = "personalization"
[[staff]]
email = "ada@example.com"
roles = ["admin"]
key = true
[[agents]]
slug = "helper"
sources = ["user_statement"]
permissions = ["memories:read", "memories:write", "memories:delete"]
"""
TEA = {"subject": "alice", "text": "Likes jasmine tea", "source": {"type": "user_statement"}}
QUESTION = {"subject": "alice", "query": "Which tea?"}


def test_every_missing_setting_is_named_at_once(tmp_path):
    refusal = Operator(tmp_path / "data").run("web", check=False)
    assert refusal.returncode == 1
    for name in ("DATABASE_URL", "MEMSTEWARD_VAULT_URL", "MEMSTEWARD_MASTER_KEY", "MEMSTEWARD_URL"):
        assert f"{name}:" in refusal.stderr
    assert not (tmp_path / "data").exists()


@pytest.mark.slow
def test_the_production_form(tmp_path, monkeypatch):
    with deployed(tmp_path, monkeypatch, MEMSTEWARD_RATE_LIMIT="60") as site:

        def refusal(**changes):
            return site.operator(**changes).run("web", check=False).stderr

        assert "memsteward migrate" in refusal()
        site.administer("migrate")
        assert "bypasses row security" in refusal(DATABASE_URL=site.owner_url)
        assert "names the main database" in refusal(MEMSTEWARD_VAULT_URL=site.owner_url)
        assert "https://" in refusal(MEMSTEWARD_URL="http://memory.example.com")
        public = site.operator(MEMSTEWARD_URL="https://memory.example.com")
        assert "no issues" in public.run("check", "--deploy", "--fail-level=WARNING").stdout

        (tmp_path / "plan.toml").write_text(PLAN)
        keys = json.loads(site.administer("provision", tmp_path / "plan.toml"))["keys"]
        site.start("redis", "web1", "web2", "worker", "beat")
        site.wait_until_ready()

        def client(key, web="web1"):
            headers = {"Authorization": f"Bearer {keys[key]}", "X-Correlation-ID": "order-7"}
            return httpx.Client(base_url=f"{site.url(web)}/api/v1", headers=headers, timeout=60)

        def metrics():
            return httpx.get(
                f"{site.url()}/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}
            ).text

        agent = client("helper")
        memory = agent.post("/memories", json=TEA).json()["memory"]
        assert (
            client("helper", "web2").post("/recall", json=QUESTION).json()["results"][0]["id"] == memory["id"]
        )
        assert agent.delete(f"/memories/{memory['id']}").status_code == 204
        eventually(lambda: site.as_superuser("SELECT count(*) FROM memories_version") == [(0,)])
        eventually(lambda: 'memsteward_unsealed_events{tenant="acme"} 0.0' in metrics())
        assert 'memsteward_decisions_total{action="memory.created",decision="allow"} 1.0' in metrics()
        assert 'seconds_count{route="POST /api/v1/memories",status="201"} 1.0' in metrics()
        assert httpx.get(f"{site.url()}/metrics").status_code == 401

        lines = [json.loads(line) for line in site.log("web1").splitlines()]
        written = next(line for line in lines if line.get("status") == 201)
        assert (written["route"], written["correlation_id"]) == ("POST /api/v1/memories", "order-7")
        assert "jasmine" not in site.log("web1") + site.log("worker")

        # One process using up a key's allowance uses it up for the other, and for no other key.
        admin = client("ada@example.com")
        eventually(lambda: admin.get("/tenant").status_code == 429)
        refused = client("ada@example.com", "web2").get("/tenant")
        assert (refused.json()["code"], 0 < int(refused.headers["Retry-After"]) <= 60) == (
            "rate_limited",
            True,
        )

        site.kill("redis")
        assert agent.post("/memories", json=TEA | {"text": "Likes green tea"}).status_code == 201
        (found,) = agent.post("/recall", json=QUESTION).json()["results"]

        for database in ("vault", "memsteward"):
            with site.without(database):
                time.sleep(1.1)  # for so long a process trusts its last look at the vault
                assert agent.post("/recall", json=QUESTION).json()["code"] == "unavailable"
                assert httpx.get(f"{site.url()}/readyz").status_code == 503
                assert httpx.get(f"{site.url()}/healthz").status_code == 200
            assert agent.post("/recall", json=QUESTION).json()["results"][0]["id"] == found["id"]

        # With the vault in Postgres, a deletion outlasts a new master key and a restore.
        kept = agent.post("/memories", json=TEA | {"text": "Likes mint tea"}).json()["memory"]
        site.administer("backup", tmp_path / "backup")
        assert agent.delete(f"/memories/{found['id']}").status_code == 204
        site.kill(*site.running)
        site.administer("rotate-master-key", "--new-key", tmp_path / "new.key")
        site.env["MEMSTEWARD_MASTER_KEY"] = (tmp_path / "new.key").read_text().strip()
        site.administer("restore", tmp_path / "backup")
        site.start("redis", "web1")
        site.wait_until_ready()
        assert [each["id"] for each in agent.post("/recall", json=QUESTION).json()["results"]] == [kept["id"]]
