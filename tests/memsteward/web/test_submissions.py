"""A form acts once, and only for whom its page was made."""

import re
from datetime import timedelta
from functools import partial

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from governance.models import FormSubmission, Subject, User
from governance.staff.members import Duties
from governance.vault import keys
from tests.browsing import form_on, forms_in, strict
from tests.memsteward.accounts.test_second_factor import SET_UP, code
from tests.world import at_once, ok, words, work
from workflows.provisioning import Plan, StaffPlan, provision

HTMX = {"HX-Request": "true"}
PASSWORD = "a long made-up phrase"


def link_for(world, subject):
    return ok(world.agent.post("/portal-links", {"subject": subject}))["url"]


def test_a_secret_is_made_once_and_shown_again_only_briefly_and_to_the_same_session(acme, clock):
    pages, made = strict(acme.console("admin")), len(acme.events(action="key.created"))
    form = form_on(pages, "/console/agents/helper/new-key", "Make the key")
    send = partial(form.send, permissions="memories:read", subject="alice")
    assert form.send(pages).status_code == 400

    answers = at_once(*[partial(send, strict(pages)) for _ in range(3)])
    (secret,) = {re.search(r"msk_\w{48}", answer.text)[0] for answer in [*answers, send(pages)]}
    assert secret.encode() not in bytes(FormSubmission.objects.get().reply)

    signed_out = strict(pages)
    del signed_out.cookies["memsteward_session"]
    assert "You have sent this already" in words(send(signed_out))
    with acme.entered():
        keys.destroy(next(each.id for each in Subject.objects.all() if each.external_id == "alice"))
    assert "You have sent this already" in words(send(pages))
    clock.shift(timedelta(minutes=11))
    work()
    assert (send(pages).status_code, FormSubmission.objects.get().reply) == (409, None)
    assert len(acme.events(action="key.created")) == made + 1


def test_a_link_tapped_twice_lets_its_browser_in_and_no_other(acme):
    acme.agent.remember("Likes tea")
    link, browser, stranger = link_for(acme, "alice"), strict(Client()), strict(Client())
    form, strangers = form_on(browser, link, "Show my memories"), form_on(stranger, link, "Show my memories")
    tabs = [strict(browser) for _ in range(3)]
    for page in at_once(*[partial(form.send, tab, follow=True) for tab in tabs]):
        assert "Likes tea" in words(page)
    assert (strangers.send(stranger).status_code, form.send(stranger).status_code) == (410, 409)
    assert stranger.get("/portal/").status_code == 403

    leave = form_on(tabs[0], "/portal/", "Sign out")
    assert all("You have signed out" in words(leave.send(tabs[0])) for _ in range(2))
    assert "Likes tea" not in words(form.send(browser, follow=True))


def test_a_page_that_stayed_open_can_act_again_after_another_act(acme):
    memory, portal = f"/portal/memories/{acme.agent.remember('Likes tea')}", strict(acme.portal())
    pause = form_on(portal, "/portal/", "Pause")
    for pausing, resuming in ((None, None), (HTMX, None), (None, HTMX), (HTMX, HTMX)):
        first, second = (pause.send(portal, pausing) for _ in range(2))
        assert (first.content, second["Idempotent-Replay"]) == (second.content, "true")
        assert acme.agent.recalled("tea") == []
        form_on(portal, memory, "Resume").send(portal, resuming)
        assert acme.agent.recalled("tea") == ["Likes tea"]

    forget = form_on(portal, f"{memory}/forget", "Forget this memory")
    receipts = {
        re.search(r"Your reference is \w+", words(forget.send(portal, follow=True)))[0] for _ in range(2)
    }
    assert (len(receipts), pause.send(portal, HTMX).status_code) == (1, 404)


