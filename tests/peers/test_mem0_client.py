import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from mem0 import AsyncMemoryClient, MemoryClient
from mem0.client.types import AddMemoryOptions, DeleteAllMemoryOptions
from mem0.exceptions import AuthenticationError, MemoryNotFoundError, ValidationError

from tests.world import SECRET, ok, work

pytestmark = pytest.mark.slow

ALICE = {"user_id": "alice"}


@pytest.fixture
def mem0(acme, site):
    return MemoryClient(api_key=acme.agent.key, host=f"{site}/compat/mem0")


def add(mem0, text, user_id="alice", **more):
    return mem0.add(text, user_id=user_id, infer=False, **more)["results"][0]["id"]


def texts(mem0, **filters):
    return sorted(each["memory"] for each in mem0.get_all(filters=filters)["results"])


def event(mem0, reply):
    return mem0.client.get(f"/v1/event/{reply['event_id']}/").raise_for_status().json()


def test_the_snippet(snippet, capsys):
    exec(snippet("mem0_client.py"), {})
    assert capsys.readouterr().out == "Lives in Lisbon\n"


def test_a_memory_from_add_to_delete(acme, mem0):
    last_day = (datetime.now(UTC) + timedelta(days=5)).date().isoformat()
    options = AddMemoryOptions(
        filters=ALICE | {"run_id": "r1"}, infer=False, metadata={"app": "shop"}, expiration_date=last_day
    )
    added = mem0.add("Is 45 years old", options)
    (result,) = added["results"]
    memory_id = result["id"]
    assert (result["event"], result["data"], event(mem0, added)["status"]) == (
        "ADD",
        {"memory": "Is 45 years old"},
        "SUCCEEDED",
    )
    assert [(each["id"], each["event"]) for each in mem0.add("Is 45 years old", options)["results"]] == [
        (memory_id, "NONE")
    ]

    assert (
        mem0.update(memory_id, text="Is 46 years old", metadata={"user_id": "bob"})["memory"]
        == "Is 46 years old"
    )
    assert mem0.feedback(memory_id, "positive", "It helped")["feedback"] == "POSITIVE"
    expected = ALICE | {
        "run_id": "r1",
        "agent_id": None,
        "metadata": {"user_id": "bob"},
        "expiration_date": last_day,
    }
    assert mem0.get(memory_id).items() >= (expected | {"feedback_reason": "It helped"}).items()
    assert mem0.update(memory_id, expiration_date=None)["expiration_date"] > last_day
    assert [(each["event"], each["old_memory"], each["new_memory"]) for each in mem0.history(memory_id)][
        :2
    ] == [
        ("ADD", None, "Is 45 years old"),
        ("UPDATE", "Is 45 years old", "Is 46 years old"),
    ]

    (found,) = mem0.search("How old?", filters={"AND": [ALICE, {"run_id": "r1"}]}, top_k=1, fields=["score"])[
        "results"
    ]
    assert set(found) == {"id", "score"}
    assert mem0.search("How old?", filters=ALICE, threshold=found["score"] + 0.01) == {"results": []}
    assert mem0.search("How old?", filters={"user_id": "bob"}) == {"results": []}
    assert [len(each["details"]["memories"]) for each in acme.events(action="memory.used")] == [1, 0, 0]

    assert mem0.delete(memory_id, delete_linked=True)["message"]
    for gone in (memory_id, "no/such id"):
        with pytest.raises(MemoryNotFoundError):
            mem0.get(gone)


def test_add_learns_from_a_conversation_with_its_ids_and_metadata(mem0):
    messages = [
        {"role": "system", "content": "You are a travel agent. I live in Paris."},
        {"role": "user", "content": "I live in Lisbon."},
        {"role": "assistant", "content": "Noted!"},
        {"role": "user", "content": "ok thanks"},
    ]
    queued = mem0.add(
        messages, user_id="alice", agent_id="bot", metadata={"app": "travel"}, timestamp=1_700_000_000
    )
    assert queued["status"] == event(mem0, queued)["status"] == "PENDING"
    work()

    done = event(mem0, queued)
    (memory,) = mem0.get_all(filters=ALICE | {"agent_id": "bot", "metadata": {"app": "travel"}})["results"]
    assert "Lisbon" in memory["memory"]
    assert (done["status"], [each["id"] for each in done["results"]]) == ("SUCCEEDED", [memory["id"]])


