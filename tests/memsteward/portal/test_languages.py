import io
import re
import zipfile

import pytest
from django.test import Client
from django.utils import timezone

from governance.languages import Language
from tests.world import SECRET, ok, words, work
from translations import catalogues

NOTICES = {"translations": {"de": {"name": "Persönliche Hilfe", "notice": "Wir merken uns Ihre Vorlieben."}}}


def visit(world, subject="alice", **more):
    client = Client()
    client.post(ok(world.agent.post("/portal-links", {"subject": subject, **more}))["url"])
    return client


def language_of(response):
    return response.text.partition('<html lang="')[2][:2]


def test_every_message_is_translated_and_compiled():
    assert {"en", *catalogues.LANGUAGES} == set(Language.values)
    messages = catalogues.wanted()
    for language in catalogues.LANGUAGES:
        catalogue = catalogues.updated(language, messages)
        assert list(catalogues.faults(catalogue)) == [], "Run: python -m translations"
        assert catalogues.file_of(language, "mo").read_bytes() == catalogues.written(catalogue)["mo"]


def test_a_missing_translation_or_placeholder_is_a_fault():
    catalogue = catalogues.updated("de", {"Never seen": "here", "Also new: %(name)s": "here"})
    catalogue["Also new: %(name)s"].string = "Auch neu: %(Name)s"
    assert [each.partition(":")[0] for each in catalogues.faults(catalogue)] == [
        "Not translated",
        "Placeholders or tags differ",
    ]


def test_the_switch_outranks_the_link_and_the_link_the_browser(acme):
    french = {"Accept-Language": "ja, fr-CH;q=0.8, en;q=0.5"}
    assert language_of(visit(acme).get("/portal/", headers=french)) == "fr"
    assert language_of(visit(acme, locale="sv").get("/portal/", headers=french)) == "fr"
    portal = visit(acme, locale="de-AT")
    assert language_of(portal.get("/portal/", headers=french)) == "de"
    portal.get("/portal/?language=pl")
    assert language_of(portal.get("/portal/choices", headers=french)) == "pl"


def test_the_console_and_the_api_stay_english(acme):
    console = acme.console("admin")
    console.cookies["memsteward_language"] = "de"
    assert language_of(console.get("/console/", headers={"Accept-Language": "de"})) == "en"
    assert (
        "A secret"
        in acme.agent.post(
            "/memories", {"subject": "a", "text": SECRET}, headers={"Accept-Language": "de"}
        ).text
    )


@pytest.mark.parametrize("language", catalogues.LANGUAGES)
def test_each_tab_opens_in_each_language(acme, language):
    memory = acme.agent.remember("Likes tea")
    acme.agent.recall("tea")
    portal = visit(acme, locale=language)
    for path in ("", f"memories/{memory}", "choices", "looks", "data", "data/erase", "conversations"):
        page = words(portal.get(f"/portal/{path}"))
        assert "Sign out" not in page
        assert " the " not in page


def test_dates_and_refusals_are_the_readers(acme):
    memory = acme.agent.remember("Likes tea", observed_at="2025-03-05T12:00:00Z")
    portal = visit(acme, locale="de")
    assert "5. März 2025" in words(portal.get(f"/portal/memories/{memory}"))
    assert "Passwort" in words(portal.post(f"/portal/memories/{memory}/correct", {"text": f"Key {SECRET}"}))


def test_a_consent_records_the_notice_that_was_shown(acme):
    ok(acme.admin.patch("/purposes/personalization", {"notice": "We remember your tastes."} | NOTICES))
    german = visit(acme, locale="de")
    assert "Persönliche Hilfe" in words(german.get("/portal/choices"))
    receipt = german.post("/portal/choices/purposes/personalization", {"granted": "yes"})["Location"]
    visit(acme, locale="fr").post("/portal/choices/purposes/personalization", {"granted": "yes"})
    ok(acme.agent.post("/consents", {"subject": "alice", "granted": True, "locale": "de"}))
    acme.console("admin").post("/console/policy/purposes/personalization/translations", {"notice_de": "Neu."})

    assert [each["locale"] for each in acme.agent.results("/consents", subject="alice")] == ["de", "", "de"]
    assert "Wir merken uns Ihre Vorlieben." in words(german.get(f"{receipt}?language=en"))
    assert acme.admin.results("/purposes/personalization/notices")[0]["translations"] == {"de": "Neu."}


def test_a_package_and_a_receipts_page_are_in_the_readers_language(acme, clock):
    acme.agent.remember("Likes tea")
    portal = visit(acme, locale="de")
    archive = zipfile.ZipFile(io.BytesIO(portal.post("/portal/data/download/access").getvalue()))
    page = archive.read("index.html").decode()
    assert ('lang="de"' in page, "Have your data erased" in page) == (True, False)

    link = portal.post("/portal/data/erase")["Location"]
    clock.move_to(timezone.now() + timezone.timedelta(days=2))
    work()
    assert "Copies that were downloaded" in words(portal.get(f"{link}?language=en"))
    assert " the " not in words(portal.get(f"{link}?language=nl"))


def test_a_consent_keeps_its_pages_language_when_another_tab_has_switched(acme):
    ok(acme.admin.patch("/purposes/personalization", {"notice": "We remember your tastes."} | NOTICES))
    portal = visit(acme, locale="de")
    action = re.search(
        r'action="(/portal/choices/purposes/personalization\?[^"]+)"', portal.get("/portal/choices").text
    )[1]
    portal.get("/portal/?language=en")
    portal.post(action, {"granted": "yes"})
    assert [each["locale"] for each in acme.agent.results("/consents", subject="alice")] == ["de"]
