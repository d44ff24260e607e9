import json

import pytest

from governance.auth.authentication import actor_for_key
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.language import embedding, encoder_files
from memories.recall.recalling import recall
from memories.recall.selection import MAX_STANDING, Question
from memories.writing import writes
from tests.memsteward.operations.local.running import closed_url
from tests.world import SECRET, ok, work

FACTS = [
    "Has a dog called Biscuit",
    "Commutes by bicycle",
    "Maintains the ZX-9 build server",
    "Drinks green tea",
]


@pytest.fixture
def facts(acme):
    return [acme.agent.remember(text) for text in FACTS]


@pytest.mark.usefixtures("facts")
def test_recall_finds_by_meaning_and_by_keyword_and_not_what_is_unrelated(acme):
    by_meaning = acme.agent.recall("Does she own any pets?")["results"][0]
    assert (by_meaning["text"], by_meaning["why"]["keywords"]) == (FACTS[0], 0)
    assert acme.agent.recalled("zx-9")[0] == FACTS[2]
    assert acme.agent.recalled("What is the capital of Mongolia?") == []


def test_a_trace_says_which_versions_were_supplied_and_why(acme, facts):
    reply = acme.agent.recall("dog")
    acme.agent.patch(f"/memories/{facts[0]}", {"text": "Has a cat"})

    trace = ok(acme.agent.get(f"/traces/{reply['trace_id']}"))
    assert trace["query"] == "dog"
    assert trace["results"] == [
        {name: each[name] for name in ("id", "version", "text", "score", "why")} | {"used": None}
        for each in reply["results"]
    ]
    assert (trace["results"][0]["text"], trace["results"][0]["version"]) == (FACTS[0], 1)
    by_the_edit, by_the_recall = acme.agent.results(f"/memories/{facts[0]}/uses")
    assert (by_the_edit["trace_id"], by_the_recall["trace_id"]) == (None, reply["trace_id"])

    for_staff = ok(acme.compliance.get(f"/traces/{reply['trace_id']}"))
    assert (for_staff["query"], for_staff["results"][0]["text"]) == (None, None)
    assert acme.planner.get(f"/traces/{reply['trace_id']}").status_code == 404


def test_a_secret_in_a_query_is_not_kept(acme):
    trace_id = acme.agent.recall(f"Is {SECRET} valid?")["trace_id"]
    assert ok(acme.agent.get(f"/traces/{trace_id}"))["query"] == "Is [secret] valid?"


def test_recall_covers_exactly_what_the_person_and_the_agent_may_see(acme, globex):
    acme.agent.remember("Coffee for alice")
    acme.agent.remember("Coffee for bob", "bob")
    acme.agent.remember("Coffee for billing", purpose="billing")
    globex.agent.remember("Coffee for globex")
    globex.share("Coffee for all of globex", "tenant")
    acme.share("Coffee for support")
    acme.share("Coffee for finance", team="finance")
    acme.share("Coffee for helper", "application")
    acme.share("Coffee for acme", "tenant")

    def found(api, subject, **fields):
        return {text.removeprefix("Coffee for ") for text in api.recalled("coffee", subject, **fields)}

    assert found(acme.agent, "alice") == {"alice", "support", "helper", "acme"}
    assert found(acme.planner, "alice") == {"alice", "support", "acme"}
    assert found(acme.agent, "bob") == {"bob", "helper", "acme"}
    assert found(acme.planner, "stranger") == {"acme"}
    assert found(acme.agent, "alice", purpose="billing") == {"billing"}


def test_asking_about_a_stranger_keeps_nothing_about_them(acme):
    reply = acme.agent.recall("Where do they live?", "stranger")
    assert reply["results"] == acme.admin.results("/subjects", subject="stranger") == []
    assert ok(acme.agent.get(f"/traces/{reply['trace_id']}"))["query"] is None


def test_with_a_model_that_knows_only_english_other_scripts_find_only_their_own(acme, settings):
    settings.EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
    assert embedding.load(download=True)
    for text in ("私の名前は太郎です", "我喜欢坚果"):
        acme.agent.remember(text)
    assert acme.agent.recalled("太郎") == ["私の名前は太郎です"]
    assert acme.agent.recalled("坚果") == ["我喜欢坚果"]


