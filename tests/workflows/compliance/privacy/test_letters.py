import io
import re
import zipfile
from datetime import timedelta

import pytest
from django.test import Client

from tests.mail_server import mail_to
from tests.memsteward.operations.local.running import free_port
from tests.world import ok, words, work

ALICE = "alice@people.example"


def file(world, kind="access", contact=ALICE, **more):
    body = {"subject": "alice", "type": kind, "contact": contact, **more}
    return ok(world.compliance.post("/privacy-requests", body))["id"]


def read(world, request_id):
    work()
    return ok(world.compliance.get(f"/privacy-requests/{request_id}"))


def link_in(letter):
    return re.search(r"/portal/\S+", letter)[0]


def test_receipt_question_extension_and_completion_go_out_and_the_address_is_then_dropped(
    acme, desk, inbox, clock
):
    acme.agent.remember("Likes tea")
    asked = file(acme)
    assert "We have your request" in mail_to(inbox, ALICE)[0]
    assert read(acme, asked)["acknowledged_on"]

    desk.do(asked, "ask", question="Which account?")
    (question,) = mail_to(inbox, ALICE)
    assert "We have your answer" in words(
        Client().post(link_in(question), {"answer": "The old one"}, follow=True)
    )
    desk.do(asked, "extend", reason="There is much")
    assert "There is much" in mail_to(inbox, ALICE)[0]

    desk.do(asked, "identity", method="Called back")
    desk.do(asked, "approve")
    (done,) = mail_to(inbox, ALICE)
    reader, link = Client(), link_in(done)
    assert ("Likes tea" in done, reader.post(f"{link}/package").status_code) == (False, 302)
    reader.post(f"{link}/code", {"send": ""})
    reader.post(f"{link}/code", {"code": re.search(r"\b\d{6}\b", mail_to(inbox, ALICE)[0])[0]})
    assert b"Likes tea" in zipfile.ZipFile(io.BytesIO(reader.post(f"{link}/package").getvalue())).read(
        "data.json"
    )

    clock.shift(timedelta(days=15))
    after = read(acme, asked)
    assert (after["contact"], [each["status"] for each in after["letters"]]) == (None, ["sent"] * 4)
    assert ALICE not in str(acme.events())


def test_an_address_that_was_only_typed_gets_no_way_to_the_package(acme, desk, inbox):
    acme.agent.remember("Likes tea")
    acme.portal().post("/portal/data/ask/access", {"contact": ALICE})
    (request,) = acme.compliance.results("/privacy-requests")
    desk.do(request["id"], "approve")
    done = mail_to(inbox, ALICE)[-1]
    assert ("under Your data" in done, "/portal/follow/" in done) == (True, False)


def test_an_erased_person_is_told_in_their_language_with_their_receipt(acme, inbox):
    acme.agent.remember("Likes tea")
    body = {"subject": "alice", "type": "erasure", "contact": ALICE, "locale": "de"}
    asked = ok(acme.agent.post("/privacy-requests", body))["id"]
    letter = mail_to(inbox, ALICE)[-1]
    assert ("Löschung" in letter, read(acme, asked)["contact"]) == (True, None)
    assert "Signed receipt" in words(Client().get(link_in(letter)))


def test_an_officer_reads_a_letter_before_anything_is_recorded(acme, inbox):
    asked = file(acme)
    mail_to(inbox, ALICE)
    form = {"reason": "There is much", "preview": ""}
    page = words(acme.console("compliance").post(f"/console/requests/{asked}/extend", form))
    assert "Our reason: There is much" in page
    assert (read(acme, asked)["extended_on"], mail_to(inbox, ALICE)) == (None, [])


def test_a_refused_address_shows_and_a_mended_one_gets_the_letter(acme, inbox):
    asked = file(acme, contact="alice@nowhere.example")
    assert read(acme, asked)["acknowledged_on"] is None
    page = words(acme.console("compliance").get(f"/console/requests/{asked}"))
    assert ("Not delivered" in page, "refused the address" in page) == (True, True)
    ok(acme.compliance.patch(f"/privacy-requests/{asked}", {"contact": ALICE}))
    assert len(mail_to(inbox, ALICE)) == 1


def test_a_letter_waits_for_a_mail_server_that_is_down(acme, inbox, settings, clock):
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    asked = file(acme)
    assert [(each["status"], each["problem"]) for each in read(acme, asked)["letters"]] == [
        ("waiting", "unreachable")
    ]
    settings.EMAIL_PORT = port
    clock.shift(90)
    assert len(mail_to(inbox, ALICE)) == 1


def test_without_a_mail_server_the_page_says_what_to_send_and_the_address_waits(acme, desk):
    asked = file(acme)
    desk.do(asked, "cancel", reason="Withdrawn")
    assert read(acme, asked)["contact"] == ALICE
    assert f"send this to {ALICE} yourself" in words(
        acme.console("compliance").get(f"/console/requests/{asked}")
    )
    desk.do(asked, "sent-by-hand")
    assert read(acme, asked)["contact"] is None


def test_a_contact_that_is_no_address_is_refused(acme):
    body = {"subject": "alice", "type": "access", "contact": "alice@example.com\nBcc: eve@example.com"}
    assert acme.compliance.post("/privacy-requests", body).status_code == 400


@pytest.mark.parametrize("address", [f"{ALICE}\u200e", "anna@straße.example"])
def test_an_address_that_mail_would_not_reach_is_refused(acme, address):
    body = {"subject": "alice", "type": "access", "contact": address}
    assert "does not look like an email" in acme.compliance.post("/privacy-requests", body).text


def test_a_letter_to_the_wrong_address_opens_nothing_once_that_is_corrected(acme, desk, inbox):
    asked = file(acme, contact="alic@people.example")
    desk.do(asked, "ask", question="Which account?")
    wrong = link_in(mail_to(inbox, "alic@people.example")[-1])
    ok(acme.compliance.patch(f"/privacy-requests/{asked}", {"contact": ALICE}))
    right, receipt = link_in(mail_to(inbox, ALICE)[-1]), wrong.replace("follow", "erased")[:-32]
    assert [Client().get(each).status_code for each in (wrong, receipt, right)] == [404, 404, 200]
