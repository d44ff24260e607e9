from tests.workflows.compliance.erasure.scene import erase
from tests.world import SECRET, ok, words


def test_a_person_brings_the_lines_that_they_tick(acme):
    acme.agent.remember("Lives in Porto")
    portal = acme.portal()
    pasted = {"text": f"Saved memories\n\nLikes jazz.\n\nPlays chess.\n\nLives in Porto.\n\nUses {SECRET}"}
    page = words(portal.post("/portal/memories/bring", pasted))
    assert "Likes jazz. Plays chess. These are left out Lives in Porto. We know this already" in page
    assert "For your safety, we never remember those" in page

    done = portal.post("/portal/memories/bring", pasted | {"then": "add", "line": [3, 9]}, follow=True)
    assert "Added 1 memory." in words(done)
    kept = acme.agent.results("/memories", subject="alice")
    assert sorted(each["text"] for each in kept) == ["Likes jazz.", "Lives in Porto"]


def test_what_a_person_pastes_is_new_whatever_they_forgot_or_had_erased(acme):
    def paste():
        lines = {"text": "[2024-03-05] - Likes jazz\nPlays chess", "then": "add", "line": [1, 2]}
        return words(acme.portal().post("/portal/memories/bring", lines, follow=True))

    assert "Added 2 memories." in paste()
    for memory, block in zip(
        acme.agent.results("/memories", subject="alice"), ("true", "false"), strict=True
    ):
        ok(acme.agent.delete(f"/memories/{memory['id']}", block_relearning=block))
    assert "Added 2 memories." in paste()
    erase(acme)
    assert "Added 2 memories." in paste()
