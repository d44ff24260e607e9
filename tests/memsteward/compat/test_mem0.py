"""Mem0's wire format. tests/peers/ runs Mem0's own client."""

import json
from datetime import UTC, datetime

import pytest
from django.db import OperationalError, transaction
from django.test import Client

from governance.errors import Invalid
from memsteward.compat.mem0 import base, filters
from memsteward.compat.mem0.urls import urlpatterns
from tests.world import SECRET, ok, work
from workflows.models.feedback import Feedback

ALICE = {"user_id": "alice"}


def send(api, method, path, body=None):
    headers = {"Authorization": f"Token {api.key}"}
    data = "" if body is None else json.dumps(body)
    return Client().generic(method, f"/compat/mem0{path}", data, "application/json", headers=headers)


def texts(api, chosen, path="/v3/memories/", **more):
    return sorted(
        each["memory"] for each in ok(send(api, "POST", path, {"filters": chosen, **more}))["results"]
    )


def test_each_route_needs_its_permission_and_keeps_to_its_tenant_and_person(acme, globex):
    memory_id = acme.agent.remember("Likes tea")
    said = {"messages": [{"role": "user", "content": "Hi"}]} | ALICE
    event_id = ok(send(acme.agent, "POST", "/v3/memories/add/", said))["event_id"]
    one, named = f"/v1/memories/{memory_id}/", {"memory_id": memory_id}
    # With the permission that the call needs, and what another tenant's key gets.
    calls = [
        ("GET", "/v1/ping/", None, None, 200),
        ("POST", "/v3/memories/add/", said, "memories:write", 200),
        ("GET", f"/v1/event/{event_id}/", None, "memories:write", 404),
        ("POST", "/v3/memories/search/", {"query": "tea", "filters": ALICE}, "memories:read", 200),
        ("POST", "/v3/memories/", {"filters": ALICE}, "memories:read", 200),
        ("GET", one, None, "memories:read", 404),
        ("GET", f"{one}history/", None, "memories:read", 404),
        ("PUT", one, {"text": "Likes jazz"}, "memories:write", 404),
        ("PUT", "/v1/batch/", {"memories": [named | {"text": "Likes jazz"}]}, "memories:write", 404),
        ("POST", "/v1/feedback/", named, "memories:write", 404),
        ("GET", "/v1/entities/", None, "subjects:list", 200),
        ("DELETE", one, None, "memories:delete", 404),
        ("DELETE", "/v1/batch/", {"memories": [named]}, "memories:delete", 404),
        ("DELETE", "/v1/memories/?user_id=alice", None, "memories:delete", 200),
        ("DELETE", "/v2/entities/user/alice/", None, "subjects:erase", 200),
    ]
    bob, powerless, nobody, reached = (
        acme.key(subject="bob"),
        acme.key(permissions=[]),
        type(acme.agent)(""),
        set(),
    )
    for method, path, body, permission, abroad in calls:
        expected = {
            nobody: 401,
            acme.admin: 403,
            powerless: 403 if permission else 200,
            bob: 200 if path in {"/v1/ping/", "/v1/entities/"} else 404,
            globex.agent: abroad,
        }
        if method != "DELETE":  # a deletion reaches the vault, which no rollback undoes
            expected[acme.key(permissions=[permission] if permission else [])] = 200
        for api, status in expected.items():
            with transaction.atomic():
                response = send(api, method, path, body)
                transaction.set_rollback(True)
            assert (response.status_code, response["Content-Type"]) == (status, "application/json"), (
                method,
                path,
            )
            if api in {bob, globex.agent}:
                assert b"tea" not in response.content
            if api is bob:
                assert b"alice" not in response.content
            reached.add(response.resolver_match.url_name)

    assert reached == {route.name for route in urlpatterns} - {"unsupported", "outdated"}
    assert acme.agent.recalled("tea") == ["Likes tea"]
    send(powerless, "GET", one)
    assert [event["result"] for event in acme.events(action="access.denied")] == ["permission_missing"]


def test_a_filter_never_widens_what_a_key_reaches(acme):
    acme.agent.remember("Likes tea", tags=["agent_id:bot"])
    acme.agent.remember("Likes iced tea", "bob", tags=["agent_id:bot"])
    bound, reader = acme.key(subject="alice"), acme.key(permissions=["memories:read"])
    wide = [{"user_id": "*"}, {"OR": [ALICE, {"user_id": {"ne": "alice"}}]}, {"NOT": [{"user_id": "carol"}]}]

    for path, more in (("/v3/memories/", {}), ("/v3/memories/search/", {"query": "tea"})):
        for chosen in [*wide, {"agent_id": "bot"}, None]:
            assert texts(bound, chosen, path, **more) == ["Likes tea"]
            assert send(reader, "POST", path, {"filters": chosen, **more}).status_code == 400
        assert texts(acme.agent, {"OR": [ALICE, {"agent_id": "bot"}]}, path, **more) == ["Likes tea"]
        assert len(texts(reader, {"user_id": {"in": ["alice", "bob"]}}, path, **more)) == 2
        misspelt = send(acme.agent, "POST", path, {"filters": {"userid": "alice"}, **more})
        assert (misspelt.status_code, misspelt.json()["code"]) == (400, "unknown_field")
    assert texts(acme.agent, {"user_id": {"ne": "alice"}}) == ["Likes iced tea"]

    for query in (
        "",
        "user_id=",
        "user_id=*",
        "agent_id=bot",
        "userid=alice",
        "filters={'user_id':'*'}",
        "filters=(",
        "filters={'user_id':'alice','\\ud800':1}",
    ):
        assert send(acme.agent, "DELETE", f"/v1/memories/?{query}").status_code == 400, query
    assert len(texts(acme.agent, {"user_id": "*"})) == 2


