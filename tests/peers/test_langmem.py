import asyncio
import json
import re
import socket

import pytest
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langmem import create_manage_memory_tool, create_memory_store_manager, create_search_memory_tool
from memsteward_client.langgraph import MemstewardStore
from pydantic import BaseModel

from tests.peers.scripted_model import ScriptedModel, calling
from tests.world import SECRET, ok

pytestmark = pytest.mark.slow

NAMESPACE, ALICE = ("memories", "{langgraph_user_id}"), ("memories", "alice")
CONFIG = {"configurable": {"langgraph_user_id": "alice"}}


class Triple(BaseModel):
    """A fact."""

    subject: str
    predicate: str
    object: str


@pytest.fixture
def store(acme, site):
    with MemstewardStore(site, acme.agent.key, shared={("teams",): "team"}) as made:
        yield made


@pytest.fixture(params=["blocking", "async"])
def run(request):
    with asyncio.Runner() as runner:

        def invoke(runnable, said):
            state = {"messages": [{"role": "user", "content": said}]}
            if request.param == "async":
                return runner.run(runnable.ainvoke(state, CONFIG))
            return runnable.invoke(state, CONFIG)

        yield invoke


def answers(run, store, *calls, namespace=NAMESPACE):
    """Return what the model is told of each call, in an agent that is set up as LangMem's manual has it."""
    model = ScriptedModel(replies=[calling(each) for each in calls])
    tools = [create_manage_memory_tool(namespace), create_search_memory_tool(namespace)]
    assert run(create_agent(model, tools, store=store), "Hello")["messages"][-1].text == "Done"
    return [each.text for each in model.prompts[-1] if isinstance(each, ToolMessage)]


def manage(content=None, **args):
    return "manage_memory", {"content": content, **args}


def kept(acme):
    return sorted(each["text"] for each in acme.agent.results("/memories", subject="alice"))


def id_of(text, prompt):
    """Return the id under which the store manager shows a memory to its model."""
    return re.search(rf"<instance id=(\w+)[^<]*{text}", "".join(each.text for each in prompt))[1]


def patching(old, new):
    patches = [{"op": "replace", "path": "/content", "value": new}]
    return lambda prompt: calling(
        ("PatchDoc", {"json_doc_id": id_of(old, prompt), "planned_edits": "", "patches": patches})
    )


def test_the_model_hears_what_became_of_each_write_and_the_run_goes_on(acme, store, run):
    rule = acme.share("Refunds take five days")
    guess = acme.agent.remember("Lives in Lisbon", source="model_inference")
    created, secret, waits, again, long, moved, found, deleted, proposed = answers(
        run,
        store,
        manage("Likes tea"),
        manage(f"Their key is {SECRET}"),
        manage("Has asthma"),
        manage("Has asthma"),
        manage("Likes tea. " * 1000),
        manage("Lives in Porto", action="update", id=guess),
        ("search_memory", {"query": "How long do refunds take?"}),
        manage(action="delete", id=rule),
        manage("Refunds take three days", action="update", id=rule),
    )
    assert created.startswith("created memory")
    assert (secret.startswith("Not saved"), "secret" in secret, SECRET in secret) == (True, True, False)
    assert waits.startswith("Not in use yet: it waits for the person's consent")
    assert (again, long[:9], moved) == (waits, "Not saved", f"updated memory {guess}")
    assert [(hit["key"], hit["value"]["text"]) for hit in json.loads(found)] == [
        (rule, "Refunds take five days")
    ]
    assert deleted.startswith("Not deleted")
    assert proposed.startswith("Not saved: Other people rely on this memory")
    assert kept(acme) == ["Likes tea", "Lives in Porto"]


def test_the_model_hears_that_reviewers_turned_a_proposal_down(acme, store, run, caplog):
    def propose():
        return answers(run, store, manage("Refunds take a month"), namespace=("teams", "support"))[0]

    assert "waits for review" in propose()
    ok(acme.admin.decide(acme.admin.results("/reviews")[0], "reject", reason="Untrue"))
    assert propose().startswith("Not saved")
    assert "rejected_before" in caplog.text
    (other,) = answers(run, store, manage("Refunds take a week"), namespace=("teams", "support"))
    assert "waits for review" in other


