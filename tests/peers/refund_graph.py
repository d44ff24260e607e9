"""A graph that stops for an answer. Run as a program, it resumes thread 7 with that answer."""

import json
import operator
import sys
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt
from memsteward_client.langgraph import MemstewardSaver


class State(TypedDict):
    log: Annotated[list[str], operator.add]


def build(saver):
    asking = StateGraph(State).add_node("ask", lambda state: {"log": [interrupt("Refund?")]})
    graph = StateGraph(State)
    graph.add_node("look_up", lambda state: {"log": ["looked up"]})
    graph.add_node("asking", asking.add_edge(START, "ask").compile())
    graph.add_node("pay", lambda state: {"log": ["paid"]})
    graph.add_edge(START, "look_up").add_edge(START, "asking").add_edge(["look_up", "asking"], "pay")
    return graph.compile(checkpointer=saver)


if __name__ == "__main__":
    url, key, answer = sys.argv[1:]
    final = build(MemstewardSaver(url, key)).invoke(
        Command(resume=answer), {"configurable": {"thread_id": "7"}}
    )
    print(json.dumps(final["log"]))
