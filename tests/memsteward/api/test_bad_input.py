import json

from django.test import Client
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memsteward.api.memories.recall import RecallRequest
from memsteward.api.memories.shapes import NewMemory
from tests.world import SECRET, refusal


def body(**fields):
    return json.dumps({"subject": "alice", "text": "Lives in Lisbon"} | fields)


def nested(depth):
    return json.loads('{"a":' * depth + "1" + "}" * depth)


BODIES = {
    "cut short": ('{"subject": ', 400, "line 1, column 13"),
    "not an object": ("[1]", 400, "Expected an object"),
    "null": ("null", 400, "body"),
    "empty": ("", 400, "text: This field is required"),
    "not UTF-8": (b'{"text": "\xff"}', 400, "UTF-8"),
    "NUL": (body(text="a\0b"), 400, "text: It holds a NUL"),
    "NUL in a nested key": (body(metadata={"a": {"\0": 1}}), 400, "metadata: It holds a NUL"),
    "lone surrogate": (body(tags=["\ud800"]), 400, "tags: It holds a lone surrogate"),
    "surrogate as a name": ('{"\\udc00": 1}', 400, "lone surrogate"),
    "NaN": ('{"text": "x", "confidence": NaN}', 400, "confidence: It holds a number that is not finite"),
    "overflow": ('{"text": "x", "value": 1e999}', 400, "not finite"),
    "endless number": ('{"value": ' + "9" * 5000 + "}", 400, "too many digits"),
    "huge confidence": (body(confidence=10**400), 400, "confidence"),
    "very deep": ("[" * 200_000, 400, "nested too deeply"),
    "deep": (body(value=nested(40)), 400, "value: It is nested too deeply"),
    "deep metadata": (body(metadata=nested(9)), 400, "metadata: Nest up to 8"),
    "oversized": (body(text="x" * 2**20), 413, "too large"),
    "long text": (body(text="x" * 8001), 400, "8000"),
    "large metadata": (body(metadata={"a": "x" * 17_000}), 400, "metadata: Use up to 16384"),
    "blank": (body(text=" \n"), 400, "text"),
    "number as text": (body(text=5), 400, "text"),
    "list as subject": (body(subject=["alice"]), 400, "subject"),
    "wildcard subject": (body(subject="*"), 400, "subject"),
    "no subject": (body(subject=None), 400, "subject"),
    "text as tags": (body(tags="a"), 400, "tags"),
    "number in tags": (body(tags=["a", 1]), 400, "tags[1]"),
    "text as flag": (body(standing="yes"), 400, "standing"),
    "list as metadata": (body(metadata=[]), 400, "metadata"),
    "text as source": (body(source="user_statement"), 400, "source: Expected an object"),
    "secret as kind": (body(kind=SECRET), 400, "kind: Use one of"),
    "secret as a name": (body(**{SECRET: 1}), 400, "Unknown field"),
    "unknown field": (body(userid="bob"), 400, "userid: Unknown field"),
    "unknown inner field": (body(source={"kind": "x"}), 400, "source.kind: Unknown field"),
    "time without zone": (body(observed_at="2025-07-25T02:00:00"), 400, "observed_at: Use an RFC 3339"),
    "time out of range": (body(observed_at="0001-01-01T00:00:00+14:00"), 400, "observed_at"),
    "future": (body(observed_at="2999-01-01T00:00:00Z"), 400, "observed_at: This lies in the future"),
    "past expiry": (body(expires_at="2001-01-01T00:00:00Z"), 400, "expires_at: This lies in the past"),
    "team without scope": (body(team="support"), 400, "team"),
    "unknown team": (body(scope="team", team="nope"), 400, "team: No team"),
    "unknown purpose": (body(purpose="nope"), 400, "purpose: No such purpose"),
}


def test_a_bad_body_gets_a_4xx_that_names_the_cause(acme, subtests):
    for name, (sent, status, cause) in BODIES.items():
        with subtests.test(name):
            response = acme.agent.post("/memories", sent)
            assert refusal(response)[0] == status
            assert cause in response.json()["detail"]
            assert SECRET not in response.text
    assert acme.agent.results("/memories", subject="alice") == []


def test_a_bad_query_is_refused_rather_than_ignored(acme, subtests):
    for query, cause in {
        "userid=alice": "userid: Unknown query parameter",
        "": "subject: Name the person",
        "subject=": "subject: Give exactly one",
        "subject=a&subject=b": "subject: Give exactly one",
        "subject=a%00": "subject",
        "subject=a&status=gone": "status: Use one of",
        "subject=a&limit=0": "limit",
        "subject=a&cursor=abc": "cursor",
        "subject=a&since=2025-07-25T09:00+09:00x": "since",
    }.items():
        with subtests.test(query):
            response = acme.agent.get(f"/memories?{query}")
            assert refusal(response)[0] == 400
            assert cause in response.json()["detail"]


def test_faults_outside_the_body_are_problem_documents_too(acme):
    bearer = {"Authorization": f"Bearer {acme.agent.key}"}
    assert refusal(Client().post("/api/v1/memories", {"text": "x"}, headers=bearer)) == (
        415,
        "unsupported_media_type",
    )
    assert refusal(Client().get("/api/v1/memories")) == (401, "not_authenticated")
    assert refusal(acme.agent.request("PUT", "/memories")) == (405, "method_not_allowed")
    assert refusal(acme.agent.get("/memories/not-an-id")) == (404, "not_found")
    assert "trailing slash" in acme.agent.get("/memories/").json()["detail"]
    for correlation_id in ("two words", "x" * 200, SECRET):
        assert (
            acme.agent.post(
                "/recall", {"subject": "a", "query": "b", "correlation_id": correlation_id}
            ).status_code
            == 400
        )


def test_a_body_with_a_byte_order_mark_reads_like_a_clean_one(acme):
    assert acme.agent.post("/memories", body().encode("utf-8-sig")).status_code == 201


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=120, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_no_value_in_any_field_causes_a_500(acme, data):
    path, shape, sound = data.draw(
        st.sampled_from([("/memories", NewMemory, {"text": "x"}), ("/recall", RecallRequest, {"query": "x"})])
    )
    field = data.draw(st.sampled_from(list(shape().fields)))
    assert acme.agent.post(path, {"subject": "alice", **sound, field: data.draw(ANY_JSON)}).status_code < 500
