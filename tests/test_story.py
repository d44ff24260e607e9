"""The main job in Chromium, against `memsteward up` with its real worker."""

import re
import subprocess
import uuid
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.memsteward.operations.local.running import Operator
from tests.world import SECRET

MARKER, OTHER_MARKER = "zq4c1e97d03b", "xvortelbrik"
PERSON = f"alice-{MARKER}"
PASSWORD = "a long made-up phrase"


def open_page(browser, faults, **options):
    page = browser.new_context(**options).new_page()
    page.set_default_timeout(60_000)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    return page


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def unfold(row):
    row.locator("summary").click()


def fill(page, **values):
    for name, value in values.items():
        page.locator(f"main [name={name}]").fill(value)


def set_up(admin, link):
    """Create the organisation, a team, an agent and an invitation; return the key, a snippet and the link."""
    admin.goto(link)
    fill(admin, organisation="Acme", name="Ada", email="ada@example.com", password=PASSWORD)
    press(admin, "Create the organisation")
    press(admin, "Connect your first agent")
    fill(admin, name="Helper")
    admin.get_by_label("Make portal links").check()
    press(admin, "Register it")
    key, snippet = admin.locator("#secret").inner_text(), admin.locator("#snippet-1").inner_text()

    press(admin, "Teams and staff")
    press(admin, "Create a team")
    fill(admin, name="Support")
    press(admin, "Save")
    fill(admin, subject=PERSON)
    press(admin, "Add to the team")
    press(admin, "Teams and staff")
    press(admin, "Invite a colleague")
    fill(admin, email="carla@example.com")
    admin.get_by_label("Compliance:").check()
    press(admin, "Make an invitation link")
    return key, snippet, admin.locator("#invitation").inner_text()


def shell(script):
    return subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout


def files_holding(folder, needles):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert {"vault.sqlite3", "web.log", "worker.log", "PG_VERSION"} <= {path.name for path in files}
    return [path for path in files if any(needle.encode() in path.read_bytes() for needle in needles)]


