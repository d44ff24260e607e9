from io import BytesIO

import pytest

from benchmarks import workbooks
from tests.world import at_once, ok, refusal, words

TABLE = """Ticket ID;Email;Request type;Received;Status;Owner
DSR-1;zoë@example.com;Deletion;24.11.2026;open;Carla
DSR-2;alice;Access request;2026-11-25;new;Carla
DSR-2;alice;Access request;2026-11-25;new;Carla
DSR-0;bob;Access;01.10.2026;Closed;Carla
"""


def enter(desk, table, **query):
    return desk.api.post("/privacy-requests/import", table, headers={"Content-Type": "text/csv"}, **query)


def results(response):
    return [each["result"] for each in ok(response)["results"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_ticket_systems_export_is_entered_once_however_often_it_is_given(desk, encoding):
    table = TABLE.encode(encoding)
    assert results(enter(desk, table, dry_run="true")) == ["new", "new", "duplicate", "closed"]
    assert results(enter(desk, table)) == ["entered", "entered", "duplicate", "closed"]
    assert results(enter(desk, table)) == ["duplicate", "duplicate", "duplicate", "closed"]
    entered = desk.api.results("/privacy-requests", order="due")
    assert [(each["subject"], each["type"], each["received_on"], each["status"]) for each in entered] == [
        ("zoë@example.com", "erasure", "2026-11-24", "received"),
        ("alice", "access", "2026-11-25", "received"),
    ]


def test_two_uploads_at_once_enter_it_once(desk):
    at_once(*[lambda: ok(enter(desk, TABLE))] * 2)
    assert len(desk.api.results("/privacy-requests")) == 2


def test_one_faulty_row_enters_nothing_and_every_fault_is_named(acme, desk):
    table = "subject,type,received_on\nalice,access,2026-11-25\nbob,banana,2026-11-25\ncarol,access,\n"
    faults = enter(desk, table).json()["errors"]
    assert [(each["field"], each["message"].split(":")[0]) for each in faults] == [
        ("row 3", "type"),
        ("row 4", "received_on"),
    ]
    page = acme.console("compliance").post("/console/requests/import", {"file": named(table)})
    assert "Nothing was entered, because 2 rows are at fault" in words(page)
    assert desk.api.results("/privacy-requests") == []


def named(table):
    file = BytesIO(table.encode())
    file.name = "requests.csv"
    return file


def test_a_date_that_reads_two_ways_is_asked_about_since_the_deadline_runs_from_it(desk):
    table = "subject,type,received_on\nalice,access,03/11/2026\n"
    assert refusal(enter(desk, table)) == (400, "ambiguous_dates")
    assert refusal(enter(desk, "subject,type\nalice,access\n")) == (400, "no_column")
    (read,) = ok(enter(desk, table, date_order="month-first", dry_run="true"))["results"]
    assert (read["type"], read["received_on"]) == ("access", "2026-03-11")
    ok(enter(desk, table, date_order="day-first"))
    assert desk.api.results("/privacy-requests")[0]["received_on"] == "2026-11-03"


def test_a_request_is_found_by_its_reference_and_one_filed_twice_is_noticed(acme, desk):
    acme.agent.remember("Likes tea", "Ann@example.com")
    first = desk.file("access", "Ann@example.com", reference="DSR-0042")
    second, other = desk.file("access", "Ann@example.com"), desk.file("erasure", "Ann@example.com")
    assert [each["id"] for each in desk.api.results("/privacy-requests", reference="#dsr 0042")] == [first]
    assert [desk.read(each)["duplicates"] for each in (first, second, other)] == [[second], [first], []]
    pages = acme.console("compliance")
    assert words(pages.get("/console/requests")).count("Filed twice?") == 2
    assert "may have been filed twice" in words(pages.get(f"/console/requests/{second}"))
    desk.do(second, "cancel")
    assert desk.read(first)["duplicates"] == []


def test_a_tickets_title_is_not_taken_for_the_person(desk):
    table = "Subject,Email,Type,Created\nPlease delete my data,alice@example.com,Deletion,2026-11-25\n"
    assert refusal(enter(desk, table)) == (400, "ambiguous_column")
    assert refusal(enter(desk, table, subject_column="Mail")) == (400, "no_column")
    assert results(enter(desk, table, subject_column="email")) == ["entered"]
    assert [each["subject"] for each in desk.api.results("/privacy-requests")] == ["alice@example.com"]


def test_an_unknown_status_is_a_fault_and_numbers_in_a_reference_stay_apart(desk):
    table = "subject,type,date,ref,status\nbob,access,2026-05-25,1-23,{}\nbob,access,2026-11-25,12-3,\n"
    assert (
        "row 2: status: Use one of: open, closed." in enter(desk, table.format("erledigt")).json()["detail"]
    )
    assert results(enter(desk, table.format("Withdrawn"), dry_run="true")) == ["closed", "new"]
    assert results(enter(desk, table.format("In progress"))) == ["entered", "entered"]


def test_a_workbook_with_cells_far_out_in_its_margin_is_read(desk):
    request = workbooks.row("alice", "access", "2026-11-25", more='<c r="XFD2"><v>1</v></c>')
    table = workbooks.workbook(workbooks.row("subject", "type", "received_on") + request)
    assert results(enter(desk, table)) == ["entered"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: workbooks.with_formats(640_000), "cell formats"),
        (lambda: workbooks.with_far_cells(5000), "1 to 500 requests"),
        (lambda: workbooks.workbook(strings="<si/>" * 1_500_000), "shared strings"),
        (lambda: workbooks.packed({"requests.csv": "\n" * 9_000_000}), "more than 2 MB"),
        (lambda: TABLE + "\n" * 3_000_000, "up to 2 MB"),
    ],
)
def test_a_file_that_would_keep_the_request_waiting_is_refused(desk, make, cause):
    response = enter(desk, make())
    assert (response.status_code, cause in response.text) == (400, True)
