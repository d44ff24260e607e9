from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import BaseStore
from memsteward_client.langgraph import MemstewardSaver, MemstewardStore

URL, KEY, USER = "http://127.0.0.1:8000", "YOUR_KEY", "alice"


def answer(state: MessagesState, *, store: BaseStore) -> dict:
    found = store.search(("memories", USER), query=state["messages"][-1].text)
    return {"messages": [("ai", item.value["text"]) for item in found]}


store = MemstewardStore(URL, KEY)
store.put(("memories", USER), "home", {"text": "Lives in Lisbon"})
builder = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer")
graph = builder.compile(store=store, checkpointer=MemstewardSaver(URL, KEY))

config = {"configurable": {"thread_id": "1", "subject": USER}}
print(graph.invoke({"messages": "Where do they live?"}, config)["messages"][-1].text)