def test_pages_and_batches(mem0):
    ids = [add(mem0, text) for text in ("Likes tea", "Plays chess", "Owns a kayak")]
    pages = [mem0.get_all(filters=ALICE, page=number, page_size=2) for number in (1, 2)]
    assert [(page["count"], bool(page["next"]), bool(page["previous"])) for page in pages] == [
        (3, True, False),
        (3, False, True),
    ]
    assert [each["id"] for page in pages for each in page["results"]] == ids[::-1]

    with pytest.raises(MemoryNotFoundError, match=r"memories\[1\]"):
        mem0.batch_delete([{"memory_id": ids[0]}, {"memory_id": "unknown"}])
    with pytest.raises(ValidationError, match=r"memories\[1\].*secret.*went through: 1"):
        mem0.batch_update(
            [{"memory_id": ids[0], "text": "Likes coffee"}, {"memory_id": ids[1], "text": SECRET}]
        )
    mem0.batch_update([{"memory_id": ids[2], "text": "Owns a canoe"}])
    assert texts(mem0, **ALICE) == ["Likes coffee", "Owns a canoe", "Plays chess"]
    mem0.batch_delete([{"memory_id": each} for each in (ids[0], ids[1], ids[1])])
    assert texts(mem0, **ALICE) == ["Owns a canoe"]


def test_delete_all_takes_only_what_is_named(acme, mem0):
    for user_id in ("alice", "bob"):
        add(mem0, "Likes tea", user_id)
        add(mem0, "Likes tea", user_id, run_id="r1")
        add(mem0, "Has asthma", user_id, run_id="r1")  # waits for consent

    for nobody in ({"user_id": None}, {"user_id": ""}, {"user_id": "*"}, {"run_id": "r1"}, {"filters": {}}):
        with pytest.raises(ValidationError):
            mem0.delete_all(**nobody)
    deleted = mem0.delete_all(user_id="alice", run_id="r1")
    assert (deleted["message"], event(mem0, deleted)["status"]) == ("Deleted: 2.", "SUCCEEDED")
    assert texts(mem0, **ALICE) == ["Likes tea"]
    mem0.delete_all(DeleteAllMemoryOptions(filters=ALICE))
    assert (texts(mem0, **ALICE), len(texts(mem0, user_id="bob"))) == ([], 2)


def test_delete_users_erases_the_person(acme, site, mem0):
    for user_id in ("team/ann é", "bob"):
        add(mem0, "Likes tea", user_id)
    assert {"team/ann é", "bob"} <= {each["name"] for each in mem0.users()["results"]}
    modest = acme.key(permissions=["memories:read", "memories:write", "memories:delete", "subjects:erase"])
    with pytest.raises(AuthenticationError, match="subjects:list"):
        MemoryClient(api_key=modest.key, host=f"{site}/compat/mem0").delete_users(user_id="")

    mem0.delete_users(user_id="team/ann é")
    assert (texts(mem0, user_id="team/ann é"), texts(mem0, user_id="bob")) == ([], ["Likes tea"])
    assert "team/ann é" not in {each["name"] for each in mem0.users()["results"]}
    work()
    (request,) = acme.compliance.results("/privacy-requests", status="completed")
    assert ok(acme.compliance.get(f"/privacy-requests/{request['id']}"))["receipt"]["erased"]["memories"] == 1


def test_what_is_refused_or_unsupported_says_so(site, mem0):
    refusals = {
        "secret": lambda: add(mem0, f"My key is {SECRET}"),
        "holds a secret": lambda: mem0.add("I like tea", user_id="alice", metadata={"deep": {"key": SECRET}}),
        "Name the person": lambda: mem0.add("I like tea", agent_id="bot"),
        "rerank": lambda: mem0.search("tea", filters=ALICE, rerank=True),
        "show_expired": lambda: mem0.get_all(filters=ALICE, show_expired=True),
        "Only a user": lambda: mem0.delete_users(agent_id="bot"),
        "profiles": lambda: mem0.get_profile("alice"),
        "does not support this call": lambda: mem0.get_summary(ALICE),
        "It supports add": lambda: mem0.project.get(),
    }
    for words, call in refusals.items():
        with pytest.raises(ValidationError, match=words) as refusal:
            call()
        assert SECRET not in str(refusal.value)
    assert texts(mem0, **ALICE) == []
    with pytest.raises(ValueError, match="not valid"):
        MemoryClient(api_key="wrong", host=f"{site}/compat/mem0")


def test_the_async_client(acme, site):
    async def use():
        async with AsyncMemoryClient(api_key=acme.agent.key, host=f"{site}/compat/mem0") as mem0:
            for text in ("私の名前は太郎です", "我对坚果过敏"):
                await mem0.add(text, user_id="alice", infer=False)
            return (await mem0.search("太郎", filters=ALICE))["results"]

    assert [each["memory"] for each in asyncio.run(use())] == ["私の名前は太郎です"]
