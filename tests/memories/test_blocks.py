from django.utils import timezone

from memories.models import Block
from tests.world import ok, words, work

CHAT = {"type": "user_statement", "ref": "chat 12"}


def code(response):
    return next((reason["code"] for reason in response.json()["reasons"]), response.json()["outcome"])


def test_a_block_refuses_the_key_the_source_and_paraphrases_until_the_person_removes_it(acme):
    memory_id = acme.agent.remember("Favourite colour is blue", key="colour", source=CHAT)
    ok(acme.agent.delete(f"/memories/{memory_id}", block_relearning="true"))
    work()
    again = [
        acme.agent.write("Likes green", key="colour"),
        acme.agent.write("Owns a kayak", source=CHAT),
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
