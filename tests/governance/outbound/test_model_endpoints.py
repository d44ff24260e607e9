import pytest

from governance.models import ModelEndpoint
from governance.outbound.model_endpoints import complete
from tests.outside import serving
from tests.world import ok, work

ANSWER = '{"memories": [{"text": "Lives in Lisbon", "quote": "I live in Lisbon."}]}'


def answering(content):
    return serving(lambda call: {"choices": [{"message": {"content": content}}]})


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        (f'<think>They want {{"memories": []}}.\nOr not?</think>\n\n{ANSWER}', ANSWER),
        ("The opening tag was in the prompt.</think>\ncontradiction", "contradiction"),
        ("<think>It was cut off {", ""),
        ('{"quote": "Why does it print </think>?"}', '{"quote": "Why does it print </think>?"}'),
        ([{"type": "thinking", "thinking": [{"text": "{"}]}, {"type": "text", "text": ANSWER}], ANSWER),
    ],
)
def test_a_models_reasoning_is_no_part_of_its_answer(settings, content, answer):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    with answering(content) as server:
        assert complete(ModelEndpoint(url=server.url, model="tiny-1", api_key=None), "", "") == answer


def test_azures_address_and_a_model_id_with_an_at_sign(acme, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    path = "/openai/deployments/tiny/chat/completions"
    with answering(ANSWER) as server:
        url = f"{server.url}{path}?api-version=2025-01-01-preview"
        body = {"url": url, "model": "@cf/tiny@001", "api_key": "made-up"}
        assert acme.admin.request("PUT", "/model-endpoint", body | {"url": f"{url}&key=1"}).status_code == 400
        acme.seconded(acme.admin.request("PUT", "/model-endpoint", body))
        said = [{"role": "user", "content": "I live in Lisbon."}]
        ok(acme.agent.post("/extractions", {"subject": "alice", "turns": said}))
        work()
    (call,) = server.calls
    assert (call.path, call.one("api-version")) == (path, "2025-01-01-preview")
    assert (call.headers["api-key"], call.body["model"]) == ("made-up", "@cf/tiny@001")
    assert acme.agent.recalled("Where do they live?") == ["Lives in Lisbon"]
