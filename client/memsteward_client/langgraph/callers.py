"""Who is using the store, which decides how they learn that a write did not take effect.

`put` returns nothing, and LangGraph gives a store no way to tell a tool from a node. A tool that hears
nothing tells its model "created", while an exception in LangMem's store manager ends the run. So the caller
is read from the stack.
"""

import inspect
from collections.abc import Coroutine
from contextvars import ContextVar
from enum import Enum, auto
from functools import cache
from typing import Any, TypeVar

from langchain_core.tools import BaseTool
from langgraph.prebuilt.tool_node import ToolInvocationError

from memsteward_client.errors import MemstewardError

T = TypeVar("T")


class Caller(Enum):
    PROGRAM = auto()
    TOOL = auto()  # a model waits for its answer
    MANAGER = auto()  # LangMem's, which makes several writes at once and has no one to tell


_carried: ContextVar[Caller | None] = ContextVar("memsteward_caller", default=None)


def current() -> Caller:
    if caller := _carried.get():
        return caller
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        module, function = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        if module.startswith("langgraph.pregel"):
            break  # a node is a program's own code, also in a graph that a tool runs
        if module.startswith("langmem.") and function in {"invoke", "ainvoke"}:
            return Caller.MANAGER
        if function in {"_run", "_arun"} and isinstance(frame.f_locals.get("self"), BaseTool):
            return Caller.TOOL
    return Caller.PROGRAM


async def on_behalf_of(caller: Caller, call: Coroutine[Any, Any, T]) -> T:
    """Keep the caller of a coroutine that may run as a task, where the stack no longer shows it."""
    token = _carried.set(caller)
    try:
        return await call
    finally:
        _carried.reset(token)


class _ForTheModel(ToolInvocationError):
    """The one kind of exception that a `ToolNode` hands to the model by default. Any other ends the run."""

    def __init__(self, message: str) -> None:
        Exception.__init__(self, message)
        self.message = message


def for_the_model(error: MemstewardError, message: str) -> MemstewardError:
    """Return the error in a form that reaches the model, and that an `except` for its class still takes."""
    kind: type = type(error)
    return _also_for_the_model(kind)(message, error.status, error.problem)


@cache
def _also_for_the_model(kind: type) -> type[MemstewardError]:
    return type(kind.__name__, (kind, _ForTheModel), {})