def test_the_model_hears_of_a_write_that_was_dropped_in_an_outage(run):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        store = MemstewardStore(f"http://127.0.0.1:{deaf.getsockname()[1]}", "key", carry_on=True)
        assert answers(run, store, manage("Likes tea")) == ["Not saved: memory is unavailable for now."]
        store.put(ALICE, "1", {"text": "Likes tea"})


def test_a_node_is_not_stopped_by_a_wait_even_in_a_graph_that_a_tool_runs(store):
    def note(state):
        store.put(ALICE, "health", {"text": "Has asthma"})
        return {"messages": "Went on"}

    @tool
    def delegate() -> str:
        """Run another graph."""
        graph = StateGraph(MessagesState).add_node(note).add_edge(START, "note").compile()
        return graph.invoke({})["messages"][-1].text

    assert delegate.invoke({}) == "Went on"


@pytest.mark.parametrize(
    ("schemas", "first", "text"),
    [
        (None, ("Memory", {"content": "Prefers dark mode"}), "Prefers dark mode"),
        (
            [Triple],
            ("Triple", {"subject": "Alice", "predicate": "prefers", "object": "dark mode"}),
            "content: {",
        ),
    ],
)
def test_the_store_manager_goes_on_after_a_correction_in_the_portal(acme, store, run, schemas, first, text):
    model = ScriptedModel(replies=[calling(first)])
    manager = create_memory_store_manager(model, schemas=schemas, namespace=NAMESPACE, store=store)
    run(manager, "I prefer dark mode")
    (memory,) = acme.agent.results("/memories", subject="alice")
    assert memory["text"].startswith(text)

    acme.portal().post(f"/portal/memories/{memory['id']}/correct", {"text": "Prefers light mode"})
    model.replies.append(patching("Prefers light mode", "Prefers blue mode"))
    # With schemas of the program's own, LangMem has the model mend a patch to plain text, and then drops it.
    mending = {
        "json_doc_id": "",
        "planned_edits": "",
        "patches": [{"op": "add", "path": "/subject", "value": "Alice"}],
    }
    model.replies += [calling(("PatchFunctionErrors", mending)) for _ in range(3)]
    run(manager, "Which mode do I prefer?")
    assert id_of("Prefers light mode", model.prompts[1])
    assert kept(acme) == ["Prefers light mode"], "the person's word outranks the model's"
    assert len(manager.search(query="mode", config=CONFIG)) == 1


def test_an_item_whose_text_lists_its_fields_keeps_its_value(acme, store):
    value = {"kind": "Memory", "content": {"content": "Prefers dark mode"}}
    text = 'content: {"content": "Prefers dark mode"}\nkind: Memory'
    acme.agent.remember(text, key="langgraph/memories/~/1", value=value, metadata={"text_field": "text"})
    assert store.get(ALICE, "1").value == value


def test_the_store_manager_works_on_governed_memories_and_outlasts_refusals(acme, store, run):
    acme.agent.remember("Drinks tea at breakfast", source="model_inference")
    acme.share("Support drinks tea at four")

    def reply(prompt):
        change = patching("Drinks tea at breakfast", "Drinks tea at night")(prompt).tool_calls[0]
        return calling(
            ("Memory", {"content": f"Their key is {SECRET}"}),
            ("RemoveDoc", {"json_doc_id": id_of("Support drinks", prompt)}),
            ("Memory", {"content": "Has asthma"}),
            ("Memory", {"content": "Plays chess"}),
            (change["name"], change["args"]),
        )

    model = ScriptedModel(replies=[reply])
    manager = create_memory_store_manager(model, namespace=NAMESPACE, store=store, enable_deletes=True)
    run(manager, "When do I drink tea? " * 400)
    assert kept(acme) == ["Drinks tea at night", "Plays chess"]
    assert len(acme.agent.results("/memories", scope="team")) == 1
