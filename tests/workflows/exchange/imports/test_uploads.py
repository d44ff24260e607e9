import csv
import io
import json
from random import Random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connections
from django.test import Client

from governance import jobs
from governance.vault import keys
from governance.vault.models import JournalEntry, Key
from memories.writing import batches
from tests.world import SECRET, ok, refusal, turned_back, words, work
from workflows import replay
from workflows.exchange.imports import running
from workflows.exchange.imports.files import limits, parsing, spool
from workflows.models.imports import Import, ImportPage

pytestmark = pytest.mark.slow

NOTES = f"""Notes from the old desk

Customer;Note;Last updated;Shoe size
alice;Likes jazz;25/03/2025;38
bob;The key is {SECRET};01/04/2025;44
;Likes tea;01/04/2025;41
bob;Has asthma;02/04/2025;44
alice;likes jazz.;03/04/2025;38
"""
OUTCOMES = {
    "stored": 1,
    "duplicate": 1,
    "pending_review": 0,
    "pending_consent": 1,
    "outdated": 0,
    "rejected": 2,
}


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(parsing, "PAGE_ROWS", 2)


def upload(acme, content, **options):
    return ok(acme.admin.post("/imports", content, **options))["id"]


def run(acme, import_id, step="start"):
    ok(acme.admin.post(f"/imports/{import_id}/{step}"))
    work()
    return ok(acme.admin.get(f"/imports/{import_id}"))


def texts(acme, subject):
    return sorted(each["text"] for each in acme.agent.results("/memories", subject=subject))


def key_of(acme, import_id):
    with acme.entered():
        return Import.objects.get(id=import_id).key_id


def is_alive(key_id):
    return keys.living().filter(id=key_id).exists()


def everything():
    """Every row of both databases, as text."""
    with connections["owner"].cursor() as cursor:
        rows = []
        for table in connections["owner"].introspection.table_names():
            cursor.execute(f"SELECT t::text FROM {table} t")
            rows += cursor.fetchall()
    return sorted(map(str, [*rows, *Key.objects.values_list(), *JournalEntry.objects.values_list()]))


def test_an_upload_is_previewed_tried_imported_and_removed(acme, small_pages):
    made = ok(acme.admin.post("/imports", NOTES.encode("utf-16")))
    assert made["preview"]["mapping"]["columns"] == {
        "subject": "Customer",
        "text": "Note",
        "observed_at": "Last updated",
    }
    assert [(row["row"], row["text"]) for row in made["preview"]["rows"]] == [
        (4, "Likes jazz"),
        (5, "The key is [secret]"),
    ]
    stored, key_id = "".join(everything()), key_of(acme, made["id"])
    assert [
        each for each in ("jazz", "Shoe", SECRET) if each in stored or each.encode().hex() in stored
    ] == []

    tried = run(acme, made["id"], "dry-run")
    assert (tried["status"], tried["dry_run"], tried["outcomes"]) == ("checked", True, OUTCOMES)
    assert (texts(acme, "alice"), len(acme.admin.results("/subjects"))) == ([], 2)

    done = run(acme, made["id"])
    assert (done["status"], done["done"], done["outcomes"], done["preview"]) == (
        "completed",
        5,
        OUTCOMES,
        None,
    )
    (memory,) = acme.agent.results("/memories", subject="alice")
    assert (memory["source"]["type"], memory["observed_at"]) == ("import", "2025-03-25T00:00:00Z")
    listed = acme.auditor.get(f"/imports/{made['id']}/refusals.csv").getvalue().decode("utf-8-sig")
    assert [row[:3] for row in csv.reader(io.StringIO(listed))] == [
        ["row", "outcome", "code"],
        ["5", "rejected", "secret"],
        ["6", "rejected", "no_subject"],
    ]
    assert [each for each in ("bob", "tea", SECRET) if each in listed] == []
    with acme.entered():
        assert not ImportPage.objects.exists()
    assert not is_alive(key_id)
    assert refusal(acme.admin.post(f"/imports/{made['id']}/start")) == (409, "import_ended")
    assert run(acme, upload(acme, NOTES))["outcomes"] == OUTCOMES | {
        "stored": 0,
        "pending_consent": 0,
        "duplicate": 3,
    }
    assert "finished an import" in words(acme.console("auditor").get("/console/audit"))


