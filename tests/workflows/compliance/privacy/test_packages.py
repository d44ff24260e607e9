import json
from datetime import timedelta

import pytest
from django.apps import apps
from django.db import connections

from tests.workflows.compliance.privacy.desk import texts, unpacked
from tests.world import ok, refusal, words, work
from workflows import inventory
from workflows.compliance.privacy import searching
from workflows.compliance.privacy.mentions import BLACKED_OUT
from workflows.compliance.privacy.packages import downloads, remainder, storage
from workflows.compliance.stores import asking
from workflows.exchange.connections import setup
from workflows.models.connections import Errand
from workflows.models.packages import PackagePart

pytestmark = pytest.mark.slow

MARKUP = "Likes <img src=x> and 太郎"


def test_the_access_package_has_what_article_15_lists_and_nothing_of_anyone_else(acme, desk):
    desk.configure(contact="privacy@acme.example", transfers="To Canada, under an adequacy decision")
    age = acme.agent.remember("Is 45", metadata={"from": "a form"})
    ok(acme.agent.patch(f"/memories/{age}", {"text": "Is 46"}))
    acme.agent.remember(MARKUP)
    acme.agent.remember("Probably cycles", source="model_inference")
    acme.agent.remember("Allergic to peanuts")
    acme.agent.remember("Bob’s secret hobby is curling", "bob")
    acme.share("The team meets on Mondays")
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Owns a boat')}"))
    ok(acme.agent.post("/consents", {"subject": "alice", "purpose": "billing", "granted": False}))
    acme.agent.recall("How old is she? 46?")
    request = desk.file("correction")
    desk.ask_for_access("alice", request)
    desk.api.results(f"/privacy-requests/{request}/memories")

    data, page = unpacked(acme.portal().post("/portal/data/download/access"))
    assert texts(data["memories"]) == ["Is 46", MARKUP]
    assert texts(data["memories"][0]["versions"]) == ["Is 46", "Is 45"]
    assert texts(data["inferences"]) == ["Probably cycles"]
    assert texts(data["pending"]) == ["Allergic to peanuts"]
    assert texts(data["shared"]) == ["The team meets on Mondays"]
    assert [(each["act"], each["purpose"]) for each in data["consents"]] == [("objected", "billing")]
    assert [(each["agent"], each["query"]) for each in data["uses"]] == [("Helper", "How old is she? 46?")]
    assert [each["name"] for each in data["recipients"]] == ["Helper"]
    assert [each["purpose"] for each in data["staff_lookups"]] == ["privacy_request"]
    assert data["categories"]["special"] == ["health"]
    assert [(each["slug"], each["in_force"]) for each in data["purposes"]] == [
        ("personalization", True),
        ("billing", False),
    ]
    for said in (
        *(
            "Is 45",
            "a form",
            "Probably cycles",
            "Allergic to peanuts",
            "Mondays",
            "Objected",
            "How old is she?",
        ),
        *("To answer a privacy request", "privacy@acme.example", "To Canada", "data protection authority"),
        *("up to 180 days", "Our guess ·", "Likes &lt;img src=x&gt; and 太郎", "Have your data erased"),
    ):
        assert said in page
    for absent in "curling", "boat":
        assert absent not in page + str(data)


def test_every_other_table_with_a_persons_content_is_exported_unasked(acme):
    sessions = {each: ok(acme.agent.post("/sessions", {"subject": each}))["id"] for each in ("alice", "bob")}
    for person, session in sessions.items():
        ok(acme.agent.post(f"/sessions/{session}/turns", {"role": "user", "content": f"A turn by {person}"}))
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Owns a boat')}", block_relearning="true"))
    data, page = unpacked(acme.portal().post("/portal/data/download/access"))
    assert [each["name"] for each in data["recipients"]] == ["Helper"]
    assert unpacked(acme.portal("ada").post("/portal/data/download/access"))[0]["recipients"] == []
    for whole in str(data), page:
        assert "A turn by alice" in whole
        assert "Owns a boat" in whole
        assert "by bob" not in whole

    with acme.entered():
        sections = {each.name: list(each.entries()) for each in remainder.sections(acme.id)}
    with_content = {table.label for table in inventory.tables() if table.content}
    assert {apps.get_model(name)._meta.label for name in sections} == with_content - remainder.COVERED


@pytest.mark.slow
def test_staff_include_redact_or_leave_out_each_mention(acme, desk, monkeypatch):
    monkeypatch.setattr(searching, "BATCH", 2)
    acme.agent.remember("My name is Alice Liddell")
    acme.share("Alice runs the Monday meeting", subject="bob")
    acme.share("Ask Queenie about mirrors", "global", subject="bob")
    bobs = acme.agent.remember("Bob Brown lent Alice a ladder", "bob")
    acme.agent.remember("Has a rival", "carol", metadata={"who": "alice"})
    acme.agent.remember("Dislikes malice", "carol")
    request = desk.file("access")
    desk.do(request, "approve", names=["Queenie"])
    work()
    assert (
        desk.read(request).items() >= {"status": "waiting", "undecided_mentions": 4, "package": None}.items()
    )
    assert refusal(desk.post(request, "release")) == (409, "mentions_undecided")

    def found():
        return desk.api.results(f"/privacy-requests/{request}/mentions")

    by_text = {each["text"]: f"mentions/{each['id']}" for each in found()}
    assert by_text.keys() == {"Alice runs the Monday meeting", "Ask Queenie about mirrors", None}
    assert refusal(desk.post(request, by_text.pop(None), decision="include")) == (403, "private")
    for route in by_text.values():
        desk.do(request, route, decision="include")
    desk.ask_for_access("bob", request)
    (ladder,) = [f"mentions/{each['id']}" for each in found() if "ladder" in (each["text"] or "")]
    assert refusal(desk.post(request, ladder, decision="redact", hide=["Robert"])) == (400, "invalid")
    desk.do(request, ladder, decision="redact", hide=["bob  brown"])
    assert desk.do(request, "mentions/leave-out") == {"decided": 1}
    desk.do(request, "release")
    work()
    assert refusal(desk.post(request, ladder, decision="include")) == (409, "request_closed")

    portal, package = acme.portal(), f"/portal/data/requests/{request}/package"
    data, page = unpacked(portal.post(package))
    assert set(texts(data["mentions"])) == {*by_text, f"{BLACKED_OUT} lent Alice a ladder"}
    assert "Brown" not in page + str(data)
    assert "rival" not in page + str(data)
    assert "To answer a privacy request" in words(acme.portal("bob").get("/portal/looks"))

    ok(acme.agent.delete(f"/memories/{bobs}"))
    work()
    with acme.entered():
        assert not PackagePart.objects.exists()
    assert set(texts(unpacked(portal.post(package))[0]["mentions"])) == set(by_text)


