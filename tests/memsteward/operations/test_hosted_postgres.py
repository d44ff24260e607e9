"""Postgres as a provider runs it: behind PgBouncer, and with an owner who is no superuser."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import psycopg
import pytest

from governance.db import pooling
from tests.deployment import deployed
from tests.memsteward.operations.local.running import Operator, eventually
from tests.pooler import pooled

pytestmark = pytest.mark.slow

PLAN = """
tenant = {{slug = "{slug}"}}
purposes = [{{slug = "personalization"}}]
staff = [{{email = "ada@{slug}.example", roles = ["admin", "compliance"], key = true}}]
[[agents]]
slug = "helper"
permissions = ["memories:read", "memories:write", "memories:delete", "subjects:erase"]
"""
DRINKS = {"acme": "Likes jasmine tea", "globex": "Likes black coffee"}


def plan(folder, slug):
    (file := folder / f"{slug}.toml").write_text(PLAN.format(slug=slug))
    return file


def call(site, key, method, path, body=None):
    headers = {"Authorization": f"Bearer {key}"}
    reply = httpx.request(method, f"{site.url()}/api/v1{path}", headers=headers, json=body, timeout=60)
    assert reply.status_code < 300, reply.text + site.log("web1")
    return reply.json() if reply.content else None


def test_everything_runs_behind_pgbouncer_in_transaction_mode(tmp_path, monkeypatch):
    with deployed(tmp_path, monkeypatch, durable=False, REDIS_URL="") as site:
        direct = site.env["DATABASE_URL"]
        with pooled(direct, site.env["MEMSTEWARD_VAULT_URL"]) as (main, vault):
            with psycopg.connect(main) as through, psycopg.connect(direct) as straight:
                assert (pooling.is_pooled(through), pooling.is_pooled(straight)) == (True, False)
            site.env |= {"DATABASE_URL": main, "MEMSTEWARD_VAULT_URL": vault}
            keys = {
                slug: json.loads(site.administer("provision", plan(tmp_path, slug)))["keys"]
                for slug in DRINKS
            }
            site.start("web1", "worker", "beat")
            site.wait_until_ready()

            def as_agent(slug, *request):
                return call(site, keys[slug]["helper"], *request)

            def recalled(slug):
                found = as_agent(
                    slug, "POST", "/recall", {"subject": "alice", "query": "What does she drink?"}
                )
                return [each["text"] for each in found["results"]]

            written = {
                slug: as_agent(
                    slug,
                    "POST",
                    "/memories",
                    {"subject": "alice", "text": text, "source": {"type": "user_statement"}},
                )["memory"]["id"]
                for slug, text in DRINKS.items()
            }
            # More threads than sessions, so that the tenants keep taking over each other's.
            turns = [*DRINKS] * 20
            with ThreadPoolExecutor(8) as threads:
                assert list(threads.map(recalled, turns)) == [[DRINKS[slug]] for slug in turns]

            admin = keys["globex"]["ada@globex.example"]
            as_agent("acme", "DELETE", f"/memories/{written['acme']}")
            eventually(lambda: site.as_superuser("SELECT count(*) FROM memories_version") == [(1,)])

            def levels():
                return {
                    each["check"]: each["level"] for each in call(site, admin, "GET", "/health")["checks"]
                }

            eventually(lambda: levels().items() >= {"workers": "ok", "sealing": "ok"}.items())
            assert site.as_superuser("SELECT kind FROM governance_job WHERE last_error <> ''") == []
            logs = "".join(map(site.log, site.running))
            assert '"ERROR"' not in logs, logs
            assert "Statement" not in logs, logs

            # The doctor has only the app's role, as on a machine that serves.
            site.env["MEMSTEWARD_BACKUP_DIR"] = str(tmp_path / "backups")
            assert "The vault is not copied" in site.administer("backup-due")
            assert "Its rows loaded in a trial" in site.operator().run("doctor").stdout

            site.kill(*site.running)
            (backup,) = (tmp_path / "backups").iterdir()
            owner = site.operator(MEMSTEWARD_OWNER_DATABASE_URL=site.owner_url)
            assert "seems to name a pooler" in owner.run("restore", backup, check=False).stderr


def test_an_owner_who_is_no_superuser_needs_nothing_more(tmp_path, monkeypatch):
    """It may create roles, and was only granted its database, as providers have it."""
    with deployed(tmp_path, monkeypatch, durable=False) as site:
        site.as_superuser("CREATE ROLE tenant LOGIN CREATEROLE CREATEDB PASSWORD 'sesame'")
        site.as_superuser("CREATE DATABASE hosted")
        site.as_superuser("GRANT ALL ON DATABASE hosted TO tenant")
        site.as_superuser("GRANT ALL ON SCHEMA public TO tenant", "hosted")
        server = site.owner_url.partition("@")[2].rpartition("/")[0]
        operator = Operator(
            tmp_path / "data", env={"DATABASE_URL": f"postgresql://tenant:sesame@{server}/hosted"}
        )
        operator.run("provision", plan(tmp_path, "acme"))
        assert "Its rows loaded in a trial" in operator.run("backup-due").stdout
        (backup,) = (operator.folder / "backups").glob("*.backup")
        site.as_superuser("UPDATE governance_owner SET generation = 77", "hosted")
        assert "Restored the database" in operator.run("restore", backup).stdout
        assert site.as_superuser("SELECT id FROM governance_owner WHERE generation = 77", "hosted") == []
        assert "The database and the vault answer" in operator.run("doctor", check=False).stdout