@pytest.mark.slow
def test_an_agent_remembers_a_person_deletes_an_admin_approves_and_compliance_traces_it(browser, tmp_path):
    expect.set_options(timeout=60_000)
    faults = []
    with Operator(tmp_path / "data").up() as server:
        admin = open_page(browser, faults)
        key, snippet, invitation = set_up(admin, server.links[0])
        assert '"results":[{' in shell(snippet)

        readme = (Path(__file__).parents[1] / "README.md").read_text().split("```sh")[2].split("```")[0]
        assert '"key":"home"' in shell(f"URL={server.url} KEY={key}{readme}").partition("trace_id")[2]

        def call(path, **body):
            # A new connection each time, so that both web processes answer.
            headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": uuid.uuid4().hex}
            return httpx.post(
                f"{server.url}/api/v1/{path}", json={"subject": PERSON, **body}, headers=headers, timeout=60
            )

        def recalled(query):
            (texts,) = {
                tuple(each["text"] for each in call("recall", query=query, limit=1).json()["results"])
                for _ in range(4)
            }
            return list(texts)

        said = {
            "source": {"type": "user_statement", "ref": MARKER},
            "tags": [MARKER],
            "metadata": {MARKER: MARKER},
        }
        assert call("memories", text="Lives in Berlin", key=MARKER, value=MARKER, **said).status_code == 201
        assert call("memories", text=f"Has a dog called {MARKER}", **said).status_code == 201
        assert call("memories", text=f"{MARKER} has the key {SECRET}", **said).status_code == 422
        assert (
            call(
                "memories",
                text=f"Staging {MARKER} is rebuilt on Sundays",
                scope="team",
                team="support",
                **said,
            ).status_code
            == 202
        )
        httpx.get(f"{server.url}/api/v1/memories?subject={PERSON}&{MARKER}=1")
        assert recalled("Where does she live?") == ["Lives in Berlin"]

        person, portal_link = (
            open_page(browser, faults, viewport={"width": 360, "height": 740}),
            call("portal-links").json()["url"],
        )
        person.goto(portal_link)
        press(person, "Show my memories")
        person.get_by_role("searchbox").fill("berlin")
        expect(person.get_by_role("article")).to_have_count(1)
        unfold(person.get_by_role("article"))
        press(person, "Correct")
        fill(person, text="Lives in Lisbon")
        press(person, "Save my correction")
        expect(person.get_by_role("article").get_by_role("status")).to_contain_text("Corrected")
        assert recalled("Where does she live?") == ["Lives in Lisbon"]
        press(person, "Memories")
        dog = person.get_by_role("article").filter(has_text="dog")
        unfold(dog)
        for button, following, expected in (
            ("Pause", "Resume", []),
            ("Resume", "Pause", [f"Has a dog called {MARKER}"]),
        ):
            press(dog, button)
            expect(dog.get_by_role("button", name=following)).to_be_visible()
            assert recalled("Does she have a dog?") == expected
        press(dog, "Forget")
        press(person, "Forget this memory")
        reference = re.search(r"[0-9a-f]{32}", person.get_by_role("status").inner_text())[0]
        assert recalled("Does she have a dog?") == recalled("When is staging rebuilt?") == []

        assert call("memories", text=f"Allergic to peanuts and {MARKER}", **said).status_code == 202
        extraction = call("extractions", turns=[{"role": "user", "content": f"I work at {OTHER_MARKER}."}])
        assert extraction.status_code == 202
        person.reload()
        press(person, "Remember this")
        expect(person.get_by_role("status")).to_contain_text("Remembered")
        assert recalled("peanuts")[0].startswith("Allergic")
        press(person, "Choices")
        press(person, "Withdraw, and delete 1 memory")
        press(person, "Stop, and delete 1 memory")
        expect(person.get_by_role("heading", level=1)).to_have_text("Your receipt")
        assert recalled("peanuts") == []

        press(admin, "Settings")
        press(admin, "Playground")
        fill(admin, text=f"Allergic to {MARKER}")
        expect(admin.get_by_role("heading", level=2)).to_contain_text("wait for the person’s consent")
        for text in ("Tea is at four", "Lunch is at one"):
            call("memories", text=text, scope="tenant", **said)
        press(admin, "Review")
        admin.wait_for_load_state()
        for row in ("Tea is at four", "Lunch is at one"):
            expect(admin.locator(".htmx-request")).to_have_count(0)
            admin.keyboard.press("j")
            expect(admin.locator("#proposal blockquote")).to_have_text(row)
            expect(admin.locator(".htmx-request")).to_have_count(0)
            admin.keyboard.press("x")
        admin.keyboard.press("d")
        expect(admin.get_by_role("heading", level=1)).to_have_text("Decide 2 proposals")
        press(admin, "Approve all of these")
        expect(admin.get_by_role("button", name="Approve for Support")).to_be_visible()
        admin.wait_for_load_state()
        admin.keyboard.press("a")
        expect(admin.get_by_text("Nothing to review")).to_be_visible()
        assert recalled(f"When is staging {MARKER} rebuilt?")[0].startswith("Staging")
        press(admin, "Settings")
        press(admin, "Jobs")
        expect(admin.get_by_role("row").filter(has_text="Remove deleted memories").last).to_contain_text(
            "Done"
        )

        expect(admin.get_by_role("row").filter(has_text="Learn from a conversation")).to_contain_text("Done")

        officer = open_page(browser, faults)
        officer.goto(invitation)
        fill(officer, name="Carla", password=PASSWORD)
        press(officer, "Accept the invitation")
        press(officer, "Activity")
        officer.get_by_label("Decision").select_option("deny")
        expect(officer).to_have_url(re.compile("policy_decision=deny"))
        expect(officer.locator("tbody[data-queue] > tr")).to_have_count(1)
        expect(officer.get_by_role("main")).to_contain_text("Helper tried to store")
        officer.goto(f"{server.url}/console/audit?correlation_id={reference}")
        expect(officer.get_by_role("main")).to_contain_text(f"{PERSON} deleted one of their memories")
        officer.locator("tbody[data-queue] a").first.click()
        press(officer, "Its proof, and the whole record")
        expect(officer.get_by_role("heading", level=1)).to_contain_text("removed the text of a memory")
        press(officer, "Follow its whole life")
        expect(officer.get_by_role("main")).to_contain_text(f"Helper stored a memory about {PERSON}")
        assert "dog" not in officer.content()
        assert officer.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}])").count(MARKER) == 0

        officer.goto(f"{server.url}/api/v1/docs")
        expect(officer.get_by_text("Write a memory")).to_be_visible()
        output = server.output + server.progress

    assert faults == []
    needles = [MARKER, OTHER_MARKER, SECRET, key, portal_link.rpartition("/")[2], "Lives in", PASSWORD]
    assert files_holding(tmp_path / "data", needles) == []
    assert not any(needle in output for needle in needles)
    # The same search does find what is stored in the clear.
    assert files_holding(tmp_path / "data", ["carla@example.com"])
