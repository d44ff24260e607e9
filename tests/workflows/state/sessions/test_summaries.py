from uuid import uuid4

from tests.workflows.state.sessions.chats import opened, say
from tests.world import SECRET, ok, words

FILLER = [
    f"Then we looked at slide {number} of the deck about topic{number} in some detail."
    for number in range(60)
]


def summarised(api, path, last=2):
    return ok(api.get(f"{path}/history", strategy="summary", last=last))


def test_a_summary_quotes_what_matters_and_keeps_approvals_and_citations(acme):
    approval_id = str(uuid4())
    path = opened(
        acme.agent,
        "I am planning the offsite.",
        *FILLER[:30],
        "Fine, I approve the budget of 4000 euros.",
        {"role": "assistant", "content": "Booked.", "approval_id": approval_id, "citations": ["policy 7"]},
        "The venue is at https://venue.example/hall.",
        *FILLER[30:],
    )
    history = summarised(acme.agent, path)
    summary = history["summary"]
    assert ([turn["position"] for turn in history["turns"]], summary["through"]) == ([63, 64], 62)
    assert summary["method"] == "extractive"
    assert len(summary["text"]) <= 1500
    assert "[1] user: I am planning the offsite." in summary["text"]
    assert "[32] user: Fine, I approve the budget of 4000 euros." in summary["text"]
    assert [tuple(each.values()) for each in summary["references"]] == [
        (33, approval_id, None),
        (33, None, "policy 7"),
        (34, None, "https://venue.example/hall"),
    ]
    assert summarised(acme.agent, path) == history
    assert len(acme.events(action="session.summarised")) == 1

    say(acme.agent, path, *["ok"] * 300)
    assert "I approve the budget" in summarised(acme.agent, path)["summary"]["text"]


def test_a_popped_turn_leaves_the_summary_too(acme):
    path = opened(acme.agent, "We fly to Oslo.", "My okapi is ill.", "Anyway.")
    assert "okapi" in summarised(acme.agent, path, last=1)["summary"]["text"]
    for _twice in range(2):
        ok(acme.agent.post(f"{path}/turns/pop"))
    assert "okapi" not in words(acme.portal().get(f"/portal/conversations/{path[-36:]}"))
    assert summarised(acme.agent, path, last=1)["summary"] is None


def test_the_admins_model_writes_it_now_and_then_and_its_failure_stops_nothing(acme, model):
    model.script += [f"They plan a trip. {SECRET}", 500]
    path = opened(acme.agent, "We fly to Oslo.", "Pay with 4111 1111 1111 1111.", "Three", "Four")
    summary = summarised(acme.agent, path)["summary"]
    assert (summary["text"], summary["method"], summary["model"]) == (
        "They plan a trip. [secret]",
        "model",
        "tiny-1",
    )
    ((_path, _key, sent),) = model.requests
    assert "Oslo" in sent
    assert "4111" not in sent
    assert "Three" not in sent

    say(acme.agent, path, "Five", "Six")
    assert len(summarised(acme.agent, path)["turns"]) == 4
    say(acme.agent, path, "Seven")
    assert summarised(acme.agent, path)["summary"]["method"] == "extractive"
    assert "They plan a trip" in model.requests[1][2]
    assert [event["model"] for event in acme.events(action="session.summarised")] == ["tiny-1", ""]
    assert words(acme.portal().get("/portal/looks")).count("had the model tiny-1 read a conversation") == 2

    clean = opened(acme.agent, "One", "Two", "Three", clean=True)
    ok(acme.admin.patch("/purposes/billing", {"basis": "consent"}))
    unconsented = opened(acme.agent, "One", "Two", "Three", purpose="billing")
    assert {summarised(acme.agent, each)["summary"]["method"] for each in (clean, unconsented)} == {
        "extractive"
    }
    assert len(model.requests) == 2