MEMORY = {
    "id": "m1",
    "memory": "Likes green Tea",
    "user_id": "alice",
    "agent_id": "bot",
    "run_id": None,
    "categories": ["preference", "food"],
    "metadata": {"size": 10},
    "created_at": datetime(2025, 7, 25, 2, tzinfo=UTC),
}


@pytest.mark.parametrize(
    ("chosen", "matches"),
    [
        ({"created_at": {"gte": "2025-07-25T09:00+09:00"}}, True),
        ({"created_at": {"gte": "2025-07-25T09:00"}}, False),
        ({"created_at": {"gte": "2025-07-25", "lte": "2025-07-25"}}, True),
        ({"created_at": {"gt": "2025-07-25"}}, False),
        ({"metadata": {"size": {"gte": 9, "lt": 100}}}, True),
        ({"metadata": {"size": "10"}}, False),
        ({"categories": {"contains": "food"}}, True),
        ({"categories": {"ne": "food"}}, False),
        ({"categories": {"in": ["travel"]}}, False),
        ({"keywords": {"icontains": "tea"}}, True),
        ({"keywords": {"contains": "tea"}}, False),
        ({"memory_ids": ["m2", "m1"]}, True),
        ({"agent_id": "*", "run_id": {"ne": "r1"}}, True),
        ({"run_id": "*"}, False),
        ({"AND": [{"user_id": " alice "}, {"NOT": {"agent_id": "other"}}]}, True),
        ({"OR": [{"user_id": "bob"}, {"NOT": [{"agent_id": {"in": ["bot"]}}]}]}, False),
    ],
)
def test_filters(chosen, matches):
    assert filters.parse(chosen).test(MEMORY) is matches


@pytest.mark.parametrize(
    "chosen",
    [
        {},
        "alice",
        {"AND": []},
        {"user_id": None},
        {"user_id": ["*"]},
        {"user_id": {}},
        {"user_id": {"like": "a"}},
        {"created_at": "2025-07-25"},
        {"created_at": {"gt": "yesterday"}},
        {"created_at": {"gt": 1e30}},
        {"metadata": {"size": {"near": 3}}},
        {"OR": [ALICE] * 201},
    ],
)
def test_a_filter_that_is_not_understood_is_refused(chosen):
    with pytest.raises(Invalid):
        filters.parse(chosen)


def test_messages_are_taken_as_other_sdks_give_them(acme):
    def add(*messages):
        body = {"messages": messages, "infer": False, "source": "OPENCLAW"} | ALICE
        return send(acme.agent, "POST", "/v3/memories/add/", body)

    image = {"type": "image_url", "image_url": {"url": "https://files.example/cat.jpg"}}
    ok(
        add(
            {"role": "user", "content": [{"type": "text", "text": "Likes tea"}, image]},
            {"role": "user", "content": image},
            {"role": "assistant", "tool_calls": [{"id": "call_1"}]},
            {"role": "assistant", "content": "Plays the oboe", "refusal": None, "annotations": []},
        )
    )
    assert texts(acme.agent, ALICE) == ["Likes tea", "Plays the oboe"]
    assert add({"role": "user", "content": [{"type": "text", "text": SECRET}]}).status_code == 422
    for faulty in ({"contnet": "Hi"}, {"content": [{"type": "text"}]}, {"content": [7]}, {"content": 7}):
        reply = add({"role": "user"} | faulty)
        assert (reply.status_code, "content" in reply.json()["detail"]) == (400, True)


def test_options_that_ask_for_nothing_more_are_taken(acme):
    memory_id = acme.agent.remember("Likes tea")
    options = {"top_k": 1000, "latest_only": False, "keyword_search": False, "source": "CLI"}
    prompt = "You are a helpful assistant. " * 400 + "Do I like tea?"
    assert texts(acme.agent, ALICE, "/v3/memories/search/", query=prompt, **options) == ["Likes tea"]
    ok(send(acme.agent, "DELETE", f"/v1/memories/{memory_id}/?delete_linked=false"))
    assert texts(acme.agent, ALICE, latest_only=False) == []


def test_an_older_client_is_told_which_version_it_needs(acme):
    for path in ("/v1/memories/", "/v2/memories/", "/v1/memories/search/", "/v2/memories/search/"):
        for method in ("GET", "POST"):
            reply = send(acme.agent, method, path, ALICE)
            assert (reply.status_code, "2.0 or later" in reply.json()["detail"]) == (422, True)
            assert send(type(acme.agent)(""), method, path, ALICE).status_code == 401


def test_feedback_holds_no_secret_and_goes_with_its_memory(acme):
    memory_id = acme.agent.remember("Likes tea")
    rating = {"memory_id": memory_id, "feedback": "NEGATIVE", "feedback_reason": f"Stale, see {SECRET}"}
    for _twice in range(2):
        assert (
            ok(send(acme.agent, "POST", "/v1/feedback/", rating))["feedback_reason"] == "Stale, see [secret]"
        )
    assert "Stale" not in json.dumps(acme.events(action="memory.rated"))
    with acme.entered():
        assert Feedback.objects.count() == 1

    ok(acme.agent.delete(f"/memories/{memory_id}"))
    work()
    work()
    with acme.entered():
        assert not Feedback.objects.exists()


def test_without_storage_the_answer_is_json_and_holds_nothing(acme, monkeypatch):
    def down(secret):
        raise OperationalError

    monkeypatch.setattr(base, "actor_for_key", down)
    response = send(acme.agent, "GET", "/v1/ping/")
    assert (response.status_code, response.json()["code"]) == (503, "unavailable")
