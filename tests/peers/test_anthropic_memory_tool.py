import asyncio
import json
from datetime import timedelta
from functools import partial

import anthropic
import httpx2
import pytest
from anthropic.lib.tools import ToolError
from memsteward_client import AsyncMemsteward, Memsteward
from memsteward_client.anthropic import AsyncMemstewardMemoryTool, MemstewardMemoryTool

from tests.world import SECRET, ok

pytestmark = pytest.mark.slow

PATH = "/memories/about.md"
TICKET = "Ticket #4521 is still open"


@pytest.fixture
def tool(acme, site):
    made = MemstewardMemoryTool(Memsteward(site, acme.agent.key), "alice")
    return lambda command, path=PATH, **more: made.call({"command": command, "path": path, **more})


def lines(tool, path=PATH, **more):
    return [line.partition("\t")[2] for line in tool("view", path, **more).split("\n")[1:]]


def remembered(acme):
    return {each["key"]: each["text"] for each in acme.agent.results("/memories", subject="alice")}


def test_the_snippet_with_the_sdks_own_runner(acme, snippet, capsys, monkeypatch):
    def create(text):
        arguments = {"command": "create", "path": PATH, "file_text": text}
        return {"type": "tool_use", "id": "toolu_1", "name": "memory", "input": arguments}

    script, sent = (
        [create(f"Key: {SECRET}"), create("Lives in Lisbon\n"), {"type": "text", "text": "Noted."}],
        [],
    )

    def model(request):
        sent.append(json.loads(request.content))
        block = script.pop(0)
        message = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "content": [block],
        }
        stop = {
            "stop_reason": "tool_use" if script else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }
        return httpx2.Response(200, json=message | stop)

    scripted = httpx2.Client(transport=httpx2.MockTransport(model))
    monkeypatch.setattr(
        anthropic, "Anthropic", partial(anthropic.Anthropic, api_key="made-up", http_client=scripted)
    )
    exec(snippet("anthropic_tool.py"), {})

    assert capsys.readouterr().out == "Noted.\n"
    assert sent[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    assert [bool(each["messages"][-1]["content"][0].get("is_error")) for each in sent[1:]] == [True, False]
    assert remembered(acme) == {PATH: "Lives in Lisbon"}


def test_files_are_edited_moved_and_deleted_as_memories(acme, site, tool):
    assert tool("view", "/memories") == "/memories is empty."
    tool("create", file_text="\n  Likes tea\nPlays chess\n")
    tool("str_replace", old_str="tea", new_str="Tea")
    tool("insert", insert_line=2, insert_text="Owns a kayak\n")
    assert lines(tool) == ["", "  Likes Tea", "Owns a kayak", "Plays chess"]
    assert lines(tool, view_range=[3, -1]) == ["Owns a kayak", "Plays chess"]

    tool("create", "/memories/people/sam.md", file_text="Sam is their brother")
    tool("rename", old_path=PATH, new_path="/memories/people/me.md")
    tool("rename", old_path="/memories/people/", new_path="/memories/family")
    assert (
        lines(tool, "/memories")
        == sorted(remembered(acme))
        == ["/memories/family/me.md", "/memories/family/sam.md"]
    )

    bobs = AsyncMemstewardMemoryTool(AsyncMemsteward(site, acme.agent.key), "bob")
    assert asyncio.run(bobs.call({"command": "view", "path": "/memories"})) == "/memories is empty."
    tool("str_replace", "/memories/family/sam.md", old_str="Sam is their brother", new_str="")
    assert list(remembered(acme)) == ["/memories/family/me.md"]
    tool("delete", "/memories/family")
    assert (remembered(acme), lines(tool, "/memories")) == ({}, [])


def test_the_whole_file_is_screened_after_each_edit(acme, tool):
    tool("create", file_text=f"Their reference starts {SECRET[:8]}")
    with pytest.raises(ToolError, match="secret"):
        tool("str_replace", old_str="proj-", new_str=SECRET[3:])
    assert "until the person has agreed" in tool("insert", insert_line=1, insert_text="Has asthma")
    assert lines(tool) == [f"Their reference starts {SECRET[:8]}"]


def test_working_notes_are_short_lived(acme, site, tool, clock):
    assert "this session only" in tool("create", "/memories/task.md", file_text=TICKET)
    tool("create", file_text="Likes tea")
    tool("insert", insert_line=1, insert_text=TICKET)
    assert (lines(tool), lines(tool, "/memories/task.md")) == (["Likes tea", TICKET], [TICKET])
    assert remembered(acme) == {PATH: "Likes tea"}

    clock.shift(timedelta(hours=25))
    assert (lines(tool), lines(tool, "/memories")) == (["Likes tea"], [PATH])

    tool("insert", insert_line=1, insert_text=TICKET)
    ok(acme.agent.delete("/memories", subject="alice"))
    assert lines(tool, "/memories") == [], "a note does not keep a deleted memory's words in view"

    stateless = Memsteward(site, acme.key(permissions=["memories:read", "memories:write"]).key)
    with pytest.raises(ToolError, match="current ticket"):
        MemstewardMemoryTool(stateless, "alice").call(
            {"command": "create", "path": PATH, "file_text": TICKET}
        )


def test_a_models_mistakes_come_back_as_tool_errors(acme, tool):
    tool("create", "/memories/a/b.md", file_text="Likes tea and tea")
    file = "/memories/a/b.md"
    mistakes = [
        ("inside /memories", "view", "/memories/../etc", {}),
        ("inside /memories", "create", "/memories2/a", {"file_text": "Likes jazz"}),
        ("has to be text", "view", None, {}),
        ("has to be text", "create", PATH, {}),
        ("commands are", "append", PATH, {}),
        ("nothing at", "delete", PATH, {}),
        ("cannot be deleted", "delete", "/memories/", {}),
        ("is a folder", "create", "/memories/a", {"file_text": "Likes jazz"}),
        ("2 times", "str_replace", file, {"old_str": "tea", "new_str": "jazz"}),
        ("from 0 to 1", "insert", file, {"insert_line": 5, "insert_text": "Likes jazz"}),
        ("two line numbers", "view", file, {"view_range": [0]}),
        ("cannot be moved", "rename", None, {"old_path": "/memories/a", "new_path": "/memories/a/c"}),
        ("exists already", "rename", None, {"old_path": file, "new_path": "/memories/a"}),
        ("8000", "create", PATH, {"file_text": "tea " * 3000}),
    ]
    for words, command, path, more in mistakes:
        with pytest.raises(ToolError, match=words):
            tool(command, path, **more)
    assert remembered(acme) == {file: "Likes tea and tea"}