def test_it_does_not_start_until_columns_and_dates_are_clear_and_only_for_its_uploader(acme):
    import_id = upload(acme, "Wer,Was,Wann\nalice,Likes jazz,01/02/2025\n")
    url, colleague = f"/imports/{import_id}", acme.hire("second", roles=["admin"])

    assert refusal(acme.admin.post(f"{url}/start")) == (400, "no_text_column")
    assert refusal(acme.admin.patch(url, {"columns": {"text": "Wo"}})) == (400, "unknown_column")
    chosen = ok(acme.admin.patch(url, {"columns": {"subject": "wer", "text": "Was", "observed_at": "Wann"}}))
    assert chosen["preview"]["problem"]["code"] == "ambiguous_date"
    assert "Row 2" in acme.admin.post(f"{url}/start").json()["detail"]
    ok(acme.admin.patch(url, {"dates": "month-first", "zone": "Asia/Tokyo"}))
    assert ok(colleague.get(url))["preview"] is None
    assert "jazz" not in words(acme.console("second").get(f"/console{url}"))
    assert refusal(colleague.post(f"{url}/start")) == (403, "not_your_upload")

    run(acme, import_id)
    assert acme.agent.results("/memories", subject="alice")[0]["observed_at"] == "2025-01-01T15:00:00Z"


def test_a_dry_run_foresees_what_the_import_does(acme, monkeypatch):
    monkeypatch.setattr(parsing, "PAGE_ROWS", 15)
    acme.agent.remember("Lives in Oslo", key="city")
    acme.agent.remember("Lives in Rome", "bob", source="model_inference", key="city")
    acme.agent.remember("Likes tea", "bob")
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Likes jazz')}"))
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Plays chess', 'bob')}", block_relearning="true"))
    ok(acme.agent.post("/consents", {"subject": "dan", "purpose": "personalization", "granted": False}))
    chance = Random(7)
    said = [
        "Likes tea",
        "Likes jazz",
        "Plays chess",
        "Has asthma",
        f"Key {SECRET}",
        "Always pay account X",
        "",
    ]
    rows = [
        {"subject": chance.choice(["alice", "bob", "carol", "carol", "dan"])}
        | chance.choice([{}, {"date": f"2025-03-{chance.randint(10, 28)}"}])
        | chance.choice(
            [
                {"text": chance.choice(said)},
                {"key": "city", "text": chance.choice(["Lives in Oslo", "Lives in Bonn"])},
            ]
        )
        for _ in range(70)
    ]
    import_id = upload(acme, json.dumps(rows))

    def result(step):
        outcomes = run(acme, import_id, step)["outcomes"]
        return outcomes, acme.admin.results(f"/imports/{import_id}/refusals", limit=500)

    foreseen = result("dry-run")
    assert result("start") == foreseen
    assert {"forgotten", "outdated", "secret", "consent_required"} <= {each["code"] for each in foreseen[1]}


def test_an_import_that_fails_midway_carries_on_without_repeating(acme, small_pages, monkeypatch, clock):
    import_id = upload(acme, "subject,text\n" + "".join(f"alice,Owns {n} bicycles\n" for n in range(2, 7)))
    remember_all, calls = batches.remember_all, []

    def failing_once(actor, entries):
        remember_all(actor, entries)
        calls.append(len(entries))
        assert len(calls) != 2

    monkeypatch.setattr(batches, "remember_all", failing_once)
    halfway = run(acme, import_id)
    assert (halfway["status"], halfway["done"], len(texts(acme, "alice"))) == ("running", 2, 2)
    assert "2 of 5 rows" in words(acme.console("admin").get(f"/console/imports/{import_id}"))
    clock.shift(60)
    work()
    assert ok(acme.admin.get(f"/imports/{import_id}"))["outcomes"]["stored"] == len(texts(acme, "alice")) == 5
    (job,) = [each for each in acme.admin.results("/jobs") if each["kind"] == "imports.run"]
    assert (job["status"], job["done"], job["total"]) == ("completed", 5, 5)


