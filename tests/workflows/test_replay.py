import pytest
from django.db import transaction

from governance.auth.authentication import actor_for_key
from governance.models import ConsentRecord
from governance.outbound import model_endpoints
from governance.policy import drafting
from governance.vault.models import JournalEntry, Key
from memories.lifecycle import deletion, restrictions
from memories.models import Version
from memsteward.config.environment import SetupError
from memsteward.operations import preflight
from tests.world import ok, turned_back, words, work
from workflows.replay import replay


def crashing(world, change):
    """Make a change whose journal entry commits and whose own transaction does not."""
    with world.entered():
        change(actor_for_key(world.agent.key))
        transaction.set_rollback(True)


def test_a_restore_does_not_undo_what_was_journalled(acme):
    deleted, paused, corrected, _kept = (acme.agent.remember(f"Likes tea {n}") for n in range(4))
    acme.share("Support likes tea")
    key = acme.key()
    with turned_back():
        ok(acme.agent.delete(f"/memories/{deleted}"))
        ok(acme.agent.post(f"/memories/{paused}/pause"))
        ok(acme.agent.patch(f"/memories/{corrected}", {"text": "Likes coffee"}))
        ok(acme.admin.post(f"/keys/{acme.admin.results('/keys')[0]['id']}/revoke"))
        ok(acme.admin.patch("/agents/planner", {"enabled": False}))
        ok(
            acme.admin.delete(
                f"/teams/support/members/{acme.admin.results('/teams/support/members')[0]['subject_id']}"
            )
        )
        posts = {post["email"]: f"/staff/{post['id']}" for post in acme.admin.results("/staff")}
        ok(acme.admin.delete(posts[acme.email("auditor")]))
        ok(acme.admin.patch(posts[acme.email("reviewer")], {"roles": ["auditor"]}))
    assert len(acme.agent.recalled("tea")) == 5

    preflight.run()
    work()

    assert acme.agent.recalled("tea") == ["Likes tea 3"]
    assert [api.get("/jobs").status_code for api in (key, acme.planner, acme.auditor)] == [401] * 3
    assert acme.reviewer.get("/reviews").status_code == 403
    with acme.entered():
        assert not Version.objects.filter(memory_id=deleted).exists()
    replayed = [each["details"]["kind"] for each in acme.events(action="journal.replayed")]
    assert len([kind for kind in replayed if not kind.startswith(("record.", "subject.known"))]) == 8
    replay()
    assert len(acme.events(action="journal.replayed")) == len(replayed)


def test_someone_first_seen_after_the_backup_keeps_their_choices_and_their_list(acme):
    with turned_back():
        for text in ("Lives in Lisbon", "Plays the oboe"):
            ok(acme.agent.delete(f"/memories/{acme.agent.remember(text, 'nia')}", block_relearning="true"))
        lifted = acme.agent.results("/blocks", subject="nia")[0]  # the newest
        ok(acme.agent.delete(f"/blocks/{lifted['id']}"))
        ok(acme.agent.post("/consents", {"subject": "omar", "purpose": "billing", "granted": False}))
    assert JournalEntry.objects.get(kind="block.added", target_id=lifted["id"]).facts == {}

    replay()

    assert acme.agent.write("Lives in Lisbon", "nia").json()["reasons"][0]["code"] == "forgotten"
    assert acme.agent.write("Plays the oboe", "nia").status_code == 201
    assert acme.agent.write("Pays by card", "omar", purpose="billing").status_code == 422
    with acme.entered():
        assert ConsentRecord.objects.get().act == "objected"


def test_what_was_taken_from_an_agent_a_reviewer_or_a_model_stays_taken(acme, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    model_endpoints.set_endpoint(acme.system, "http://127.0.0.1:9/v1", "small")
    acme.agent.remember("Support likes tea", scope="team", team="support")
    with turned_back():
        ok(acme.admin.patch("/agents/planner", {"permissions": ["memories:read"]}))
        posts = {post["email"]: f"/staff/{post['id']}" for post in acme.admin.results("/staff")}
        ok(acme.admin.patch(posts[acme.email("reviewer")], {"teams": ["finance"]}))
        model_endpoints.remove_endpoint(acme.system)
    assert acme.reviewer.results("/reviews")

    replay()

    assert acme.planner.write("Likes tea").status_code == 403
    assert acme.reviewer.results("/reviews") == []
    with acme.entered():
        assert model_endpoints.configured() is None


def test_a_stricter_policy_and_purpose_stay_strict_with_the_consents_given_under_them(acme):
    with turned_back():
        ok(acme.admin.patch("/purposes/billing", {"basis": "consent"}))
        ok(acme.agent.post("/consents", {"subject": "alice", "purpose": "billing", "granted": True}))
        draft = drafting.draft_policy(acme.system, {"email": "refuse"})
        drafting.activate_version(acme.system, draft.number)

    replay()

    assert acme.agent.write("Her address is alice@example.com").status_code == 422
    outcomes = [
        acme.agent.write("Pays monthly", each, purpose="billing").status_code for each in ("alice", "bob")
    ]
    assert outcomes == [201, 202]
    with acme.entered():
        assert ConsentRecord.objects.get().notice.basis == "consent"


def test_the_person_brings_a_withheld_memory_back_by_correcting_it(acme):
    memory_id = acme.agent.remember("Lives in Berlin")
    with turned_back():
        acme.agent.patch(f"/memories/{memory_id}", {"text": "Lives in Lisbon"})
    replay()
    portal = acme.portal()
    assert "Correct it to bring it back" in words(portal.get("/portal/"))
    portal.post(f"/portal/memories/{memory_id}/correct", {"text": "Lives in Lisbon"})
    assert acme.agent.recalled("Where does she live?") == ["Lives in Lisbon"]


def test_a_deletion_cut_short_after_its_journal_entry_is_finished(acme):
    memory_id = acme.agent.remember("Lives in Lisbon")
    crashing(acme, lambda agent: deletion.delete_memory(agent, memory_id))
    assert acme.agent.recalled("Lisbon")
    replay()
    assert acme.agent.recalled("Lisbon") == []


def test_a_change_cut_short_does_not_undo_a_later_one(acme):
    memory_id = acme.agent.remember("Lives in Lisbon")
    ok(acme.agent.post(f"/memories/{memory_id}/pause"))
    crashing(acme, lambda agent: restrictions.set_paused(agent, memory_id, False))
    ok(acme.agent.post(f"/memories/{memory_id}/resume"))
    ok(acme.agent.post(f"/memories/{memory_id}/pause"))
    replay()
    assert acme.agent.recalled("Lisbon") == []


def test_the_sweep_moves_on_only_past_entries_that_have_settled(acme, clock):
    clock.shift(600)
    settled = JournalEntry.objects.latest("position").position
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Lives in Lisbon')}"))
    assert replay() == settled
    clock.shift(600)
    assert replay() == JournalEntry.objects.latest("position").position


@pytest.mark.parametrize("lost", [JournalEntry, Key])
def test_a_vault_older_than_the_database_stops_the_start(acme, lost):
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Lives in Lisbon', 'newcomer')}"))
    preflight.run()
    lost.objects.latest("created_at").delete()
    with pytest.raises(SetupError, match="vault is older"):
        preflight.run()


def test_another_master_key_stops_the_start(acme, settings):
    settings.MASTER_KEY = bytes(32)
    with pytest.raises(SetupError, match="does not open the vault"):
        preflight.run()