def test_limit_tags_and_budget_narrow_the_results(acme):
    acme.agent.remember("Likes tea", tags=["drink", "hot"])
    acme.agent.remember("Likes iced tea with lemon and mint on a long summer afternoon", tags=["drink"])
    assert len(acme.agent.recalled("tea")) == 2
    assert len(acme.agent.recalled("tea", limit=1)) == 1
    assert (
        acme.agent.recalled("tea", tags=["hot", "drink"])
        == acme.agent.recalled("tea", max_tokens=8)
        == ["Likes tea"]
    )


def test_a_bounded_few_standing_memories_come_with_any_query(acme):
    for number in range(MAX_STANDING + 2):
        acme.agent.remember(f"Likes tea number {number}", standing=True)
    reply = acme.agent.recall("Summarise this incident")
    assert (len(reply["results"]), len(reply["standing"])) == (0, MAX_STANDING)
    both = acme.agent.recalled("tea")
    assert len(both) == len(set(both)) == MAX_STANDING + 2


def test_a_warm_cache_follows_every_change(acme):
    kept = {}
    for step in range(40):
        if step % 3 == 2:
            ok(acme.agent.delete(f"/memories/{kept.pop(next(iter(kept)))}"))
        else:
            kept[f"Likes tea {step}"] = acme.agent.remember(f"Likes tea {step}")
        assert set(acme.agent.recalled("tea", limit=100)) == set(kept)


def test_a_write_that_rolls_back_never_reaches_the_cache(acme):
    agent = actor_for_key(acme.agent.key)

    def write_recall_and_fail():
        with acme.entered():
            writes.remember(agent, Address(subject="alice"), Draft(Content("Likes phantom tea")))
            assert recall(agent, Question(subject="alice", query="tea")).explanation.results
            raise KeyError

    with pytest.raises(KeyError):
        write_recall_and_fail()
    acme.agent.remember("Likes green tea")
    assert acme.agent.recalled("tea") == ["Likes green tea"]


def test_without_a_model_recall_uses_keywords_until_a_job_catches_up(acme, settings, tmp_path, clock):
    settings.EMBEDDING_MODEL = str(tmp_path)
    acme.agent.remember(FACTS[0])
    work()
    reply = acme.agent.recall("dogs")
    assert (reply["mode"], len(reply["results"])) == ("keyword", 1)
    assert [job["status"] for job in acme.admin.results("/jobs") if job["kind"] == "memories.embed"] == [
        "waiting"
    ]

    settings.EMBEDDING_MODEL = encoder_files.NAME
    assert acme.agent.recalled("Does she own any pets?") == []
    clock.shift(600)
    work()
    assert acme.agent.recalled("Does she own any pets?") == [FACTS[0]]


def test_changing_the_model_embeds_again_while_recall_goes_on(acme, facts, model, settings):
    assert acme.agent.recalled("Any pets?")[0] == FACTS[0]
    settings.EMBEDDING_MODEL, settings.EMBEDDING_URL = "two-dimensions", model.url
    assert (acme.agent.recalled("Any pets?"), acme.agent.recalled("dog")) == ([], [FACTS[0]])
    work()
    assert acme.agent.recalled("Any pets?") == [FACTS[0]]

    settings.EMBEDDING_URL = closed_url()
    reply = acme.agent.recall("dog")
    assert (reply["mode"], len(reply["results"])) == ("keyword", 1)


def test_a_text_too_long_for_the_embedding_endpoint_is_no_outage(acme, model, settings):
    long = "Walks the dog along the river every morning, and then has breakfast at the bakery by the bridge"
    acme.agent.remember(long)
    acme.agent.remember("Likes tea")
    settings.EMBEDDING_MODEL, settings.EMBEDDING_URL = "two-dimensions", model.url
    model.refuses = lambda texts: len(texts) > 1 or len(texts[0]) > 40
    assert acme.agent.recall(f"Any pets? {long}")["mode"] != "keyword"
    work()
    assert acme.agent.recalled("Any pets?") == [long]

    model.refuses = lambda texts: True
    assert acme.agent.recall("dog")["mode"] == "keyword"
    asked = len(model.requests)
    assert (acme.agent.recall("tea")["mode"], len(model.requests)) == ("keyword", asked)


def test_an_embedding_endpoint_is_sent_only_what_admission_has_let_through(acme, model, settings):
    settings.EMBEDDING_MODEL, settings.EMBEDDING_URL = "two-dimensions", model.url
    assert acme.agent.write(f"Use {SECRET}").status_code == 422
    acme.agent.remember("Likes tea")
    assert [json.loads(body)["input"] for _path, _key, body in model.requests] == [["Likes tea"]]
