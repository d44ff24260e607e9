"""Two nodes for a chat graph: one recalls before the model answers, the other learns from the turn."""

import hmac
import json
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, NotRequired, Unpack

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.channels import UntrackedValue
from langgraph.graph import MessagesState

from memsteward_client.calls import memories
from memsteward_client.calls.context import context
from memsteward_client.drivers import Options
from memsteward_client.errors import Conflict
from memsteward_client.langgraph.clients import BothClients
from memsteward_client.langgraph.people import person_in
from memsteward_client.langgraph.reading import MAX_QUERY
from memsteward_client.plans import Plan, given

State = Mapping[str, Any]
Update = dict[str, Any]

_MAX_TURNS, _MAX_CHARACTERS = 500, 200_000  # of an extraction
_MAX_SAID, _MAX_ANSWERED = 20_000, 1000  # of one message; an answer only shows what the person replies to


class MemoryState(MessagesState):
    # No checkpoint has it, or a memory that is paused or deleted would go on serving from there.
    memories: NotRequired[Annotated[str, UntrackedValue]]
    memory_trace_id: NotRequired[str | None]
    memory_turn: NotRequired[dict[str, str]]  # which turn this is, and when the graph first saw it


def with_memories(state: State, instructions: str = "") -> list[BaseMessage]:
    """Return the messages for the model, after one system message with your instructions and the memories."""
    system = "\n\n".join(filter(None, [instructions, state.get("memories")]))
    return [*([SystemMessage(system)] if system else []), *_messages(state)]


class MemstewardNodes(BothClients):
    """`recall` and `learn`, for a graph whose state is a `MemoryState`. Both work with `ainvoke` too.

    The person is `subject`, if given; else `subject` or `user_id` in the run's `configurable`; else the
    person whom the key is bound to.
    """

    def __init__(
        self,
        url: str,
        key: str,
        subject: str | None = None,
        *,
        purpose: str | None = None,
        max_tokens: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(url, key, **options)
        self._subject, self._purpose, self._max_tokens, self._key = subject, purpose, max_tokens, key
        self.recall, self.learn = self._node("recall", self._recall), self._node("learn", self._learn)

    def _node(
        self, name: str, plan: Callable[[State, RunnableConfig], Plan[Update]]
    ) -> Runnable[Any, Update]:
        def run(state: Any, config: RunnableConfig) -> Update:
            return self._blocking.perform(plan(state, config))

        async def arun(state: Any, config: RunnableConfig) -> Update:
            return await self._awaiting.perform(plan(state, config))

        return RunnableLambda(run, arun, name=name)

    def _person(self, config: RunnableConfig) -> str | None:
        return person_in(config) if self._subject is None else self._subject

    def _recall(self, state: State, config: RunnableConfig) -> Plan[Update]:
        _earlier, said = _latest_turn(_messages(state))
        query = "\n".join(each.text for each in said).strip()[-MAX_QUERY:]
        if not query:
            return {"memories": "", "memory_trace_id": None}
        found = yield from context(
            self._person(config),
            query,
            include_query=False,
            purpose=self._purpose,
            max_tokens=self._max_tokens,
        )
        return {
            "memories": found.text,
            "memory_trace_id": found.trace_id,
            "memory_turn": self._turn(state, config),
        }

    def _learn(self, state: State, config: RunnableConfig) -> Plan[Update]:
        earlier, said = _latest_turn(_messages(state))
        if not any(each.text.strip() for each in said):
            return {}
        turn = self._turn(state, config)
        turns = _turns(earlier, said, turn["said_at"])
        try:
            yield from memories.learn(
                self._person(config), turns, purpose=self._purpose, idempotency_key=turn["id"]
            )
        except Conflict as conflict:
            # The turn was handed in before, by a run that saw it at another time.
            if conflict.code != "idempotency_key_reused":
                raise
        return {}

    def _turn(self, state: State, config: RunnableConfig) -> dict[str, str]:
        """A replay keeps the turn's id and time, so it cannot bring back what has been deleted since."""
        earlier, said = _latest_turn(_messages(state))
        thread = config.get("configurable", {}).get("thread_id")
        # A replay from a thread's input gives its messages new ids.
        place = [str(thread), len(earlier)] if thread is not None else [each.id for each in said]
        facts = json.dumps([self._person(config), self._purpose, place, [each.text for each in said]])
        turn_id = hmac.new(self._key.encode(), facts.encode(), "sha256").hexdigest()
        known: dict[str, str] = state.get("memory_turn") or {}
        return (
            known if known.get("id") == turn_id else {"id": turn_id, "said_at": datetime.now(UTC).isoformat()}
        )


def _messages(state: State) -> list[BaseMessage]:
    if not isinstance(state, Mapping) or "messages" not in state:
        raise TypeError("The graph's state has no `messages`. Use MemoryState, or a subclass of it.")
    return convert_to_messages(state["messages"])


def _latest_turn(messages: list[BaseMessage]) -> tuple[list[BaseMessage], list[BaseMessage]]:
    """Return what came before the person last spoke, and the messages that they then sent in a row."""
    end = len(messages)
    while end and not isinstance(messages[end - 1], HumanMessage):
        end -= 1
    start = end
    while start and isinstance(messages[start - 1], HumanMessage):
        start -= 1
    return messages[:start], messages[start:end]


def _turns(earlier: Sequence[BaseMessage], said: Sequence[BaseMessage], said_at: str) -> list[dict[str, Any]]:
    """Earlier turns go along as context, since "don't save anything from this chat" may be among them."""
    turns: list[dict[str, Any]] = [
        _as_turn(each) | {"context_only": True}
        for each in earlier
        if isinstance(each, HumanMessage | AIMessage) and each.text.strip()
    ]
    if turns and turns[-1]["role"] == "assistant":
        turns[-1]["context_only"] = False  # a model endpoint needs the question that was answered
    turns = [*turns, *(_as_turn(each) | {"said_at": said_at} for each in said)][-_MAX_TURNS:]
    while sum(len(each["content"]) for each in turns) > _MAX_CHARACTERS:
        del turns[0]
    return turns


def _as_turn(message: BaseMessage) -> dict[str, Any]:
    if isinstance(message, AIMessage):
        return {"role": "assistant", "content": message.text[-_MAX_ANSWERED:]}
    return given(role="user", content=message.text[:_MAX_SAID], name=message.name or None)
