import pytest
from django.utils import timezone

from memories.content import Content
from memories.models import Block, Version
from tests.world import ok, turned_back, words, work
from workflows.replay import replay

CHAT = {"type": "user_statement", "ref": "chat 12"}


def code(response):
    return next((reason["code"] for reason in response.json()["reasons"]), response.json()["outcome"])


def test_a_block_refuses_the_key_and_paraphrases_until_the_person_removes_it(acme):
    memory_id = acme.agent.remember("Favourite colour is blue", key="colour", source=CHAT)
    ok(acme.agent.delete(f"/memories/{memory_id}", block_relearning="true"))
    work()
    again = [
        acme.agent.write("Likes green", key="colour"),
        acme.agent.write("Her favourite color is blue", scope="global"),
        acme.agent.write("Prefers the colour blue", purpose="billing"),
        acme.agent.write("Her favourite color is blue", scope="tenant"),
        acme.agent.patch(
            f"/memories/{acme.agent.remember('Likes tea')}", {"text": "favourite colour is blue."}
        ),
    ]
    assert [code(response) for response in again] == ["forgotten"] * 5
    assert [
        code(acme.agent.write(*write)) for write in (["Dislikes blue"], ["Favourite colour is blue", "bob"])
    ] == ["stored"] * 2
    assert code(acme.agent.write("Owns a kayak", source=CHAT)) == "stored"

    portal, (block,) = acme.portal(), acme.agent.results("/blocks", subject="alice")
    assert (block["text"], acme.admin.results("/blocks")) == (None, [])
    assert "Favourite colour is blue" in words(portal.get("/portal/choices"))
    portal.post(f"/portal/choices/blocks/{block['id']}/remove")
    assert code(acme.agent.write("Likes green", key="colour")) == "stored"
    with acme.entered():
        assert not Block.objects.exists()


def test_a_write_that_set_out_before_a_deletion_does_not_bring_it_back(acme, clock):
    memory_id, learned = acme.agent.remember("I live in Lisbon.", key="home"), timezone.now().isoformat()
    queued = ok(
        acme.agent.post(
            "/extractions", {"subject": "alice", "turns": [{"role": "user", "content": "I live in Lisbon."}]}
        )
    )
    ok(acme.agent.delete(f"/memories/{memory_id}"))
    work()

    assert ok(acme.agent.get(f"/extractions/{queued['id']}"))["results"][0]["reasons"] == ["forgotten"]
    assert code(acme.agent.write("Home is Lisbon", key="home", observed_at=learned)) == "forgotten"
    assert acme.agent.recalled("Lisbon") == []
    clock.shift(30 * 86_400)
    work()
    assert code(acme.agent.write("I live in Lisbon.", observed_at=learned)) == "forgotten"
    assert acme.agent.write("I live in Lisbon.").status_code == 201


def test_a_block_does_not_show_admins_what_the_person_never_agreed_to_share(acme):
    unagreed = acme.agent.remember("Alice has asthma", scope="tenant")
    assert acme.agent.delete(f"/memories/{unagreed}", block_relearning="true").status_code == 400
    assert acme.admin.results("/blocks") == []


@pytest.mark.replays("block.added")
def test_a_block_covers_every_earlier_wording_and_key_and_outlives_a_restore(acme):
    memory_id, portal = acme.agent.remember("Lives in Lisbon", key="city"), acme.portal()
    ok(acme.agent.patch(f"/memories/{memory_id}", {"text": "Has a houseboat in Amsterdam", "key": "home"}))
    with turned_back():
        portal.post(f"/portal/memories/{memory_id}/forget", {"block": "yes"})
    replay()

    again = [("I live in Lisbon", None), ("Owns a houseboat in Amsterdam", None), ("Likes trams", "city")]
    assert [code(acme.agent.write(text, key=key)) for text, key in again] == ["forgotten"] * 3
    (block,) = acme.agent.results("/blocks", subject="alice")
    assert "Earlier: “Lives in Lisbon”" in words(acme.portal().get("/portal/choices"))
    ok(acme.agent.delete(f"/blocks/{block['id']}"))
    assert code(acme.agent.write("Lives in Lisbon")) == "stored"


def test_a_block_that_was_stored_with_a_source_reference_refuses_only_its_words(acme):
    acme.agent.remember("Likes tea")
    with acme.entered():
        owner_id = Version.objects.get().owner_id
        Block.objects.create(owner_id=owner_id, content=Content("Owns a kayak", source_ref=CHAT["ref"]))
    written = [acme.agent.write(text, source=CHAT) for text in ("Owns a kayak", "Plays the cello")]
    assert list(map(code, written)) == ["forgotten", "stored"]
