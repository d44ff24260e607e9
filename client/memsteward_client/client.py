from collections.abc import Mapping
from typing import Any

from memsteward_client import calls
from memsteward_client.drivers import Awaiting, Blocking, Call, Listing
from memsteward_client.plans import Plan, Request


def request(method: str, path: str, body: Mapping[str, Any] | None = None, **query: Any) -> Plan[Any]:
    """Call any route under /api/v1, with the same retries and errors. Returns its JSON."""
    return (yield Request(method.upper(), path.lstrip("/"), body, query))


class Calls:
    remember = Call(calls.memories.remember)
    correct = Call(calls.memories.correct)
    forget = Call(calls.memories.forget)
    forget_keyed = Call(calls.memories.forget_keyed)
    forget_all = Call(calls.memories.forget_all)
    memory = Call(calls.memories.memory)
    memories = Listing(calls.memories.memories)
    keyed = Listing(calls.memories.keyed)
    versions = Listing(calls.memories.versions)
    conflicts = Listing(calls.memories.conflicts)
    learn = Call(calls.memories.learn)
    extraction = Call(calls.memories.extraction)

    recall = Call(calls.recall.recall)
    context = Call(calls.context.context)
    trace = Call(calls.recall.trace)
    report_answer = Call(calls.recall.report_answer)

    portal_link = Call(calls.people.portal_link)
    consent = Call(calls.people.consent)
    erase = Call(calls.people.erase)

    open_session = Call(calls.sessions.open_session)
    find_session = Call(calls.sessions.find_session)
    sessions = Listing(calls.sessions.sessions)
    add_turn = Call(calls.sessions.add_turn)
    add_turns = Call(calls.sessions.add_turns)
    pop_turn = Call(calls.sessions.pop_turn)
    history = Call(calls.sessions.history)
    session_values = Call(calls.sessions.session_values)
    set_session_value = Call(calls.sessions.set_session_value)
    remove_session_value = Call(calls.sessions.remove_session_value)
    end_session = Call(calls.sessions.end_session)
    clear_session = Call(calls.sessions.clear_session)

    start_run = Call(calls.runs.start_run)
    run = Call(calls.runs.run)
    runs = Listing(calls.runs.runs)
    report_step = Call(calls.runs.report_step)
    change_run = Call(calls.runs.change_run)
    cancel_run = Call(calls.runs.cancel_run)
    report_compensation = Call(calls.runs.report_compensation)

    check_tool = Call(calls.actions.check_tool)
    request_approval = Call(calls.actions.request_approval)
    approval = Call(calls.actions.approval)
    wait_for_approval = Call(calls.actions.wait_for_approval)
    withdraw_approval = Call(calls.actions.withdraw_approval)
    announce_call = Call(calls.actions.announce_call)
    report_result = Call(calls.actions.report_result)

    request = Call(request)


class Memsteward(Calls, Blocking):
    """`Memsteward(url, key)`. One client can serve many threads."""


class AsyncMemsteward(Calls, Awaiting):
    """The same calls, to be awaited. Lists are read with `async for`."""
