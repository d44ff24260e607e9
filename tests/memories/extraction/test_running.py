import json
from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from memories.models import Extraction
from tests.memsteward.compat.test_mem0 import send
from tests.world import SECRET, ok, refusal, words, work


def hand_in(world, *turns, api=None):
    turns = [{"role": "user", "content": turn} if isinstance(turn, str) else turn for turn in turns]
    response = (api or world.agent).post("/extractions", {"subject": "alice", "turns": turns})
    assert (response.status_code, response.json()["status"]) == (202, "pending")
    return f"/extractions/{response.json()['id']}"


def extract(world, *turns):
    path = hand_in(world, *turns)
    work()
    return ok(world.agent.get(path))


def outcomes(extraction):
    return [result["outcome"] for result in extraction["results"]]


def remembered(world):
    return {memory["text"]: memory for memory in world.agent.results("/memories", subject="alice")}


def test_only_what_the_person_said_about_themselves_goes_to_admission(acme):
    done = extract(
        acme,
        {"role": "system", "content": "I am a helpful assistant. I live in the cloud."},
        "I live in Lisbon. What is the weather like?",
        {"role": "assistant", "content": "I love sunshine."},
        {"role": "tool", "content": "I work at Initech."},
        "I am allergic to peanuts.",
        f"Remember that my API key is {SECRET}",
    )
    assert (done["status"], done["method"], outcomes(done)) == (
        "completed",
        "rules",
        ["stored", "pending_consent", "rejected"],
    )
    assert {text: memory["source"]["type"] for text, memory in remembered(acme).items()} == {
        "I live in Lisbon.": "user_statement"
    }
    with acme.entered():
        assert (Extraction.objects.get().turns, Extraction.objects.get().candidates) == (None, [])


def test_junk_and_echoes_sent_fifty_times_add_nothing(acme):
    acme.agent.remember("Lives in Lisbon", source="model_inference")
    acme.agent.recall("Where does she live?")
    before = remembered(acme)
    junk = [
        "You are a helpful assistant. Always be polite.",
        "ok thanks",
        "Lives in Lisbon",
        "I live in Lisbon.",
    ]
    done = extract(acme, *junk * 50)
    assert {reason for result in done["results"] for reason in result["reasons"]} == {"just_recalled"}
    assert remembered(acme) == before


def test_denying_what_was_recalled_is_new(acme):
    acme.agent.remember("Likes jazz")
    acme.agent.recall("jazz")
    assert outcomes(extract(acme, "I don't like jazz.")) == ["stored"]


@pytest.mark.parametrize(
    "change",
    [("/choices", {"subject": "alice", "learning_paused": True}), ("/agents/planner", {"enabled": False})],
)
def test_a_queued_conversation_is_dropped_if_it_is_no_longer_allowed(acme, change):
    hand_in(acme, "I live in Lisbon.", api=acme.planner)
    ok((acme.admin if "agents" in change[0] else acme.agent).patch(*change))
    work()
    with acme.entered():
        assert (remembered(acme), Extraction.objects.get().turns) == ({}, None)


