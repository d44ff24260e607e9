"""MCP on the wire. tests/peers/ runs the official client."""

import json

from django.test import Client

from tests.world import SECRET, ok

STATELESS = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}


def post(api, body, **headers):
    data = body if isinstance(body, str) else json.dumps(body)
    return Client().post(
        "/mcp", data, "application/json", headers={"Authorization": f"Bearer {api.key}", **headers}
    )


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def call(api, person, tool, **arguments):
    headers = {"Memsteward-Subject": person} if person else {}
    result = ok(post(api, rpc("tools/call", name=tool, arguments=arguments), **headers))["result"]
    return result["content"][0]["text"] if result["isError"] else result["structuredContent"]


def test_the_person_comes_from_the_key_or_the_host_and_confines_every_tool(acme, globex):
    memory_id, shared_id = acme.agent.remember("Likes tea"), acme.share("Refunds take five days")
    acme.agent.remember("Plays chess", "bob")
    globex.agent.remember("Plays golf")
    bob, missing = acme.key(subject="bob"), "There is nothing here, or it is not yours to see."

    for api, person in ((acme.agent, "bob"), (acme.agent, "carol"), (bob, None), (globex.agent, "alice")):
        assert call(api, person, "correct", id=memory_id, text="Likes jazz") == missing
        assert call(api, person, "forget", id=memory_id) == missing
        assert "tea" not in json.dumps([call(api, person, "recall", query="tea"), call(api, person, "list")])
    assert call(bob, "alice", "list") == missing
    assert "Memsteward-Subject" in call(acme.agent, None, "forget", id=memory_id)
    assert "subject: Unknown field" in call(acme.agent, "bob", "recall", query="tea", subject="alice")
    assert "admin" in call(acme.agent, "alice", "forget", id=shared_id)
    assert [each["text"] for each in call(acme.agent, "alice", "list", cursor=None)["memories"]] == [
        "Likes tea"
    ]

    call(acme.agent, "=?base64?5aSq6YOO?=", "remember", text="Owns a kayak")
    assert acme.agent.recalled("kayak", "太郎") == ["Owns a kayak"]
    assert call(acme.agent, "太郎".encode().decode("latin-1"), "list")["memories"]


def test_only_an_agent_with_the_permission_and_no_foreign_page_gets_in(acme, settings):
    reader, listing = acme.key(permissions=["memories:read"]), rpc("tools/list")

    assert [tool["name"] for tool in ok(post(reader, listing))["result"]["tools"]] == ["recall", "list"]
    assert "memories:write" in call(reader, "alice", "remember", text="Likes tea")
    assert post(type(reader)("wrong"), listing).status_code == 401
    assert post(acme.admin, listing).status_code == 403
    assert post(reader, listing, Origin="https://elsewhere.example").status_code == 403
    assert post(reader, listing, Origin=settings.SITE_URL).status_code == 200
    assert Client().get("/mcp", headers={"Authorization": f"Bearer {reader.key}"}).status_code == 405
    refusals = [event["result"] for event in acme.events(action="access.denied")]
    assert refusals == ["permission_missing", "forbidden", "foreign_origin"]


def test_a_malformed_message_gets_its_error(acme):
    stateless = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "list"}
    cases = [
        ("{", {}, 400, -32700),
        ([rpc("ping")], {"MCP-Protocol-Version": "2025-06-18"}, 400, -32600),
        ([], {}, 400, -32600),
        ([rpc("ping")] * 21, {}, 400, -32600),
        (rpc("ping") | {"id": None}, {}, 400, -32600),
        (rpc("ping") | {"params": [1]}, {}, 400, -32600),
        (rpc("resources/list"), {}, 200, -32601),
        (rpc("tools/call", name=["list"]), {}, 200, -32602),
        (rpc("ping"), {"MCP-Protocol-Version": "1999-01-01"}, 400, -32022),
        (rpc("tools/call", name="forget", **STATELESS), stateless, 400, -32020),
    ]
    for body, headers, status, code in cases:
        response = post(acme.agent, body, **headers)
        assert (response.status_code, response.json()["error"]["code"]) == (status, code), body
    assert post(acme.agent, {"jsonrpc": "2.0", "method": "notifications/initialized"}).status_code == 202
    assert "text: This field is required" in call(acme.agent, "alice", "remember")


def test_a_batch_answers_each_request_and_a_refusal_undoes_no_other(acme):
    def remember(text):
        return rpc("tools/call", name="remember", arguments={"text": text})

    note = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    unclaimable = remember("Owns a boat")
    unclaimable["params"]["arguments"]["source"] = "document"
    requests = remember("Likes tea"), unclaimable, remember(f"Key is {SECRET}"), remember("Plays chess")
    batch = [*(each | {"id": n} for n, each in enumerate(requests)), note, 7, rpc("initialize") | {"id": 9}]

    replies = ok(post(acme.planner, batch, **{"Memsteward-Subject": "alice"}))
    assert [each["id"] for each in replies] == [0, 1, 2, 3, None, 9]
    assert [each["result"]["isError"] for each in replies[:4]] == [False, True, True, False]
    assert [each["error"]["code"] for each in replies[4:]] == [-32600, -32600]
    kept = {each["text"] for each in acme.agent.results("/memories", subject="alice")}
    assert kept == {"Likes tea", "Plays chess"}
    assert post(acme.agent, [note], **{"MCP-Protocol-Version": "2025-03-26"}).status_code == 202


def test_each_message_of_a_batch_counts_against_the_limit(acme, settings):
    settings.RATE_LIMIT = 5
    assert [post(acme.key(), [rpc("ping")] * size).status_code for size in (5, 6)] == [200, 429]


def test_a_proposal_to_a_team_is_said_to_wait_until_it_is_approved(acme):
    def propose(team="Support"):
        return call(acme.key(subject="alice"), None, "remember", text="Refunds take five days", team=team)

    first, again = propose(), propose()
    assert (first["outcome"], "waits for review" in first["meaning"]) == ("pending_review", True)
    assert again["meaning"].startswith("Not in use yet")
    assert acme.agent.recalled("refunds") == []

    ok(acme.reviewer.decide(acme.reviewer.review_of(first["id"])))
    assert propose()["meaning"] == "It was remembered already."
    assert [each["scope"] for each in call(acme.agent, "alice", "recall", query="refunds")["memories"]] == [
        "team"
    ]
    assert propose("sales").endswith("teams are: support.")
