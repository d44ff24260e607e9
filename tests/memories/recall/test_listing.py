from datetime import timedelta

from tests.world import ok, refusal, work


def listed(api, subject="alice", **query):
    return [each["text"] for each in api.results("/memories/recallable", subject=subject, **query)]


def test_it_lists_what_a_recall_could_supply_and_records_only_that(acme, globex, clock):
    item = acme.agent.remember("Likes tea", key="app/drinks/1")
    acme.agent.remember("Owns a kayak", key="app/sports/1")
    acme.agent.remember("Plays chess")
    acme.agent.remember("Pays by invoice", purpose="billing")
    acme.agent.remember("Has asthma")
    acme.agent.remember("Speaks Dutch", "bob")
    acme.share("Refunds take five days")
    acme.share("Invoices are due monthly", team="finance")
    acme.share("Lisbon is in Portugal", "global")

    shared = ["Lisbon is in Portugal", "Refunds take five days"]
    assert listed(acme.agent) == ["Plays chess", "Owns a kayak", "Likes tea", *shared]
    narrowed = {"key_prefix": "app/drinks/", "or_key_outside": "app/"}
    assert listed(acme.agent, **narrowed) == ["Likes tea", "Plays chess", *shared]
    assert [listed(acme.agent, team=each) for each in ("support", "finance")] == [shared[1:], []]
    assert listed(acme.agent, limit=1, **narrowed) == ["Likes tea"]
    reads = acme.events(action="memory.read")
    assert (len(reads[-1]["details"]["memories"]), item in str(reads[-1]["details"])) == (1, True)
    assert listed(acme.agent, "bob", id=item) == listed(globex.agent, id=item) == []
    assert acme.events(action="memory.read") == reads
    assert refusal(acme.agent.get("/memories/recallable")) == (400, "invalid")

    ok(acme.agent.post("/consents", {"subject": "alice", "purpose": "personalization", "granted": False}))
    assert (listed(acme.agent), listed(acme.agent, purpose="billing", scope="user")) == (
        [],
        ["Pays by invoice"],
    )
    clock.shift(timedelta(days=31))
    assert listed(acme.agent, purpose="billing", scope="user") == []


def test_it_keeps_to_a_teams_exception(acme):
    rule, exception = "Refunds take 10 days", "Refunds take 20 days"
    acme.share(rule, "tenant")
    acme.share(exception)
    work()
    (conflict,) = acme.admin.results("/conflicts")
    ok(acme.admin.post(f"/conflicts/{conflict['id']}/resolve", {"resolution": "keep_new"}))
    assert (listed(acme.agent), listed(acme.agent, "bob")) == ([exception], [rule])