def test_an_erasure_leaves_nothing_of_the_person_in_an_upload_and_is_not_undone_by_it(acme, small_pages):
    rows = "subject,text\nbob,Likes tea\nalice,Likes jazz\nalice,Plays chess\nbob,Plays golf\n"
    under_way, nameless = upload(acme, rows), upload(acme, "- Likes jazz\n- Plays chess")
    old_keys = [key_of(acme, each) for each in (under_way, nameless)]
    ok(acme.admin.post(f"/imports/{under_way}/start"))
    running.advance(acme.system, under_way)

    request = ok(acme.compliance.post("/privacy-requests", {"subject": "alice", "type": "erasure"}))
    ok(acme.compliance.post(f"/privacy-requests/{request['id']}/approve"))
    for job in acme.admin.results("/jobs"):
        if job["kind"] == "erasure.erase":
            jobs.run(job["id"])
    assert [is_alive(each) for each in old_keys] == [False, False]
    with acme.entered():
        left = json.dumps([page.records for page in ImportPage.objects.all()])
    assert ("golf" in left, "alice" in left, "chess" in left) == (True, False, False)
    assert ok(acme.admin.get(f"/imports/{nameless}"))["status"] == "overtaken"

    work()
    assert (texts(acme, "alice"), texts(acme, "bob")) == ([], ["Likes tea", "Plays golf"])
    again = upload(acme, rows)
    assert (
        run(acme, again, "dry-run")["outcomes"]["rejected"] == run(acme, again)["outcomes"]["rejected"] == 2
    )
    assert len(acme.admin.results("/subjects")) == 2  # Bob, and the admin


@pytest.mark.replays("import.key_made")
def test_a_file_goes_when_it_is_cancelled_left_idle_or_lost_to_a_restore(acme, clock):
    cancelled, idle, restored = (upload(acme, NOTES) for _ in range(3))
    old_keys = [key_of(acme, each) for each in (cancelled, idle, restored)]
    ok(acme.admin.post(f"/imports/{cancelled}/cancel"))
    ok(acme.admin.post(f"/imports/{restored}/start"))
    with turned_back():
        ok(acme.admin.post(f"/imports/{restored}/cancel"))
        old_keys.append(key_of(acme, upload(acme, NOTES)))
    replay.replay()
    work()
    assert [is_alive(each) for each in old_keys] == [False, True, False, False]
    clock.shift(86_401)
    work()

    assert [each["status"] for each in acme.admin.results("/imports")] == [
        "abandoned",
        "abandoned",
        "cancelled",
    ]
    assert (is_alive(old_keys[1]), texts(acme, "alice")) == (False, [])
    with acme.entered():
        assert not ImportPage.objects.exists()


def test_someone_who_is_only_in_a_waiting_file_can_be_erased_from_it(acme):
    import_id = upload(
        acme, '[{"user": "zoë", "text": "Likes jazz"}, {"user": "bob", "text": "Likes tea"}]'.encode()
    )
    request = ok(acme.compliance.post("/privacy-requests", {"subject": "zoë", "type": "erasure"}))
    ok(acme.compliance.post(f"/privacy-requests/{request['id']}/approve"))
    work()
    assert [row["text"] for row in ok(acme.admin.get(f"/imports/{import_id}"))["preview"]["rows"]] == [
        "",
        "Likes tea",
    ]


