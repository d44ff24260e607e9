"""The queue in Postgres and a real worker, after hours without one and through a restart of Postgres."""

import pytest

from tests.deployment import deployed
from tests.memsteward.operations.local.running import eventually
from tests.soak.test_soak import customers_of

pytestmark = pytest.mark.slow
QUEUE = "pgmq.q_memsteward"


def test_old_messages_lapse_and_the_worker_reads_on_after_acknowledgements_were_lost(tmp_path, monkeypatch):
    with deployed(tmp_path, monkeypatch, REDIS_URL="") as site:
        customer = customers_of(site, "acme")[0]
        customer.agent.urls = customer.staff.urls = [site.url()]

        def count(rows):
            return site.as_superuser(f"SELECT count(*) FROM {rows}")[0][0]

        def erase(person):
            said = {"subject": person, "text": "Collects kites", "source": {"type": "user_statement"}}
            customer.agent.send("POST", "/memories", said)
            body = {"subject": person, "type": "erasure"}
            address = (
                "/privacy-requests/" + customer.staff.send("POST", "/privacy-requests", body).json()["id"]
            )
            customer.staff.send("POST", f"{address}/approve")
            eventually(lambda: customer.staff.send("GET", address).json()["status"] == "completed")

        site.start("web1", "beat")
        eventually(lambda: count(QUEUE))
        site.as_superuser(
            f"INSERT INTO {QUEUE} (vt, enqueued_at, message) "
            "SELECT now(), now() - interval '5 hours', message "
            f"FROM (SELECT message FROM {QUEUE} LIMIT 1) one, generate_series(1, 50000)"
        )
        site.start("worker1")
        site.wait_until_ready()
        erase("alice")
        assert count(f"{QUEUE} WHERE enqueued_at < now() - interval '1 hour'") == 0

        # Reading updates a message, and acknowledging deletes it.
        site.as_superuser(f"REVOKE DELETE ON {QUEUE} FROM {site.app_role}")
        eventually(lambda: count(f"{QUEUE} WHERE read_ct > 0") >= 8)
        site.kill_postgres()
        site.revive_postgres()
        site.as_superuser(f"GRANT DELETE ON {QUEUE} TO {site.app_role}")
        erase("bob")
        (sent,) = site.as_superuser(f"SELECT last_value FROM {QUEUE}_msg_id_seq")[0]
        eventually(lambda: count(f"{QUEUE} WHERE msg_id <= {sent}") == 0)
