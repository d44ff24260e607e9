import asyncio
import json

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.world import SECRET

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_official_client_uses_every_tool_with_the_snippets_settings(acme, snippet, mode, version):
    server = json.loads(snippet("mcp.json"))["mcpServers"]["memsteward"]

    async def converse(client):
        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            assert json.loads(result.content[0].text) == result.structured_content
            return result.structured_content

        assert client.protocol_version == version
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["remember", "recall", "list", "correct", "forget"]

        home = await call("remember", text="Lives in Lisbon", source="user_statement")
        await call("remember", text="Plays chess")
        assert (await call("remember", text="Has asthma"))["outcome"] == "pending_consent"
        refused = await client.call_tool("remember", {"text": f"The key is {SECRET}"})
        assert refused.is_error
        assert "secret" in refused.content[0].text

        await call("correct", id=home["id"], text="Lives in Porto")
        assert (await call("recall", query="Where do they live?"))["memories"][0]["text"] == "Lives in Porto"
        first = await call("list", limit=1)
        second = await call("list", limit=1, cursor=first["next_cursor"])
        assert [page["memories"][0]["text"] for page in (first, second)] == ["Plays chess", "Lives in Porto"]
        await call("forget", id=home["id"])

    async def connect():
        async with (
            httpx2.AsyncClient(headers=server["headers"]) as http,
            Client(streamable_http_client(server["url"], http_client=http), mode=mode) as client,
        ):
            await converse(client)

    asyncio.run(connect())
    assert [each["text"] for each in acme.agent.results("/memories", subject="alice")] == ["Plays chess"]
