import pytest
from django.db import transaction

from governance import journal
from governance.agents import api_keys, registry
from governance.auth import tokens
from governance.auth.authentication import actor_for_key
from governance.auth.safeguards import switches
from governance.models import ApiKey, AppliedEntry, ConsentRecord, Staff, Tenant
from governance.outbound import model_endpoints
from governance.people import owners
from governance.policy import drafting
from governance.staff import members
from governance.vault.models import JournalEntry, Key
from memories.lifecycle import deletion, restrictions
from memories.models import Version
from memsteward.config.environment import SetupError
from memsteward.operations import preflight
from tests.replays import marked_kinds
from tests.world import Api, ok, turned_back, words, work
from workflows.replay import replay


def crashing(world, change):
    """Make a change whose journal entry commits and whose own transaction does not."""
    with world.entered():
        change(actor_for_key(world.agent.key))
        transaction.set_rollback(True)


def test_every_kind_of_entry_has_a_test_that_replays_it():
    assert marked_kinds() == set(journal.REPLAYS)


@pytest.mark.replays("member.removed")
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


@pytest.mark.replays("subject.known")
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


@pytest.mark.replays("choices.changed", "notice.published", "policy.activated", "purpose.changed")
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


@pytest.mark.replays("memory.corrected")
def test_the_person_brings_a_withheld_memory_back_by_correcting_it(acme):
    memory_id = acme.agent.remember("Lives in Berlin")
    with turned_back():
        acme.agent.patch(f"/memories/{memory_id}", {"text": "Lives in Lisbon"})
    replay()
    portal = acme.portal()
    assert "Correct it to bring it back" in words(portal.get("/portal/"))
    portal.post(f"/portal/memories/{memory_id}/correct", {"text": "Lives in Lisbon"})
    assert acme.agent.recalled("Where does she live?") == ["Lives in Lisbon"]


@pytest.mark.replays("memory.deleted")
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
    def bookmark():
        replay()
        return JournalEntry.objects.get(id=AppliedEntry.objects.get(is_bookmark=True).entry_id).position

    clock.shift(600)
    settled = JournalEntry.objects.latest("position").position
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Lives in Lisbon')}"))
    assert bookmark() == settled
    clock.shift(600)
    assert bookmark() == JournalEntry.objects.latest("position").position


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


@pytest.mark.replays("version.discarded")
def test_a_wording_that_was_removed_from_a_memorys_history_stays_gone(acme):
    memory_id = acme.agent.remember("Pays account A", key="payee")
    for text in ("Pays account B", "Pays account C"):
        acme.agent.remember(text, key="payee")
    with turned_back(), acme.entered():
        wording = Version.objects.get(memory_id=memory_id, number=2)
        deletion.remove_versions(acme.system, owners.lock(wording.owner_id), [wording.id])
    assert len(acme.agent.results(f"/memories/{memory_id}/versions")) == 3

    replay()

    left = {each["text"] for each in acme.agent.results(f"/memories/{memory_id}/versions")}
    assert left == {"Pays account A", "Pays account C"}
    work()
    with acme.entered():
        assert sorted(Version.objects.values_list("number", flat=True)) == [1, 3]


@pytest.mark.replays(
    "agent.granted", "endpoint.dropped", "key.revoked", "staff.roles_set", "tenant.safeguards_set"
)
def test_access_that_was_being_taken_away_at_a_crash_is_taken_away(acme, settings):
    """A record is copied only after the commit, so here the entries of the changes are all that there is."""
    settings.ALLOW_PRIVATE_ADDRESSES = True
    model_endpoints.set_endpoint(acme.system, "http://127.0.0.1:9/v1", "small")
    issued = api_keys.create_agent_key(acme.system, "helper")

    def take_away(_agent):
        api_keys.revoke_key(acme.system, ApiKey.objects.get(digest=tokens.digest(issued.secret)).id)
        registry.update_agent(acme.system, registry.AgentSpec(slug="planner", permissions=["memories:read"]))
        reviewer = Staff.objects.get(user__email=acme.email("reviewer"))
        members.update_staff(acme.system, reviewer.id, members.Duties(roles=["auditor"]))
        model_endpoints.remove_endpoint(acme.system)
        switches.set_safeguards(acme.system, needs_second_factor=True)

    def access():
        replies = Api(issued.secret).write("Likes tea", "bob"), acme.planner.write("Likes tea", "nia")
        statuses = [each.status_code for each in (*replies, acme.reviewer.get("/reviews"))]
        with acme.entered():
            return (
                statuses,
                bool(model_endpoints.stored()),
                Tenant.objects.get(id=acme.id).needs_second_factor,
            )

    crashing(acme, take_away)
    assert access() == ([201, 201, 200], True, False)
    replay()
    assert access() == ([401, 403, 403], False, True)


@pytest.mark.replays("record.governance.modelendpoint", "record.governance.secondapproval")
def test_an_endpoint_and_a_request_for_approval_that_came_after_the_backup_are_back(acme, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    acme.agent.remember("Likes tea")
    with turned_back():
        model_endpoints.set_endpoint(acme.system, "http://127.0.0.1:9/v1", "small", "its-key")
        key = Api(ok(acme.admin.post("/agents/helper/keys"))["key"])

    replay()

    with acme.entered():
        assert (model_endpoints.stored().model, model_endpoints.stored().api_key) == ("small", "its-key")
    assert key.write("Likes jazz").status_code == 401
    acme.seconded()
    assert key.recalled("tea") == ["Likes tea"]


@pytest.mark.replays("block.removed")
def test_a_block_that_was_lifted_after_the_backup_stays_lifted(acme):
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Plays the oboe')}", block_relearning="true"))
    (block,) = acme.agent.results("/blocks", subject="alice")
    with turned_back():
        ok(acme.agent.delete(f"/blocks/{block['id']}"))
    assert acme.agent.write("Plays the oboe").status_code == 422
    replay()
    assert acme.agent.write("Plays the oboe").status_code == 201


@pytest.mark.replays("memory.declined")
def test_a_no_to_an_edit_that_was_cut_short_between_its_two_entries_is_finished(acme):
    memory_id = acme.agent.remember("Likes tea", key="drink")
    acme.agent.remember("Has diabetes, so no sugar in tea", key="drink")
    with turned_back():
        ok(acme.agent.post(f"/memories/{memory_id}/decline", {"version": 2}))
    JournalEntry.objects.get(kind="version.discarded").delete()
    assert acme.agent.recall("tea")["waiting"] == 1
    replay()
    assert (acme.agent.recall("tea")["waiting"], acme.agent.recalled("tea")) == (0, ["Likes tea"])