def test_a_package_is_encrypted_in_parts_follows_deletions_and_expires(acme, desk, clock, monkeypatch):
    monkeypatch.setattr(storage, "PART_BYTES", 200)
    acme.agent.remember("Likes oolong")
    boat = acme.agent.remember("Owns a boat")
    request = desk.run("portability")
    package = f"/privacy-requests/{request}/package"

    def stored():
        with connections["owner"].cursor() as cursor:
            cursor.execute("SELECT data FROM workflows_packagepart")
            return [bytes(data) for (data,) in cursor.fetchall()]

    assert len(stored()) > 3
    assert b"oolong" not in b"".join(stored())
    assert refusal(desk.api.get(package)) == (403, "private")
    desk.ask_for_access("alice", request)
    assert texts(json.loads(desk.api.get(package).getvalue())["memories"]) == ["Likes oolong", "Owns a boat"]
    ok(acme.agent.delete(f"/memories/{boat}"))
    assert texts(json.loads(desk.api.get(package).getvalue())["memories"]) == ["Likes oolong"]
    assert len(acme.events(action="package.downloaded")) == 2

    clock.shift(timedelta(days=14, minutes=1))
    assert refusal(desk.api.get(package)) == (409, "no_package")
    work()
    assert stored() == []
    assert "has expired" in desk.read(request)["reply"]


def test_special_categories_in_a_package_take_a_second_approval(acme, desk):
    acme.agent.remember("Likes tea")
    plain = desk.run("access")
    desk.ask_for_access("alice", plain)
    assert texts(unpacked(desk.api.get(f"/privacy-requests/{plain}/package"))[0]["memories"]) == ["Likes tea"]

    acme.agent.recall("She was diagnosed with diabetes, so what can she drink?")
    request = desk.run("access")
    package = f"/privacy-requests/{request}/package"
    assert refusal(desk.api.get(package)) == (403, "special_categories")
    grant = desk.ask_for_access("alice", request, special_categories=True)
    ok(acme.admin.post(f"/access-grants/{grant['id']}/approve"))
    assert "diabetes" in unpacked(desk.api.get(package))[1]


def test_portability_is_only_what_the_person_gave_and_our_import_reads_it(acme, globex, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_PER_HOUR", 1)
    acme.agent.remember("Prefers Celsius", key="units", value="c", tags=["display"], source="user_setting")
    acme.agent.remember("Probably cycles", source="model_inference")
    acme.agent.remember("Joined in May", source="trusted_system")
    portal = acme.portal()
    file = portal.post("/portal/data/download/portability").getvalue()
    export = json.loads(file)
    (memory,) = export["memories"]
    assert export["format"] == "memsteward.portability"
    assert (
        memory.items()
        >= {"subject": "alice", "text": "Prefers Celsius", "value": "c", "tags": ["display"]}.items()
    )
    assert "Try again later" in words(portal.post("/portal/data/download/portability"))

    ok(globex.admin.post(f"/imports/{ok(globex.admin.post('/imports', file))['id']}/start"))
    work()
    (imported,) = globex.agent.results("/memories", subject="alice")
    assert all(imported[name] == memory[name] for name in ("text", "key", "value", "tags", "kind"))


def test_what_a_hold_keeps_is_in_the_package(acme, desk):
    boat = acme.agent.remember("Owns a boat")
    ok(desk.api.post("/holds", {"subject": "alice", "memories": [boat], "reason": "A claim"}))
    ok(acme.agent.delete(f"/memories/{boat}"))
    work()
    data, page = unpacked(acme.portal().post("/portal/data/download/access"))
    assert (data["memories"], texts(data["held"])) == ([], ["Owns a boat"])
    assert "Kept because the law requires it" in page


def test_an_access_request_waits_for_other_stores_which_may_know_a_stranger(acme, desk):
    setup.add_connection(acme.system, "The CRM", "manual", {"instructions": "Ask sales"})
    known, unknown = desk.run("access", "zelda"), desk.run("access", "nobody")
    for request, findings in (known, "Bought a kettle"), (unknown, ""):
        assert desk.read(request)["status"] == "waiting"
        assert "The CRM" in words(acme.console("compliance").get(f"/console/requests/{request}"))
        with acme.entered():
            asking.confirm(acme.system, Errand.objects.get(request_id=request).id, "Looked", findings)
    work()
    assert desk.read(unknown)["nothing_held"]
    data, page = unpacked(acme.portal("zelda").post(f"/portal/data/requests/{known}/package"))
    assert [(each["connection"], each["text"]) for each in data["outside"]] == [
        ("The CRM", "Bought a kettle")
    ]
    assert page.count("Bought a kettle") == 1
