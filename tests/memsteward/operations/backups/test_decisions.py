"""What was decided after a backup stays decided when it is restored."""

import json

import pytest
from django.db import transaction
from django.test import Client

from governance.agents import api_keys
from governance.journal import records
from governance.models import User
from governance.vault.models import JournalEntry
from memories.search import cache
from memsteward.management.commands.restore import report
from memsteward.operations import preflight
from memsteward.operations.backups import restoring, saving
from tests.memsteward.accounts.test_accounts import PASSWORD, printed_link
from tests.memsteward.accounts.test_second_factor import CODE, by_link, code, enrol, is_in
from tests.workflows.compliance.privacy.desk import Desk, unpacked
from tests.workflows.compliance.test_incidents import decide
from tests.workflows.exchange.imports.test_uploads import run, texts, upload
from tests.workflows.people.linking import alias, merge
from tests.workflows.state.runs.tasks import Task
from tests.workflows.state.runs.test_approvals import GRANT
from tests.world import Api, World, ok, refusal, turned_back, work
from workflows.evidence import sealing
from workflows.models.privacy import PrivacyRequest
from workflows.replay import replay

pytestmark = pytest.mark.slow

NEW_PASSWORD = "another long passphrase"


def signs_in(world, password, second=None, role="admin"):
    client = Client()
    client.post("/accounts/login/", {"login": world.email(role), "password": password})
    if second:
        client.post(CODE, second)
    return is_in(client)


