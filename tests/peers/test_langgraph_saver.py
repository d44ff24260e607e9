import asyncio
import json
import os
import subprocess
import sys
from typing import Annotated, TypedDict

import pytest
from langchain_core.messages import AIMessage
from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from memsteward_client import Conflict, Invalid
from memsteward_client.langgraph import MemstewardSaver, threads

from tests.peers import refund_graph
from tests.workflows.compliance.privacy.desk import unpacked
from tests.world import ok, work
from workflows.models.threads import Thread, ThreadCheckpoint, ThreadWrite

pytestmark = pytest.mark.slow


def run_config(**more):
    return {"configurable": {"thread_id": "7", **more}}


def test_the_conformance_suite(acme, site):
    @checkpointer_test(name="MemstewardSaver")
    async def saver():
        async with MemstewardSaver(site, acme.agent.key, subject="alice") as made:
            yield made

    report = asyncio.run(validate(saver))
    assert [failure for result in report.results.values() for failure in result.failures] == []
    assert report.passed_all_base()
    assert sum(result.tests_passed for result in report.results.values()) >= 81
    assert all(result.detected and result.passed for result in report.results.values())


def test_a_graph_resumes_in_another_process_and_goes_when_its_person_is_erased(acme, site, monkeypatch):
    saver = MemstewardSaver(site, acme.agent.key)
    graph = refund_graph.build(saver)
    assert graph.invoke({"log": []}, run_config(subject="alice"))["__interrupt__"][0].value == "Refund?"

    resumed = subprocess.check_output(
        [sys.executable, refund_graph.__file__, site, acme.agent.key, "yes"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    assert sorted(json.loads(resumed)) == ["looked up", "paid", "yes"]
    history = list(graph.get_state_history(run_config(subject="alice")))
    monkeypatch.setattr(threads, "_PAGE", 2)
    assert list(graph.get_state_history(run_config(subject="alice"))) == history
    assert [state.next for state in history[:2]] == [(), ("pay",)]

    graph.invoke({"log": []}, run_config(user_id="bob"))
    assert {each.config["configurable"]["subject"] for each in saver.list(None)} == {"alice", "bob"}
    request = ok(acme.compliance.post("/privacy-requests", {"subject": "alice", "type": "erasure"}))
    ok(acme.compliance.post(f"/privacy-requests/{request['id']}/approve"))
    assert graph.get_state(run_config(subject="alice")).values == {}
    work()

    (bob,) = acme.admin.results("/subjects", subject="bob")
    with acme.entered():
        for model in (Thread, ThreadCheckpoint, ThreadWrite):
            assert {str(row.subject_id) for row in model.objects.all()} == {bob["id"]}
    assert "paid" in graph.invoke(Command(resume="yes"), run_config(user_id="bob"))["log"]


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
def test_an_async_graph_with_a_large_state(acme, site, durability):
    graph, large = refund_graph.build(MemstewardSaver(site, acme.key(subject="alice").key)), "é\0" * 400_000

    async def run():
        await graph.ainvoke({"log": []}, run_config(), durability=durability)
        await graph.ainvoke(Command(resume=large), run_config(), durability=durability)
        return (await graph.aget_state(run_config())).values["log"]

    assert set(asyncio.run(run())) == {"looked up", large, "paid"}


def test_a_thread_needs_a_person_and_stays_deleted(acme, site, monkeypatch):
    monkeypatch.setattr(threads, "_PAUSES_FOR_THE_THREAD", [0.01])
    saver = MemstewardSaver(site, acme.agent.key)
    builder = StateGraph(refund_graph.State).add_node("step", lambda state: saver.delete_thread("7"))
    graph = builder.add_edge(START, "step").compile(checkpointer=saver)

    with pytest.raises(Invalid, match="subject"):
        graph.invoke({"log": []}, run_config(), durability="exit")
    with pytest.raises(ValueError, match="user_id is empty"):
        graph.invoke({"log": []}, run_config(user_id=None))
    monkeypatch.setattr(threads, "_PAUSES_FOR_THE_THREAD", [0.5, 1])
    with pytest.raises(Conflict, match="deleted"):
        graph.invoke({"log": ["private"]}, run_config(subject="alice"), durability="sync")
    assert list(saver.list(None)) == []


def test_a_person_reads_a_graphs_messages_and_values_in_their_package(acme, site):
    class State(MessagesState):
        desk: str

    def answer(state):
        call = {"id": "1", "name": "book", "args": {"floor": 3}}
        return {"messages": [AIMessage("Booking it now", tool_calls=[call])], "desk": "By the window"}

    graph = StateGraph(State).add_node(answer).add_edge(START, "answer")
    graph = graph.compile(checkpointer=MemstewardSaver(site, acme.agent.key, subject="alice"))
    graph.invoke({"messages": [("user", "Ein Tisch, bitte")]}, run_config())

    data, page = unpacked(acme.portal().post("/portal/data/download/access"))
    assert [page.count(each) for each in ("Ein Tisch, bitte", "Booking it now", "By the window")] == [1, 1, 1]
    assert ("book {&quot;floor&quot;: 3}" in page, "base64" in page, "branch:" in page) == (
        True,
        False,
        False,
    )
    last = data["workflows.threadcheckpoint"][-1]
    assert [each["content"] for each in last["decoded"]["values"]["messages"]] == [
        "Ein Tisch, bitte",
        "Booking it now",
    ]
    assert "base64" in last["data"]


def test_a_graph_goes_on_after_pruning_copying_and_the_deletion_of_a_run(acme, site):
    def extended(log, batches):
        return [*log, *(each for batch in batches for each in batch)]

    class State(TypedDict):
        log: Annotated[list, DeltaChannel(extended, snapshot_frequency=5)]

    saver = MemstewardSaver(site, acme.agent.key)
    builder = StateGraph(State).add_node("step", lambda state: {"log": ["ok"]}).add_edge(START, "step")
    graph, config = builder.compile(checkpointer=saver), run_config(subject="alice")
    for turn in range(4):
        log = graph.invoke({"log": [turn]}, config)["log"]
    before = len(list(saver.list(config)))

    saver.prune(["7"])
    assert 1 < len(list(saver.list(config))) < before
    assert graph.get_state(config).values["log"] == log == [0, "ok", 1, "ok", 2, "ok", 3, "ok"]
    saver.copy_thread("7", "8")
    assert graph.invoke({"log": [4]}, run_config(subject="alice", thread_id="8"))["log"] == [*log, 4, "ok"]

    graph.invoke({"log": [5]}, config | {"metadata": {"run_id": "regretted"}})
    saver.delete_for_runs(["regretted"])
    assert graph.get_state(config).values["log"] == log
    with pytest.raises(TypeError, match="list of ids"):
        saver.prune("78", strategy="delete")
    with pytest.raises(ValueError, match="keep_latest"):
        saver.prune(["7"], strategy="oldest")
