"""Holds on global memories, which are in the installation's tenant."""

from datetime import timedelta

import pytest

from governance.tenancy import INSTALLATION_ID, in_tenant
from governance.vault import keys
from memories.models import Version
from tests.workflows.compliance.erasure.scene import erase, hold, id_of, release, state
from tests.world import ok, refusal, turned_back, words, work
from workflows.replay import replay

pytestmark = pytest.mark.slow


def global_texts():
    with in_tenant(INSTALLATION_ID):
        return sorted(version.content.text for version in Version.objects.all())


def test_they_are_kept_from_deletion_policy_and_expiry(acme, globex, clock):
    said = ["Help is at help@example.com", "Lifts are slow", "Tea is at four"]
    _redacted, _expiring = (acme.share(text, scope="global") for text in said[:2])
    chosen, free = (acme.share(text, scope="global", subject="bob") for text in (said[2], "Soup is at one"))
    unapproved = globex.agent.remember("Cake is at five", scope="global")
    terms = {"memories": [unapproved], "reason": "A dispute"}
    assert refusal(acme.compliance.post("/holds", terms)) == (400, "unknown_memory")
    ok(globex.agent.delete(f"/memories/{unapproved}"))
    acme.agent.remember("Likes jazz")
    with turned_back():
        on_alice, on_one = hold(acme), hold(acme, None, memories=[chosen])
    clock.shift(timedelta(days=400))
    work()  # ahead of the replay
    assert set(said) <= set(global_texts())
    clock.shift(timedelta(days=-400))
    replay()

    for each in (chosen, free):
        ok(acme.agent.delete(f"/memories/{each}"))
    draft = ok(acme.operator.post("/policy/versions", {"rules": {"email": "redact"}}))
    ok(acme.operator.post(f"/policy/versions/{draft['version']}/activate"))
    work()
    clock.shift(timedelta(days=400))
    work()

    assert global_texts() == sorted([*said, "Help is at [email]"])
    (kept,) = acme.compliance.results(f"/holds/{on_one}/memories")
    assert (kept["state"], kept["versions"][0]["text"]) == ("deleted", said[2])
    first = ok(acme.compliance.get(f"/holds/{on_alice}/memories", limit=2))
    listed = first["results"] + acme.compliance.results(first["next"])
    assert [each["scope"] for each in listed] == ["user", "global", "global"]
    assert "3 memories are kept" in words(acme.console("compliance").get(f"/console/holds/{on_alice}"))
    release(acme, on_alice)
    release(acme, on_one)
    work()
    assert global_texts() == []


@pytest.mark.slow
def test_an_erasure_ends_them_and_waits_to_remove_them_whoever_holds_them(acme, globex):
    memory_id, alice = acme.share("Tea is at four", scope="global"), id_of(acme)
    assert globex.agent.recalled("tea") == ["Tea is at four"]
    ours, theirs = hold(acme), hold(globex, None, memories=[memory_id], matter="Globex v. Initech")
    request, console = erase(acme), acme.console("compliance")
    receipt = state(acme, request)["receipt"]
    assert globex.agent.recalled("tea") == []
    assert [(each["covers"], each["memories"]) for each in receipt["retained"]] == [
        ("everything", 1),
        ("memories", 1),
    ]
    assert receipt["erased"]["shared_memories"] == 0
    assert "other organisations’ assistants" in receipt["beyond_reach"][0]
    page = words(console.get(f"/console/holds/{ours}/release"))
    assert "This does not finish erasure" in page
    assert "It still waits for 1 other hold" in page
    assert "removed for good" not in page

    release(acme, ours)
    work()
    page = words(console.get(f"/console/requests/{receipt['request_id']}"))
    assert ("Another organisation’s hold" in page, "Initech" in page) == (True, False)
    assert (state(acme, request)["status"], global_texts()) == ("waiting", ["Tea is at four"])
    assert not keys.living().filter(id=alice).exists()
    release(globex, theirs)
    work()
    done = state(acme, request)
    assert (done["status"], done["receipt"]["erased"]["shared_memories"], global_texts()) == (
        "completed",
        1,
        [],
    )
