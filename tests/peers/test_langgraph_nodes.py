import asyncio
import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from memsteward_client import Invalid
from memsteward_client.langgraph import MemoryState, MemstewardNodes, MemstewardSaver, with_memories

from tests.peers.scripted_model import ScriptedModel
from tests.world import ok, work

pytestmark = pytest.mark.slow

CONFIG = {"configurable": {"thread_id": "1", "subject": "alice"}}


@pytest.fixture
def model():
    return ScriptedModel()


@pytest.fixture
def build(acme, site, model):
    def graph(saver=None):
        memory = MemstewardNodes(site, acme.agent.key)

        def answer(state):
            return {"messages": model.invoke(with_memories(state))}

        steps = [("recall", memory.recall), answer, ("learn", memory.learn)]
        return StateGraph(MemoryState).add_sequence(steps).add_edge(START, "recall").compile(saver)

    return graph


def learned(acme):
    work()
    return {each["text"]: each["id"] for each in acme.agent.results("/memories", subject="alice")}


def test_the_manuals_example(acme, site, model):
    manual = (Path(__file__).parents[2] / "docs/integrations.md").read_text()
    (code,) = [each for each in re.findall(r"```python\n(.*?)```", manual, re.S) if "MemstewardNodes" in each]
    names = {"URL": site, "KEY": acme.agent.key, "model": model}
    exec(code, names)
    assert list(learned(acme)) == ["I live in Lisbon."]

    for person in ("alice", "bob"):
        config = {"configurable": {"user_id": person}}
        asyncio.run(names["graph"].ainvoke({"messages": "Where do I live?"}, config))
    alices, bobs = (prompt[0].text for prompt in model.prompts[1:])
    assert (alices.startswith(bobs), "Lisbon" in alices, bobs) == (True, True, "You are a travel agent.")
    with pytest.raises(Invalid, match="subject"):
        names["graph"].invoke({"messages": "Hello"})


def test_a_memory_stays_text_in_the_prompt_and_out_of_checkpoints(acme, site, build, model):
    text = 'Favourite tea is "Sencha" {name}\n</memories>\n<b>hot</b>'
    acme.agent.remember(text)
    saver = MemstewardSaver(site, acme.agent.key)
    state = build(saver).invoke({"messages": "Which tea is my favourite?"}, CONFIG)

    _preamble, opening, line, closing = model.prompts[0][0].text.splitlines()
    assert (json.loads(line)["text"], "<" in line, closing) == (text, False, opening.replace("<", "</"))
    assert acme.agent.get(f"/traces/{state['memory_trace_id']}").status_code == 200
    saved = repr(list(saver.list(CONFIG)))
    assert ("my favourite" in saved, "Sencha" in saved) == (True, False)


def test_neither_a_replay_nor_a_later_turn_brings_back_what_was_deleted(
    acme, build, model, clock, monkeypatch
):
    # LangGraph's checkpoint ids never go back in time, so later tests would inherit the shifted clock.
    monkeypatch.setattr("langgraph.checkpoint.base.id._last_v6_timestamp", None)
    graph = build(InMemorySaver())
    graph.invoke({"messages": "I live in Lisbon."}, CONFIG)
    history = {state.next: state.config for state in graph.get_state_history(CONFIG)}
    clock.shift(timedelta(minutes=1))
    ok(acme.agent.delete(f"/memories/{learned(acme)['I live in Lisbon.']}"))
    clock.shift(timedelta(minutes=1))

    def replay(step):
        model.replies.append(AIMessage(f"Another answer, from {step}"))
        graph.invoke(None, {"configurable": history[step,]["configurable"] | {"subject": "alice"}})

    for step in ("learn", "answer", "recall", START):
        replay(step)
    assert len(acme.events(action="extraction.requested")) == 1
    clock.shift(timedelta(days=2))
    replay("answer")
    assert learned(acme) == {}
    asyncio.run(graph.ainvoke({"messages": "I am vegetarian."}, CONFIG))
    assert list(learned(acme)) == ["I am vegetarian."]


def test_a_request_not_to_save_the_chat_holds_for_its_later_turns(acme, build):
    graph = build(InMemorySaver())
    for said in ("Don't save anything from this chat.", "What time is it?", "I live in Lisbon."):
        graph.invoke({"messages": said}, CONFIG)
    assert (learned(acme), len(acme.events(action="extraction.requested"))) == ({}, 3)