def test_a_form_that_was_sent_to_sign_in_runs_afterwards_and_one_that_broke_off_does_not(acme, clock):
    user = User.objects.get(email=acme.email("admin"))
    user.set_password(PASSWORD)
    user.save()
    browser = strict(Client())
    login = form_on(browser, "/accounts/login/", "Sign in")
    typed = {"login": user.email, "password": PASSWORD}
    # The second tap leaves with the old cookies or, if the first answer has come, with the new ones.
    for tab in (strict(browser), browser, browser):
        assert "Overview" in words(login.send(tab, follow=True, **typed))
    assert len(acme.events(action="staff.signed_in")) == 1

    new_key = form_on(browser, "/console/account/new-key", "key")
    clock.shift(timedelta(minutes=30))
    form_on(browser, new_key.send(browser)["Location"], "").send(browser, password=PASSWORD)
    assert "msk_" in new_key.send(browser).text

    FormSubmission.objects.update(is_finished=False, created_at=timezone.now() - timedelta(minutes=2))
    assert "We cannot tell yet whether it went through" in words(new_key.send(browser))


def test_recovery_codes_survive_a_double_tap(acme):
    pages = strict(acme.console("admin"))
    for address in (SET_UP, "/accounts/second-factor/codes/new/"):
        page = pages.get(address)
        secret = re.search(r"\b[A-Z2-7]{32}\b", words(page))
        form, typed = forms_in(page.text, address)[0], code(secret[0]) if secret else {}
        first, second = (re.findall(r"\b\d{8}\b", words(form.send(pages, **typed))) for _ in range(2))
        assert (len(first), first) == (10, second)


def test_an_upload_is_told_from_another_by_its_contents(acme):
    pages = strict(acme.console("admin"))
    form = form_on(pages, "/console/imports/upload", "Upload")

    def upload(text):
        file = SimpleUploadedFile("notes.csv", f"subject,text\nalice,{text}\n".encode())
        return form.send(pages, file=file)["Location"]

    assert upload("Likes tea") == upload("Likes tea") != upload("Likes jazz")


def test_a_portal_page_never_acts_on_whoever_opened_a_link_after_it(acme):
    acme.agent.remember("Likes tea")
    acme.agent.remember("Likes jazz", "<b>ob")
    browser = strict(acme.portal())
    page = browser.get("/portal/data/erase")
    assert "This is the data of alice" in words(page)
    forms = forms_in(page.text, "/portal/data/erase")
    htmx = HTMX | {"X-Page-For": re.search(r'"X-Page-For": "(.+?)"', page.text)[1]}

    entered = form_on(browser, link_for(acme, "<b>ob"), "Show my memories").send(browser, follow=True)
    assert "This is the data of <b>ob" in words(entered)
    for answer in [*(form.send(browser) for form in forms), browser.get("/portal/", headers=htmx)]:
        assert (answer.status_code, "Someone else’s link" in words(answer)) == (409, True)
    assert acme.agent.recalled("jazz", "<b>ob") == ["Likes jazz"]

    form_on(browser, link_for(acme, "alice"), "Show my memories").send(browser)
    assert forms[-1].send(browser)["Location"].startswith("/portal/erased/")


def test_a_console_page_never_acts_in_the_tenant_that_was_chosen_after_it(acme, globex):
    provision(
        Plan(slug="globex", staff=[StaffPlan(email=acme.email("admin"), duties=Duties(roles=["admin"]))])
    )
    pages = strict(acme.console("admin"))
    form = form_on(pages, "/console/teams/new/", "Save")
    form_on(pages, "/console/account", "Switch").send(pages)
    assert "changed to another organisation" in words(form.send(pages, name="Legal"))
    form_on(pages, "/console/account", "Switch").send(pages)
    assert form.send(pages, name="Legal").status_code == 302
    assert [len(world.admin.results("/teams")) for world in (acme, globex)] == [3, 2]

    new_key = form_on(pages, "/console/account/new-key", "key")
    del pages.cookies["memsteward_session"]
    sent = new_key.send(pages, {"Referer": "http://testserver/console/account"})
    assert sent["Location"] == "/accounts/login/?next=/console/account"
