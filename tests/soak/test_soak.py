"""Mixed traffic on the production form, while each of its parts is killed. SOAK_ROUNDS makes it longer."""

import json
import os
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.deployment import deployed
from tests.memsteward.operations.local.running import eventually
from tests.soak.traffic import Customer

ROUNDS = min(int(os.environ.get("SOAK_ROUNDS", "1")), 50)
PROCESSES = ["web1", "worker1", "redis", "web2", "worker2", "beat"]
CALM_SECONDS = 4
PLAN = """
[tenant]
slug = "{slug}"
[[purposes]]
slug = "personalization"
[[staff]]
email = "staff@{slug}.example"
roles = ["admin", "compliance"]
key = true
[[agents]]
slug = "helper"
sources = ["user_statement"]
permissions = ["memories:read", "memories:write", "memories:delete"]
"""


def customers_of(site, slug):
    (plan := site.folder / f"{slug}.toml").write_text(PLAN.format(slug=slug))
    keys = json.loads(site.administer("provision", plan))["keys"]
    keys["staff"] = keys[f"staff@{slug}.example"]
    return [Customer(slug, number, [site.url(name) for name in site.ports], keys) for number in range(2)]


def kill_everything_in_turn(site):
    for name in [each for each in PROCESSES if each in site.running]:
        time.sleep(CALM_SECONDS)
        site.kill(name)
        time.sleep(1)
        site.start(name)
        site.wait_until_ready()
    time.sleep(CALM_SECONDS)
    site.kill_postgres()
    time.sleep(1)
    site.revive_postgres()
    site.wait_until_ready()
    time.sleep(CALM_SECONDS)


def check_memories(customer):
    def listed(**query):
        return {each["id"]: each["text"] for each in customer.agent.everything("/memories", **query)}

    account = customer.account
    assert {person: listed(subject=person) for person in account.people} == account.people
    assert account.shared.items() <= listed(scope="tenant").items()
    for person, request_id in account.erased.items():
        assert listed(subject=person) == {}
        assert customer.staff.send("GET", f"/privacy-requests/{request_id}").json()["status"] == "completed"


def check_events(customers):
    def resources(action):
        return Counter(
            each["resource_id"] for each in customers[0].staff.everything("/audit/events", action=action)
        )

    def acknowledged(what):
        return Counter(each for customer in customers for each in getattr(customer.account, what))

    assert resources("memory.created") == acknowledged("written")
    assert resources("memory.updated") == acknowledged("corrected")
    assert resources("memory.used") == acknowledged("recalls")
    # A deletion that was journalled just before a crash is finished by the replay, under an event of its own.
    replays = (
        each["details"] for each in customers[0].staff.everything("/audit/events", action="journal.replayed")
    )
    finished = {each["target_id"] for each in replays if each["kind"] == "memory.deleted"}
    assert resources("memory.deleted").keys() | finished >= acknowledged("deleted").keys()
    assert resources("review.approved").total() == acknowledged("shared").total()


def check_log(site, staff):
    (export := site.folder / "log.jsonl").write_bytes(
        staff.send("GET", "/audit/export", format="jsonl").content
    )
    key = staff.send("GET", "/audit/key").text.strip()
    assert "Verified" in site.operator().run("audit", "verify", export, "--key", key).stdout


@pytest.mark.slow
@pytest.mark.parametrize("broker", ["postgres", "redis"])
def test_nothing_acknowledged_is_lost_and_nothing_deleted_returns(tmp_path, monkeypatch, broker):
    with deployed(tmp_path, monkeypatch, **({} if broker == "redis" else {"REDIS_URL": ""})) as site:
        tenants = [customers_of(site, slug) for slug in ("acme", "globex")]
        customers, stop = [each for some in tenants for each in some], threading.Event()
        site.start(*(name for name in PROCESSES if name != "redis" or broker == "redis"))
        site.wait_until_ready()

        with ThreadPoolExecutor(len(customers)) as pool:
            running = [pool.submit(each.run, stop) for each in customers]
            try:
                for _ in range(ROUNDS):
                    kill_everything_in_turn(site)
            finally:
                stop.set()
        for each in running:
            each.result()

        def count(rows):
            return site.as_superuser(f"SELECT count(*) FROM {rows}")[0][0]

        eventually(
            lambda: count("governance_job WHERE status <> 'completed'") + count("audit_pendingevent") == 0
        )
        for customer in customers:
            check_memories(customer)
        for some in tenants:
            check_events(some)
            check_log(site, some[0].staff)
        gone = "memories_version v JOIN memories_memory m ON m.id = v.memory_id WHERE m.head_id IS NULL"
        assert count(gone) == 0

        done = {
            what: sum(len(getattr(each.account, what)) for each in customers)
            for what in vars(customers[0].account)
        }
        done["repeats"] = sum(each.agent.repeats for each in customers)
        print(done)
        assert all(done.values())
