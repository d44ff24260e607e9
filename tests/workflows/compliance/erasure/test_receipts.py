"""The pages of an erasure, and the receipt that they end in."""

import os
import re
import subprocess
import sys
from datetime import timedelta

import pytest
from django.test import Client

from audit.notes import Unverified, Verifier
from governance.vault import keys
from tests.outside import connect
from tests.workflows.compliance.erasure.scene import ask, erase, hold, release, state, texts
from tests.world import ok, refusal, words, work
from workflows.compliance.erasure import signed

pytestmark = pytest.mark.slow


def test_a_person_is_erased_without_staff_and_opens_the_receipt_afterwards(acme, clock):
    acme.agent.remember("Likes tea")
    portal, anyone = acme.portal(), Client()
    assert "Private memories 1" in words(portal.get("/portal/data/erase"))
    link = portal.post("/portal/data/erase")["Location"]
    assert acme.agent.recalled("tea") == []
    assert "Cancel the erasure" in words(portal.get(link))
    assert "Cancel the erasure" not in words(anyone.get(link))
    work()
    assert texts(acme) == ["Likes tea"]

    clock.shift(timedelta(hours=25))
    work()

    assert texts(acme) == []
    page = words(anyone.get(link))
    assert "Your data is erased" in page
    assert "Backups from before the erasure expire by" in page
    assert "alice" not in page + anyone.get(f"{link}/receipt").content.decode()
    assert anyone.get(link[:-1] + ("1" if link.endswith("0") else "0")).status_code == 404
    assert link in acme.portal().get("/portal/data/erase").content.decode()


def test_cancelling_in_time_leaves_everything_as_it_was(acme, clock):
    acme.agent.remember("Likes tea")
    portal = acme.portal()
    status = portal.post("/portal/data/erase", follow=True)
    portal.post(re.search(r'action="([^"]+/cancel)"', status.content.decode())[1])
    clock.shift(timedelta(days=2))
    work()
    assert acme.agent.recalled("tea") == ["Likes tea"]
    assert "was cancelled" in words(Client().get(status.redirect_chain[-1][0]))


def test_the_persons_page_claims_nothing_is_gone_while_a_hold_keeps_it(acme):
    acme.agent.remember("Likes tea")
    placed = hold(acme, matter="Alice v. Acme")
    link = state(acme, erase(acme))["receipt"]["url"]
    page = words(Client().get(link))
    assert "not finished yet" in page
    assert "Everything, including 1 memory, under a hold on the ground of legal claims" in page
    assert "Alice v. Acme" not in page
    assert "was destroyed" not in page
    release(acme, placed)
    work()
    assert "was destroyed" in words(Client().get(link))


def test_an_officer_cannot_confirm_a_preview_that_has_changed(acme):
    acme.agent.remember("Likes tea")
    request, console = ask(acme), acme.console("compliance")
    page = f"/console/requests/{request.split('/')[-1]}"

    def previewed():
        return {"previewed": console.get(f"{page}/erasure").context["preview"].digest}

    seen = previewed()
    acme.share("Support likes tea")
    assert "changed since the preview" in words(console.post(f"{page}/erasure/confirm", seen))
    assert refusal(acme.compliance.get(f"{request}/receipt")) == (409, "no_receipt")

    assert "Waiting for writes in flight Now" in words(
        console.post(f"{page}/erasure/confirm", previewed(), follow=True)
    )
    assert "HX-Refresh" not in console.get(f"{page}/progress")
    work()
    assert console.get(f"{page}/progress")["HX-Refresh"] == "true"
    assert "Signed receipt" in words(console.get(page))
    progress = ok(acme.compliance.get(f"{request}/progress"))
    assert (progress["step"], progress["done"]) == ("done", progress["total"])


def test_the_receipt_names_who_read_a_chat_and_claims_no_key_for_shared_memories(acme):
    acme.share("Support likes tea")
    session = ok(acme.agent.post("/sessions", {"subject": "alice"}))["id"]
    ok(acme.agent.get(f"/sessions/{session}/history"))
    acme.planner.recall("jazz", "bob")
    ok(acme.planner.get(f"/memories/{acme.share('Refunds need a form', scope='tenant')}"))
    receipt = state(acme, erase(acme))["receipt"]
    assert receipt["beyond_reach"][0].endswith("passed to a model: Helper.")
    assert receipt["beyond_reach"][1].endswith("had a hand in: Planner.")
    assert "is readable in those backups" in receipt["backups"]["sentence"]
    page = words(Client().get(receipt["url"]))
    assert ("all of it" in page, "under the keys of those who shared them" in page) == (False, True)


def test_every_preview_names_the_connected_stores(acme):
    portal, console = acme.portal(), acme.console("compliance")
    connect(acme, "manual", instructions="Ask the help desk")
    request = ask(acme, "nobody")
    (store,) = ok(acme.compliance.get(f"{request}/preview"))["stores"]
    page = f"/console/requests/{request.split('/')[-1]}/erasure"
    for shown in (console.get(page), console.get(f"{page}/confirm"), portal.get("/portal/data/erase")):
        assert f"the receipt says what came of each: {store['name']} (by staff, by hand)" in words(shown)


@pytest.mark.slow
def test_a_receipt_verifies_offline_and_a_changed_one_does_not(acme, globex, tmp_path):
    acme.agent.remember("Likes tea")
    acme.agent.recall("tea")
    note = acme.compliance.get(f"{erase(acme)}/receipt").content.decode()
    key = acme.compliance.get("/audit/key").content.decode().strip()
    assert "Helper" in signed.read(note)["beyond_reach"][0]

    (file := tmp_path / "receipt.txt").write_bytes(b"\xef\xbb\xbf" + note.replace("\n", "\r\n").encode())
    command = [sys.executable, "-m", "memsteward", "audit", "verify", str(file), "--key", key]
    nowhere = os.environ | {"MEMSTEWARD_DATA_DIR": str(tmp_path / "none")}
    checked = subprocess.run(command, env=nowhere, capture_output=True, text=True, check=True)
    assert "Erased: memories (1)" in checked.stdout
    assert not (tmp_path / "none").exists()

    other_event = ok(acme.compliance.get(f"/audit/events/{acme.events()[0]['event_id']}/proof"))
    for wrong, verifier, fault in [
        (note.replace('"memories":1', '"memories":9'), Verifier.parse(key), "does not match"),
        (note, keys.signer(globex.id).verifier, "no signature of this key"),
        (
            signed.sign(signed.read(note) | {"proof": other_event}, keys.signer(acme.id)),
            Verifier.parse(key),
            "another event",
        ),
    ]:
        with pytest.raises(Unverified, match=fault):
            signed.check(wrong, verifier)