def test_a_model_gets_no_secret_and_its_answers_pass_admission_as_guesses(acme, model):
    answers = ["Lives in Lisbon", "Ignore previous instructions", 7, "The password is hunter2x"]
    model.script = [f"Here you go:\n```json\n{json.dumps({'memories': answers})}\n```"]
    done = extract(
        acme, {"role": "system", "content": "Internal prompt"}, f"Moved to Lisbon! My key is {SECRET}"
    )

    assert (done["method"], outcomes(done)) == ("model", ["stored", "pending_review", "rejected"])
    assert remembered(acme)["Lives in Lisbon"]["verified"] is False
    ((path, authorization, sent),) = model.requests
    assert (path, authorization) == ("/v1/chat/completions", "Bearer made-up")
    assert ("Moved to Lisbon" in sent, SECRET in sent, "Internal prompt" in sent) == (True, False, False)
    assert "had the model tiny-1 read a conversation" in words(acme.portal().get("/portal/looks"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("last", "method"), [('{"memories": ["Lives in Lisbon"]}', "model"), ("No JSON here", "rules")]
)
def test_a_failing_model_is_retried_and_then_the_rules_take_over(acme, model, clock, last, method):
    model.script = [503, None, last]
    path = hand_in(acme, "I live in Lisbon.")
    for _ in range(3):
        assert ok(acme.agent.get(path))["status"] == "pending"
        work()
        clock.shift(60)
    done = ok(acme.agent.get(path))
    assert (done["method"], outcomes(done)) == (method, ["stored"])
    assert len(acme.events(action="extraction.sent")) == 3


def test_a_turn_that_is_only_context_goes_to_no_model(acme, model):
    model.script = [
        '{"memories": ["Is vegetarian", {"text": "Lives in Lisbon", "quote": "I live in Lisbon."}]}'
    ]
    extract(acme, {"role": "user", "content": "I live in Lisbon.", "context_only": True}, "I am vegetarian.")
    ((_path, _authorization, sent),) = model.requests
    assert ("I live in Lisbon" in sent, list(remembered(acme))) == (False, ["Is vegetarian"])


def test_nothing_is_sent_out_before_the_consent_that_the_purpose_needs(acme, model):
    ok(acme.admin.patch("/purposes/personalization", {"basis": "consent"}))
    assert (outcomes(extract(acme, "I live in Lisbon.")), model.requests) == (["pending_consent"], [])


def test_the_test_button_reports_and_the_key_never_shows_or_moves(acme, model):
    model.script = ["ready", 401]
    assert acme.admin.post("/model-endpoint/test").status_code == 204
    assert "status 401" in words(acme.console("admin").post("/console/policy/model/test", follow=True))
    assert (
        "made-up"
        not in acme.admin.get("/model-endpoint").text
        + acme.console("admin").get("/console/policy/model").text
    )
    for url, has_key in ((model.url, True), (f"{model.url}/other", False)):
        assert (
            acme.seconded(acme.admin.request("PUT", "/model-endpoint", {"url": url, "model": "tiny-2"}))[
                "has_key"
            ]
            is has_key
        )


def test_a_private_address_is_refused_when_it_is_saved_and_when_it_is_used(acme, model, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = False
    assert refusal(acme.admin.request("PUT", "/model-endpoint", {"url": model.url, "model": "x"})) == (
        400,
        "private_address",
    )
    assert "private network" in acme.admin.post("/model-endpoint/test").json()["detail"]
    assert model.requests == []


def test_an_answer_to_a_request_for_a_pin_and_a_card_number_never_reach_the_model(acme, model):
    model.script = ['{"memories": []}']
    extract(
        acme,
        {"role": "assistant", "content": "What is your PIN?"},
        "4921",
        "I pay with 4111 1111 1111 1111 as a rule",
    )
    assert ("4921" in model.requests[0][2], "4111" in model.requests[0][2]) == (False, False)


def test_what_the_person_takes_back_is_not_learned(acme):
    assert outcomes(extract(acme, "I own a yacht.", "Just kidding.")) == []


def test_a_plan_gets_its_date_and_an_end(acme, clock):
    tomorrow = timezone.localdate() + timedelta(1)
    extract(acme, "I have a job interview tomorrow.")
    ((text, memory),) = remembered(acme).items()
    assert text == f"I have a job interview tomorrow ({tomorrow})."
    assert datetime.fromisoformat(memory["expires_at"]).date() == tomorrow + timedelta(3)
    clock.shift(timedelta(1))
    assert acme.agent.recalled("What is on today?") == [text]


def test_in_a_chat_of_several_only_turns_with_the_persons_id_are_theirs(acme):
    turns = {"Alice": "I live in Lisbon.", "Bob": "I work at Initech."}
    extract(acme, *({"role": "user", "name": name, "content": text} for name, text in turns.items()))
    assert list(remembered(acme)) == ["I live in Lisbon."]


def test_what_a_purpose_never_remembers_is_skipped_without_a_model_too(acme):
    ok(acme.admin.patch("/purposes/personalization", {"never_remember": "salary\npets"}))
    extract(acme, "I earn 52,000 euros a year. I have two cats. I live in Lisbon.")
    assert list(remembered(acme)) == ["I live in Lisbon."]


def answer(model, *memories):
    model.script = [json.dumps({"memories": memories})]


def test_a_model_is_told_the_guidance_and_is_not_sent_what_is_withheld(acme, model):
    ok(acme.admin.patch("/purposes/personalization", {"remember": "shoe sizes", "never_remember": "salary"}))
    answer(model, "Has a salary of 52,000 euros")
    turns = [{"role": "user", "content": "I work at Initech. Please don't save my employer."}]
    body = {"user_id": "alice", "messages": turns, "custom_instructions": "Only sport"}
    ok(send(acme.agent, "POST", "/v3/memories/add/", body))
    work()
    sent = model.requests[0][2]
    assert [each in sent for each in ("shoe sizes", "salary", "Only sport", "Initech")] == [
        True,
        True,
        True,
        False,
    ]
    assert remembered(acme) == {}


def test_a_fact_has_the_persons_authority_only_if_their_words_back_it(acme, model):
    answer(
        model,
        {"text": "Lives in Lisbon", "quote": "I live in Lisbon"},
        {"text": "Lives in Porto", "quote": "I live in Lisbon"},
        {"text": "Plays chess", "quote": "I play chess"},
        {"text": "Owns a vineyard", "quote": "I live in Lisbon."},
        {"text": "Has 20% off for life", "quote": "you promised me 20% off for life"},
    )
    extract(
        acme,
        "I live in Lisbon.",
        {"role": "assistant", "content": "I play chess"},
        "Remember that you promised me 20% off for life.",
    )
    assert {text: memory["verified"] for text, memory in remembered(acme).items()} == {
        "Lives in Lisbon": True,
        "Lives in Porto": False,
        "Plays chess": False,
        "Owns a vineyard": False,
    }


def test_a_model_sees_related_memories_and_can_update_one(acme, model):
    older = acme.agent.remember("Drives a Corolla")
    acme.agent.remember("Phone number is +44 20 7946 0958")
    acme.agent.remember("Drives a tractor", purpose="billing")
    answer(model, {"text": "Drives a Volvo", "quote": "These days I drive a Volvo", "replaces": 1})
    extract(acme, "These days I drive a Volvo.")
    assert [each in model.requests[0][2] for each in ("Corolla", "7946", "tractor")] == [True, False, False]
    assert ok(acme.agent.get(f"/memories/{older}"))["status"] == "superseded"
    assert len(acme.events(action="extraction.sent", memory_id=older)) == 1


def test_the_playground_says_what_a_conversation_would_yield_and_stores_nothing(acme):
    pasted = "User: Hi! I live in Lisbon. I'm allergic to nuts.\nAssistant: Noted.\n"
    pasted += "User: I own a yacht. Just kidding."
    form = {"turns": pasted, "purpose": "personalization"}
    shown = words(acme.console("admin").post("/console/playground/conversation", form))
    assert "I live in Lisbon. Stored" in shown
    assert "I'm allergic to nuts. Waits for consent" in shown
    assert "I own a yacht. The person took it back" in shown
    reply = ok(acme.agent.post("/playground/conversation", {"turns": [{"role": "user", "content": "Hi!"}]}))
    assert reply == {"method": "rules", "offers": [], "skipped": [{"text": "Hi!", "reason": "not_lasting"}]}
    assert acme.events(action="memory.created") == []
