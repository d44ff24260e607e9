from datetime import timedelta

from tests.workflows.exchange.imports.test_uploads import run, upload
from tests.world import SECRET, ok, words, work
from workflows.dashboard import census


def test_a_large_tenant_is_counted_by_a_job_with_the_same_result(acme, globex, clock, monkeypatch):
    acme.agent.remember("Likes tea")
    for _ in range(10):
        acme.agent.write(SECRET)
    work()
    live = ok(acme.auditor.get("/overview"))
    assert (live["counted_at"], live["active_memories"], len(live["surges"])) == (None, 1, 1)

    monkeypatch.setattr(census, "LARGE", len(acme.events()) - 1)
    work()
    acme.agent.remember("Likes trains")
    kept = ok(acme.auditor.get("/overview"))
    assert kept["counted_at"]
    assert kept | {"counted_at": None} == live
    assert "were counted" in words(acme.console("admin").get("/console/"))
    assert ok(globex.auditor.get("/overview"))["counted_at"] is None

    clock.shift(timedelta(minutes=10))
    work()
    assert ok(acme.auditor.get("/overview"))["active_memories"] == 2


def test_the_overview_says_who_sent_each_secret(acme):
    acme.admin.post("/memories", {"scope": "tenant", "text": f"The key is {SECRET}"})
    run(acme, upload(acme, f"subject,text\nalice,The key is {SECRET}\nbob,Use {SECRET}"))
    assert ok(acme.auditor.get("/overview"))["secrets_by_actor"] == {"staff": 1, "system": 2}
    page = words(acme.console("admin").get("/console/"))
    assert all(
        each in page for each in ("Staff entered 1 secret", "Imports held 2 secrets", "An import tried")
    )
    assert "Agents sent" not in page

    acme.agent.write(SECRET)
    assert "Agents sent 1 secret this week" in words(acme.console("admin").get("/console/"))
