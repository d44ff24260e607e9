"""Encrypted reasoning and files come back as they were sent, and are no hiding place for a secret."""

import base64
import random

import pytest

from memories.screening import redact_secrets
from tests.workflows.state.runs.tasks import Task
from tests.workflows.state.sessions.chats import opened
from tests.workflows.state.sessions.test_hindsight import context
from tests.world import SECRET, ok, refusal

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def noise(size, seed=0):
    return base64.urlsafe_b64encode(random.Random(seed).randbytes(size)).decode()


def ciphertext(seed=0):
    """It spells the start of a GitHub token, as one in a hundred does by chance."""
    return f"gAAAAAB{noise(600, seed)}_ghu_{noise(600, seed + 1)}"


def photo(size):
    start = base64.b64encode(b"\xff\xd8\xff" + random.Random(0).randbytes(size)).decode().rstrip("=")
    return f"data:image/jpeg;base64,{start}/AKIA7Q2B4XK9M3TZ/AAA"


def kept(api, item, role="assistant"):
    path = opened(api, {"role": role, "item": item})
    return ok(api.get(f"{path}/history"))["turns"][0]["item"]


def test_no_random_ciphertext_is_changed():
    items = [{"encrypted_content": noise(3001, seed)} for seed in range(300)]
    assert redact_secrets(items) != items
    assert redact_secrets(items, from_model=True) == items


def test_each_providers_reasoning_is_kept_and_the_words_beside_it_are_screened(acme):
    def item(words):
        thinking = [
            {"type": "thinking", "thinking": words, "signature": ciphertext()},
            {"type": "redacted_thinking", "data": ciphertext()},
        ]
        return {
            "type": "reasoning",
            "summary": [{"type": "summary_text", "text": words}],
            "encrypted_content": f"{ciphertext()}\n{ciphertext(2)}",
            "provider_data": {"thought_signature": ciphertext(), "thinking_blocks": thinking},
        }

    assert kept(acme.agent, item(SECRET)) == item("[secret]")


@pytest.mark.parametrize(
    ("role", "name", "value"),
    [
        ("assistant", "signature", TOKEN),
        ("assistant", "signature", TOKEN + noise(300)),
        ("assistant", "signature", f"Use {TOKEN} {noise(300)}"),
        ("assistant", "signature", f"{ciphertext()}\n{TOKEN}"),
        ("assistant", "signature", f"{'A' * 200}_{TOKEN}"),
        (
            "assistant",
            "signature",
            f"here-is-the-token-that-you-asked-me-for-earlier-on-this-morning-and-so-{TOKEN}",
        ),
        ("assistant", "encrypted_content", {"note": f"{noise(300)}_{TOKEN}"}),
        ("assistant", "note", f"{noise(300)}_{TOKEN}"),
        ("tool", "encrypted_content", f"{noise(300)}_{TOKEN}"),
        ("user", "encrypted_content", f"{noise(300)}_{TOKEN}"),
        ("user", "image_url", f"data:image/png;base64,{'A' * 200}/{TOKEN}"),
        ("user", "image_url", f"{photo(300)} {TOKEN}"),
    ],
    ids=lambda each: str(each)[:12],
)
def test_a_fields_name_hides_no_secret(acme, role, name, value):
    assert TOKEN not in str(kept(acme.agent, {name: value}, role))


def test_a_run_resumes_with_its_reasoning_whole(acme):
    task, state = Task(acme.agent), {"items": [{"type": "reasoning", "encrypted_content": ciphertext()}]}
    ok(task.step("ask_the_model", output=state, checkpoint=state))
    run = task.read()
    assert (run["checkpoint"], run["steps"][0]["output"]) == (state, state)


def test_a_photo_fits_in_a_turn_where_as_much_text_does_not(acme):
    item = {"type": "input_image", "image_url": photo(3_000_000)}
    assert kept(acme.agent, item, "user") == item
    path = opened(acme.agent, {"role": "user", "item": item})
    assert "[file]" in str(context(acme, path))
    for too_much in ("word " * 220_000, photo(6_500_000)):
        assert refusal(acme.agent.post(f"{path}/turns", {"role": "user", "item": [too_much]})) == (
            400,
            "too_long",
        )