@pytest.mark.replays("record.governance.user")
def test_an_account_keeps_its_newest_password_second_factor_and_used_codes(acme, clock):
    pages = by_link(acme, password=PASSWORD)
    with turned_back():
        change = {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
        assert pages.post("/accounts/password/change/", change).status_code == 302
        secret, recovery = enrol(pages)
        assert signs_in(acme, NEW_PASSWORD, {"code": recovery[0]})
    assert signs_in(acme, PASSWORD)
    replay()

    assert not any([signs_in(acme, PASSWORD, code(secret)), signs_in(acme, NEW_PASSWORD), is_in(pages)])
    assert [signs_in(acme, NEW_PASSWORD, {"code": each}) for each in recovery[:2]] == [False, True]
    account = User.objects.get(email=acme.email("admin"))
    assert JournalEntry.objects.filter(target_id=account.id).exclude(facts={}).count() == 1

    with turned_back():
        new_secret, _codes = enrol(by_link(acme, "--reset-second-factor"))
    replay()
    clock.shift(600)
    tried = code(secret), {"code": recovery[2]}, code(new_secret)
    assert [signs_in(acme, NEW_PASSWORD, each) for each in tried] == [False, False, True]


def test_a_start_after_postgres_own_restore_ends_sign_ins_and_spent_links(acme):
    pages, portal = acme.console("admin"), acme.portal()
    links = [
        printed_link("sign_in_link", acme.email("admin")),
        ok(acme.admin.post("/invitations", {"email": "new@acme.example", "roles": ["auditor"]}))["url"],
    ]
    sealing.seal(acme.id)
    preflight.run()
    assert [Client().get(each).status_code for each in links] == [200, 200]
    with turned_back():
        Client().post(links[0])
        sealing.seal(acme.id)

    preflight.run()

    assert [Client().get(each).status_code for each in links] == [410, 410]
    assert not is_in(pages)
    assert portal.get("/portal/").status_code != 200
    pages = acme.console("admin")
    preflight.run()
    assert is_in(pages)


@pytest.mark.replays(
    "record.governance.agent",
    "record.governance.apikey",
    "record.governance.purpose",
    "record.governance.staff",
    "record.governance.team",
    "record.governance.tenant",
)
def test_keys_agents_staff_and_organisations_come_back_as_they_last_stood(acme):
    old = acme.key()
    old_id = acme.admin.results("/keys")[0]["id"]
    founder = next(each for each in acme.admin.results("/staff") if each["email"] == acme.email("admin"))
    ok(acme.admin.patch("/tenant", {"self_approval": True}))
    with turned_back():
        rotated = Api(acme.seconded(acme.admin.post(f"/keys/{old_id}/rotate"))["key"])
        bound = acme.key(subject="nia")
        ok(acme.admin.post("/purposes", {"slug": "travel"}))
        ok(acme.admin.post("/teams", {"slug": "sales"}))
        ok(acme.admin.post("/agents", {"slug": "booker", "purposes": ["travel"]}))
        booker = Api(api_keys.create_agent_key(acme.system, "booker").secret)
        ok(acme.admin.patch("/agents/booker", {"permissions": ["memories:read"]}))
        successor = acme.hire("successor", roles=["admin"])
        ok(successor.delete(f"/staff/{founder['id']}"))
        globex = World("globex")
        ok(globex.admin.patch("/tenant", {"name": "Globex Inc"}))
        request = Desk(globex).file("access", "zed")
        with transaction.atomic():
            abandoned = acme.key()
            transaction.set_rollback(True)
        acme.agent.remember("Likes tea")

    replay()

    keys = old, abandoned, rotated, bound, booker
    assert [each.get("/memories", subject="nia").status_code for each in keys] == [401, 401, 200, 200, 200]
    assert booker.write("Flies to Oslo").status_code == 403
    assert bound.write("Likes tea", "bob").status_code == 404
    assert acme.admin.get("/tenant").status_code == 401
    assert not ok(successor.get("/tenant"))["self_approval"]
    assert "sales" in [each["slug"] for each in successor.results("/teams")]
    assert ok(globex.admin.get("/tenant"))["name"] == "Globex Inc"
    assert Desk(globex).read(request)["status"] == "received"
    assert globex.agent.write("Likes tea").status_code == 201


@pytest.mark.replays("record.governance.portalsettings")
def test_a_restore_reopens_no_front_door_and_no_frame(acme):
    ok(acme.admin.patch("/portal-settings", {"public_entry": True, "frame_origins": ["https://a.example"]}))
    with turned_back():
        ok(acme.admin.patch("/portal-settings", {"public_entry": False, "frame_origins": []}))
    assert ok(acme.admin.get("/portal-settings"))["public_entry"]
    replay()
    after = ok(acme.admin.get("/portal-settings"))
    assert (after["public_entry"], after["frame_origins"]) == (False, [])


@pytest.mark.slow
@pytest.mark.replays("record.workflows.desksettings", "record.workflows.privacyrequest")
def test_requests_of_every_type_keep_their_deadline_history_and_outcome(acme, desk):
    acme.agent.remember("Lives in Lisbon")
    cancelled, extended = desk.file("erasure"), desk.file("correction")
    with turned_back():
        desk.configure(second_officer=True)
        acme.agent.remember("Likes tea", "nia")
        kinds = "access", "portability", "correction", "restriction", "objection", "erasure"
        filed = [
            desk.file(kind, who, details="About my tea", reference="T-1")
            for kind in kinds
            for who in ("alice", "nia", "stranger@example.com")
        ]
        desk.do(cancelled, "cancel")
        desk.do(extended, "extend", reason="There is much to check")
        desk.do(filed[0], "identity", method="Signature differs", confirmed=False)
        answered, running = desk.run("access"), desk.file("portability")
        desk.do(running, "approve")
        requests = [*filed, cancelled, extended, answered, running]
        before = [desk.read(each) for each in requests]

    replay()

    def compared(request):
        return {name: value for name, value in request.items() if name not in {"job", "package"}}

    assert [compared(desk.read(each)) for each in requests] == [compared(each) for each in before]
    assert refusal(desk.post(filed[0], "approve")) == (409, "identity_in_doubt")
    assert ok(desk.api.get("/privacy-requests/settings"))["second_officer"]
    work()
    assert desk.read(running)["status"] == "completed"
    data, _page = unpacked(acme.portal().post(f"/portal/data/requests/{answered}/package"))
    assert "Lives in Lisbon" in json.dumps(data)


def test_the_journal_forgets_a_stranger_and_an_old_request_when_the_register_does(acme, desk, clock):
    with turned_back():
        request = desk.file("access", "stranger@example.com", details="Show me")
        desk.do(request, "cancel")
        (copy,) = JournalEntry.objects.filter(target_id=request).exclude(facts={})
        with acme.entered():
            assert records.newest(PrivacyRequest, copy.target_id).stranger is None
        clock.shift(800 * 24 * 3600)
        work()
    replay()
    assert desk.api.get(f"/privacy-requests/{request}").status_code == 404


@pytest.mark.replays("approval.withdrawn", "grant.declined", "review.rejected")
def test_a_no_to_a_proposal_an_edit_an_action_or_a_wider_look_stands(acme):
    proposed = acme.agent.remember("Support closes at five", scope="team", team="support")
    edited, own = acme.share("Support opens at nine"), acme.agent.remember("Likes tea")
    ok(acme.agent.patch(f"/memories/{edited}", {"text": "Support opens at noon"}))
    ok(acme.agent.patch(f"/memories/{own}", {"text": "Has asthma"}))
    asked, granted = Task(acme.agent), Task(acme.agent)
    rejected, withdrawn = ok(asked.ask(GRANT)), ok(granted.ask(GRANT))
    ok(acme.admin.decide(withdrawn))
    look = {"subject": "alice", "purpose": "support", "reason": "T-1", "special_categories": True}
    grant = ok(acme.admin.post("/access-grants", look))["id"]
    with turned_back():
        ok(acme.agent.patch(f"/memories/{proposed}", {"text": "Support closes at four"}))
        for review in acme.admin.results("/reviews"):
            ok(acme.admin.decide(review, "reject", reason="Not so"))
        ok(acme.agent.post(f"/memories/{own}/decline", {"version": 2}))
        ok(acme.agent.post(f"/approvals/{withdrawn['id']}/withdraw"))
        ok(acme.compliance.post(f"/access-grants/{grant}/decline"))
    assert len(acme.admin.results("/reviews")) == 3

    replay()

    assert acme.admin.results("/reviews") == []
    assert [each["reason"] for each in acme.admin.results("/reviews", status="rejected")] == ["Not so"] * 3
    assert ok(acme.admin.get(f"/memories/{proposed}"))["status"] == "rejected"
    assert acme.agent.recalled("Support opens") == ["Support opens at nine"]
    assert acme.agent.post(f"/memories/{own}/accept", {"version": 2}).status_code == 404
    assert refusal(asked.call(GRANT, rejected))[1] == "approval_rejected"
    assert refusal(granted.call(GRANT, withdrawn))[1] == "approval_withdrawn"
    assert refusal(acme.compliance.post(f"/access-grants/{grant}/approve")) == (409, "not_waiting")


@pytest.mark.replays("quarantined", "record.workflows.incident")
def test_a_quarantine_comes_back_with_the_incident_that_can_end_it(acme):
    acme.agent.remember("Likes tea")
    with turned_back():
        suspicion = {"title": "Bad source", "source": "user_statement", "since": "2020-01-01T00:00:00Z"}
        incident = ok(acme.admin.post("/incidents", suspicion))["id"]
    replay()
    assert acme.agent.recalled("tea") == []
    decide(acme, f"/incidents/{incident}", "release")
    assert acme.agent.recalled("tea") == ["Likes tea"]


@pytest.mark.slow
@pytest.mark.replays("import.corrected", "record.memories.tombstone", "session.imported")
def test_an_import_adds_what_was_lost_and_not_what_was_deleted_or_corrected(acme):
    old = acme.agent.remember("Plays the oboe")
    rows = "alice,Plays the oboe", "alice,Likes jazz", "nia,Lives in Oslo", "nia,Likes tea", "nia,Has a cat"
    file = "\n".join(["subject,text", *rows])
    threads = "\n".join(
        json.dumps(
            {
                "object": "thread.message",
                "id": f"msg_{name}",
                "thread_id": name,
                "role": "user",
                "content": [{"type": "text", "text": {"value": f"Hello from {name}"}}],
                "metadata": {"user_id": "omar"},
            }
        )
        for name in ("cleared", "lost")
    )

    def import_both():
        run(acme, upload(acme, file))
        ok(acme.admin.patch(f"/imports/{(chats := upload(acme, threads))}", {"agent": "helper"}))
        run(acme, chats)
        return {each["name"]: each["id"] for each in acme.agent.results("/sessions", subject="omar")}

    with turned_back():
        written = acme.agent.remember("Likes jazz")
        sessions = import_both()
        hers = {each["text"]: each["id"] for each in acme.agent.results("/memories", subject="nia")}
        for memory_id in (old, written, hers["Likes tea"]):
            ok(acme.agent.delete(f"/memories/{memory_id}"))
        ok(acme.agent.patch(f"/memories/{hers['Lives in Oslo']}", {"text": "Lives in Bergen"}))
        ok(acme.agent.delete(f"/sessions/{sessions['cleared']}"))
    replay()
    cache.clear()  # a real restore has new processes

    assert list(import_both()) == ["lost"]
    assert (texts(acme, "alice"), texts(acme, "nia")) == ([], ["Has a cat"])


@pytest.mark.replays("copying.begun")
def test_the_first_start_after_an_upgrade_copies_what_the_earlier_release_did_not(acme, desk, monkeypatch):
    by_link(acme, password=PASSWORD)
    with turned_back():
        with monkeypatch.context() as earlier_release:
            earlier_release.setattr(records, "keep", lambda *arguments: None)
            by_link(acme, password=NEW_PASSWORD)
            request = desk.file("access")
        preflight.run()
    replay()
    assert (signs_in(acme, PASSWORD), signs_in(acme, NEW_PASSWORD)) == (False, True)
    assert desk.read(request)["status"] == "received"


@pytest.mark.slow
def test_restore_says_what_it_lost_and_nothing_that_it_put_back(acme, desk, tmp_path):
    corrected = acme.agent.remember("Lives in Berlin")
    saving.back_up(tmp_path / "backup")
    for text in ("Likes tea", "Plays the oboe"):
        acme.agent.remember(text)
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Likes jazz')}"))
    ok(acme.agent.patch(f"/memories/{corrected}", {"text": "Lives in Lisbon"}))
    ok(acme.admin.post("/teams/finance/members", {"subject": "alice"}))
    request = desk.file("access", "al")
    ok(alias(acme.agent, "al", "al@example.com"))
    desk.do(request, "approve")
    ok(merge(acme.agent, "al", "alice"))
    globex = World("globex")
    sealing.seal_all()

    printed = "\n".join(report(restoring.restore(tmp_path / "backup")))

    assert "Lost in acme:\n  memories: 2\n  team memberships: 1\n  sealed audit events: " in printed
    assert "Memories in acme that are withheld until corrected again: 1." in printed
    assert not any(claim in printed for claim in ("privacy requests", "lost whole", "could not be counted"))
    assert acme.agent.results("/subjects", subject="al@example.com")[0]["subject"] == "alice"
    assert desk.read(request)["subject"] == "alice"
    assert [each["result"] for each in globex.events(action="audit.log_restarted")] == ["restored"]