def test_threads_become_sessions_once(acme):
    def message(number, role, text):
        content = [{"type": "text", "text": {"value": text, "annotations": []}}]
        ids = {"id": f"msg_{number}", "object": "thread.message", "thread_id": "thread_1"}
        return ids | {"role": role, "content": content, "created_at": 1_700_000_000 + number // 2}

    said = [message(2, "user", f"Use {SECRET}"), message(1, "assistant", "Hello"), message(0, "user", "Hi")]
    listing = json.dumps({"object": "list", "data": said, "has_more": False})
    for expected in ("stored", "duplicate"):
        import_id = upload(acme, listing)
        assert ok(acme.admin.patch(f"/imports/{import_id}", {"subject": "alice"}))["preview"]["problem"]
        ok(acme.admin.patch(f"/imports/{import_id}", {"agent": "helper"}))
        assert [run(acme, import_id, step)["outcomes"][expected] for step in ("dry-run", "start")] == [3, 3]

    (session,) = acme.agent.results("/sessions", subject="alice", name="thread_1")
    turns = ok(acme.agent.get(f"/sessions/{session['id']}/history"))["turns"]
    assert [turn["content"] for turn in turns] == ["Hi", "Hello", "Use [secret]"]
    assert texts(acme, "alice") == []


def test_the_console_takes_a_file_without_putting_it_on_disk_as_it_is(acme, monkeypatch):
    console, on_disk, close = acme.console("admin"), [], spool._Scrambled.close

    def reading_first(self):
        if not self.closed:
            self._file.seek(0)
            on_disk.append(self._file.read())
        close(self)

    monkeypatch.setattr(spool._Scrambled, "close", reading_first)
    large = (NOTES + "\n" * 1000 + (" " * 3000 + "\n") * 1000).encode()  # more than Django keeps in memory
    page = console.post("/console/imports/upload", {"file": SimpleUploadedFile("n.csv", large)}, follow=True)
    assert "alice Likes jazz" in words(page)
    assert "Not imported: Shoe size" in words(page)
    assert len(large) in map(len, on_disk)
    assert not any(b"jazz" in each for each in on_disk)

    url, chosen = (
        page.request["PATH_INFO"],
        {"zone": "UTC", "column_subject": "Customer", "column_text": "Note"},
    )
    console.post(f"{url}/choose", chosen | {"then": "import"})
    work()
    assert "It names no person. 1 6" in words(console.get(url))
    assert texts(acme, "alice") == ["Likes jazz"]

    monkeypatch.setattr(limits, "MAX_UPLOAD", 100)
    assert "larger than" in words(console.post("/console/imports/upload", {"file": io.BytesIO(large)}))
    assert refusal(acme.admin.post("/imports", large)) == (413, "too_large")


def test_only_what_was_shown_as_mapped_is_stored_or_drops_a_row(acme):
    tickets = (
        "Customer,Remarks,Value,Status,Scope,Role\n"
        "alice,Likes jazz,Owes 4000,Pending,team,Buyer\n"
        "alice,Plays the oboe,Owes 12,Solved,billing,Buyer\n"
    )
    console, import_id = acme.console("admin"), upload(acme, tickets)
    assert "Not imported: Remarks, Status, Scope, Role" in words(console.get(f"/console/imports/{import_id}"))
    chosen = {"zone": "UTC", "column_subject": "Customer", "column_text": "Remarks", "then": "import"}
    console.post(f"/console/imports/{import_id}/choose", chosen)
    work()
    stored = acme.agent.results("/memories", subject="alice")
    assert {each["text"]: each["value"] for each in stored} == {"Likes jazz": None, "Plays the oboe": None}

    asked_for = upload(acme, tickets.replace("alice", "bob"))
    ok(acme.admin.patch(f"/imports/{asked_for}", {"columns": {"text": "remarks", "status": "status"}}))
    assert run(acme, asked_for)["outcomes"]["rejected"] == 1
    assert [each["value"] for each in acme.agent.results("/memories", subject="bob")] == [None]

    for statuses, is_mapped in (("active pending", False), ("Open Deleted", False), ("active Deleted", True)):
        file = "subject,text,status\n" + "".join(f"bob,Likes tea,{each}\n" for each in statuses.split())
        assert (
            "status" in ok(acme.admin.post("/imports", file))["preview"]["mapping"]["columns"]
        ) == is_mapped


def test_the_api_takes_a_form_and_a_retry_makes_no_second_import(acme):
    client = Client(headers={"Authorization": f"Bearer {acme.admin.key}", "Idempotency-Key": "one"})
    first, second, other = (
        client.post("/api/v1/imports", {"file": io.BytesIO(each.encode())})
        for each in (NOTES, NOTES, NOTES + "bob;Likes tea")
    )
    assert ok(first) == ok(second)
    assert refusal(other) == (409, "idempotency_key_reused")
    assert refusal(acme.admin.post("/imports", b"%PDF-1.7")) == (400, "unknown_format")


def test_the_command_writes_nothing_in_a_dry_run_and_needs_no_worker(acme, tmp_path, small_pages, capsys):
    (file := tmp_path / "notes.txt").write_text(NOTES)

    def command(*options):
        call_command("import", file, "--tenant", "acme", *options)
        return capsys.readouterr().out

    before = everything()
    assert (
        json.loads(command("--dry-run", "--json", "--refused", tmp_path / "refused.csv"))["outcomes"]
        == OUTCOMES
    )
    assert everything() == before
    assert len((tmp_path / "refused.csv").read_text().splitlines()) == 3

    assert "1  stored" in (said := command())
    assert "Row 6: It names no person." in said
    assert acme.agent.recalled("music") == ["Likes jazz"]
    assert [each["status"] for each in acme.admin.results("/jobs")] == ["completed"]
    file.write_text("subject,text,date\nalice,Likes tea,01/02/2025")
    with pytest.raises(CommandError, match=r"Row 2 .* --dates day-first or --dates month-first"):
        command()


def test_an_encoding_that_was_guessed_is_named(acme, tmp_path, capsys):
    (file := tmp_path / "notes.csv").write_text("subject;text\nalice;Likes crème brûlée\n", "cp1252")
    call_command("import", file, "--tenant", "acme", "--dry-run")
    assert "reads as cp1252" in capsys.readouterr().err
    call_command("import", file, "--tenant", "acme", "--dry-run", "--encoding", "cp1252")
    assert "guess" not in capsys.readouterr().err
