import asyncio
import json

import pytest
from agents import Agent, Runner, SessionSettings
from agents.models.multi_provider import MultiProvider
from agents.testing import ScriptedModel, assistant_message, function_call
from memsteward_client import AsyncMemsteward
from memsteward_client.openai_agents import MemstewardSession, memory_tools
from openai.types.responses import ResponseReasoningItem

from tests.memsteward.operations.local.running import closed_url
from tests.workflows.state.sessions.test_opaque import ciphertext, photo
from tests.world import SECRET

pytestmark = pytest.mark.slow

CALL_ID = "call_Xq3Lw8Vn2Tb7Rk5Hd9Mf1Jp4"


def using(tool, answer, **arguments):
    return ScriptedModel([[function_call(tool, arguments, call_id=CALL_ID)], [assistant_message(answer)]])


def tool_output(model):
    return json.loads(model.last_call.input[-1]["output"])


def test_the_snippet(acme, snippet, capsys, monkeypatch):
    model = using("remember", "Noted.", text="Lives in Lisbon")
    monkeypatch.setattr(MultiProvider, "get_model", lambda provider, name: model)
    with asyncio.Runner() as runner:
        runner.get_loop()  # for the SDK's `run_sync`, which would otherwise leave one open
        exec(snippet("openai_agent.py"), {})
    assert capsys.readouterr().out == "Noted.\n"
    assert acme.agent.recalled("Where do they live?") == ["Lives in Lisbon"]


def test_the_runner_keeps_its_conversation_and_uses_the_tools(acme, site):
    client = AsyncMemsteward(site, acme.agent.key)
    tools = memory_tools(client, lambda context: context["user"])
    assert [list(tool.params_json_schema["properties"]) for tool in tools] == [["text"], ["query"]]

    def run(model, user, words):
        agent, session = Agent("Assistant", model=model, tools=tools), MemstewardSession(client, user, "s1")
        return asyncio.run(Runner.run(agent, words, context={"user": user}, session=session))

    first = run(using("remember", "Noted.", text="Lives in Lisbon"), "alice", "I live in Lisbon.")
    run(model := using("recall", "In Lisbon.", query="Where do they live?"), "alice", "Where do I live?")
    assert model.first_call.input[:-1] == first.to_input_list()
    assert [each["text"] for each in tool_output(model)["memories"]] == ["Lives in Lisbon"]

    run(model := using("recall", "No idea.", query="Where do they live?"), "bob", "Where do I live?")
    assert (len(model.first_call.input), tool_output(model)) == (1, {"memories": []})
    run(model := using("remember", "I cannot.", text=f"The key is {SECRET}"), "bob", f"Remember {SECRET}")
    assert tool_output(model)["outcome"] == "rejected"
    assert SECRET not in json.dumps(asyncio.run(MemstewardSession(client, "bob", "s1").get_items()))


def test_the_session_protocol(acme, site):
    items = [{"role": "user", "content": f"Message {number}"} for number in range(502)]

    async def use(session):
        assert (await session.get_items(), await session.pop_item()) == ([], None)
        await session.add_items(items)
        assert await session.get_items() == items[-3:]
        assert (await session.get_items(1000), await session.get_items(0)) == (items, [])
        assert await session.pop_item() == items[-1]
        assert await session.get_items(1) == items[-2:-1]
        await session.clear_session()
        assert await session.get_items() == []

    client = AsyncMemsteward(site, acme.agent.key)
    asyncio.run(use(MemstewardSession(client, "alice", "s1", session_settings=SessionSettings(limit=3))))


def test_reasoning_and_photos_reach_the_next_turn_whole_and_a_dead_link_does_not(acme, site):
    session = MemstewardSession(AsyncMemsteward(site, acme.agent.key), "alice", "s1")
    reasoning = ResponseReasoningItem(id="rs_1", type="reasoning", summary=[], encrypted_content=ciphertext())
    signed = f"https://files.example/cat.jpg?X-Amz-Signature={'5d41402abc4b2a76' * 4}"
    images = [
        {"type": "input_image", "detail": "auto", "image_url": each} for each in (photo(900_000), signed)
    ]

    def run(model, said):
        return asyncio.run(Runner.run(Agent("Assistant", model=model), said, session=session))

    run(ScriptedModel([[reasoning, assistant_message("Two cats.")]]), [{"role": "user", "content": images}])
    run(model := ScriptedModel([[assistant_message("Grey.")]]), "Of what colour?")
    question, thought, *_rest = model.first_call.input
    assert (question["content"][0], thought["encrypted_content"]) == (images[0], ciphertext())
    assert question["content"][1]["type"] == "input_text"


def test_an_agent_answers_through_an_outage():
    client = AsyncMemsteward(closed_url(), "key", carry_on=True)
    model = using("recall", "I cannot check.", query="Where do they live?")
    asyncio.run(Runner.run(Agent("Assistant", model=model, tools=memory_tools(client, "alice")), "Where?"))
    assert "unavailable" in tool_output(model)["error"]
