"""A workbook or an archive that is too much for a request is read by a job."""

import pytest
from django.utils import timezone

from benchmarks.workbooks import NOTES, packed, row, with_formats, workbook
from tests.world import at_once, ok, words, work
from workflows.exchange.imports import custody, erasing
from workflows.exchange.imports.files import limits
from workflows.models.imports import ImportPage

LARGE = workbook(NOTES + row("bob", "Plays golf"))


@pytest.fixture
def little_time(monkeypatch):
    monkeypatch.setattr(limits, "QUICK_STEPS", 10)
    monkeypatch.setattr(limits, "QUICK_BYTES", 10)
    monkeypatch.setattr(limits, "MEGABYTE", 300)  # so that the file is kept in several pieces


def upload(acme, content, **options):
    reply = ok(acme.admin.post("/imports", content, **options))
    assert (reply["status"], reply["preview"]) == ("reading", None)
    return f"/imports/{reply['id']}"


def pages(acme):
    with acme.entered():
        return ImportPage.objects.count()


def test_a_small_workbook_is_read_or_refused_at_once(acme):
    assert ok(acme.admin.post("/imports", LARGE))["rows"] == 2
    refused = acme.admin.post("/imports", with_formats(640_000))
    assert (refused.status_code, "65,490 cell formats" in refused.text) == (400, True)


@pytest.mark.parametrize(
    ("content", "options", "format"),
    [
        (workbook(NOTES + row("bob", "Plays golf"), sheets=2), {"sheet": "Sheet 1"}, "xlsx"),
        (packed({"notes.csv": "subject,text\nalice,Likes tea\nbob,Plays golf\n"}), {"format": "csv"}, "csv"),
    ],
    ids=["workbook", "archive"],
)
def test_a_job_reads_it_and_then_it_can_be_started(acme, little_time, content, options, format):
    path, console = upload(acme, content, **options), acme.console("admin")
    assert acme.admin.post(f"{path}/start").status_code == 409
    assert "a job is reading it" in words(console.get(f"/console{path}"))
    assert "Being read" in words(console.get("/console/imports"))
    work()
    read = ok(acme.admin.get(path))
    assert (read["status"], read["format"], read["rows"], pages(acme)) == ("ready", format, 2, 1)
    ok(acme.admin.post(f"{path}/start"))
    work()
    assert acme.agent.recalled("golf", "bob") == ["Plays golf"]


def test_only_the_uploader_is_told_why_it_could_not_be_read(acme, little_time):
    path = upload(acme, workbook(sheets=2))
    work()
    read = ok(acme.admin.get(path))
    assert (read["status"], read["fault"]["code"], pages(acme)) == ("unreadable", "ambiguous_sheet", 0)
    assert "Sheet 0, Sheet 1" in words(acme.console("admin").get(f"/console{path}"))
    assert "Sheet 0, Sheet 1" in acme.admin.post(f"{path}/start").text
    assert ok(acme.compliance.get(path))["fault"] is None
    assert ok(acme.admin.post(f"{path}/cancel"))["fault"] is None


def test_an_erasure_ends_a_file_that_has_not_been_read(acme, little_time):
    path = upload(acme, LARGE)
    with acme.entered():
        erasing.drop_person(acme.system, [b"anyone"], timezone.now())
    work()
    assert (ok(acme.admin.get(path))["status"], pages(acme)) == ("overtaken", 0)


@pytest.mark.parametrize("step", ["file_of", "keep"])
@pytest.mark.parametrize("is_after", [False, True])
def test_it_can_be_ended_while_it_is_read_and_nothing_is_left(acme, little_time, monkeypatch, step, is_after):
    path, real = upload(acme, LARGE), getattr(custody, step)

    def interrupted(*arguments):
        result = real(*arguments) if is_after else None
        at_once(lambda: ok(acme.admin.post(f"{path}/cancel")))
        return result if is_after else real(*arguments)

    monkeypatch.setattr(custody, step, interrupted)
    work()
    assert (ok(acme.admin.get(path))["status"], pages(acme)) == ("cancelled", 0)
    assert {job["status"] for job in acme.admin.results("/jobs") if job["kind"] == "imports.read"} == {
        "completed"
    }
