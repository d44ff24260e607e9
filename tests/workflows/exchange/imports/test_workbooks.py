"""Small workbooks that stand for much work are read, or refused by name, within a counted effort."""

import io
import tracemalloc
import zipfile

import pytest

from benchmarks.workbooks import NOTES, packed, row, with_far_cells, with_formats, workbook
from workflows.exchange.imports.files import limits, reading
from workflows.exchange.imports.files.options import Options
from workflows.exchange.imports.files.rows import TooMuchWork, Unreadable

TEA = {"subject": "alice", "text": "Likes tea"}
SHARED = '<c t="s"><v>0</v></c>'


def cells(content, *, quickly=True, **options):
    return [
        each.cells for each in reading.read(io.BytesIO(content), Options(**options), quickly=quickly).records
    ]


READ = {
    "as many formats as Excel allows": lambda: with_formats(limits.MAX_CELL_FORMATS),
    "vast dimensions": lambda: workbook(before='<dimension ref="A1:XFD1048576"/>'),
    "merged cells": lambda: workbook(after='<mergeCell ref="C1:XFD1048576"/>' * 250_000),
    "a far last row": lambda: workbook(NOTES + '<row r="1048576"><c r="XFD1048576" s="0"/></row>'),
    "a format in the last column": lambda: workbook(
        row("subject", "text", more='<c r="XFD1" s="0"/>') + row("alice", "Likes tea")
    ),
    "runs, and a guide to pronunciation": lambda: workbook(
        row("subject", "text") + row("alice", more=SHARED),
        strings="<si><r><t>Likes_x0020_</t></r><r><t>tea</t></r><rPh><t>ti</t></rPh></si>",
    ),
}
REFUSED = {
    "640,000 formats": (lambda: with_formats(640_000), "65,490 cell formats"),
    "fonts": (lambda: workbook(styles="<font/>" * 640_000), "entries in its styles"),
    "5,000 sheets": (lambda: workbook(sheets=5000), "Sheet 19, and 4,980 more sheets"),
    "one long string": (
        lambda: workbook(strings=f"<si><t>{'x' * 9_000_000}</t></si>"),
        "shared strings is longer",
    ),
    "one string in long runs": (
        lambda: workbook(strings=f"<si>{('<r><t>' + 'x' * 900_000 + '</t></r>') * 9}</si>"),
        "text in the workbook is longer",
    ),
    "a long attribute": (lambda: workbook(before=f'<x y="{"z" * 9_000_000}"/>'), "cells is longer"),
    "a string in every column": (
        lambda: workbook(NOTES + row(more=SHARED * 500), strings=f"<si><t>{'x' * 900_000}</t></si>"),
        "line 3 is longer",
    ),
    "a string on every row": (
        lambda: workbook(NOTES + row(more=SHARED) * 9000, strings=f"<si><t>{'x' * 20_000}</t></si>"),
        "too much in its cells",
    ),
    "many strings": (lambda: workbook(strings="<si/>" * 1_500_000), "too much in its shared strings"),
    "many empty cells": (lambda: workbook(row(more="<c/>" * 2_000_000)), "too much in its cells"),
    "one long sheet listed often": (
        lambda: workbook("<row/>" * 100_000, sheets=100),
        "too much in its cells",
    ),
    "a name in the last column": (
        lambda: workbook(row("subject", "text", more='<c r="XFD1"><v>1</v></c>')),
        "more than 500 columns",
    ),
    "deep nesting": (lambda: workbook("<a>" * 1_000_000), "damaged"),
    "entities": (lambda: workbook(row("&a;"), prolog='<!DOCTYPE worksheet [<!ENTITY a "b">]>'), "damaged"),
    "a bomb": (lambda: workbook(" " * 30_000_000), "200 times its size"),
    "many files": (lambda: packed(dict.fromkeys(map(str, range(10_001)), "")), "10,000 files"),
    "bzip2": (lambda: packed({"notes.csv": "a,b"}, zipfile.ZIP_BZIP2), "Deflate"),
    "a packed table of short rows": (
        lambda: packed({"notes.csv": "subject,text" + ",more" * 400 + "\na,b" * 2000}),
        "500,000 cells",
    ),
    "a packed table": (lambda: packed({"notes.csv": "\n" * 9_000_000}), "more than 2 MB"),
}


@pytest.mark.parametrize("name", READ)
def test_what_holds_no_value_does_not_stand_in_the_way(name):
    assert cells(READ[name]()) == [TEA]


def test_cells_in_the_last_column_are_notes_in_the_margin():
    assert cells(with_far_cells(5000)) == [TEA] * 5000


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(name):
    make, cause = REFUSED[name]
    with pytest.raises(Unreadable, match=cause):
        cells(make())


@pytest.mark.parametrize(
    "name", ["640,000 formats", "one long string", "a string in every column", "deep nesting"]
)
def test_a_refusal_takes_little_memory(name):
    content = REFUSED[name][0]()
    cells(workbook())  # for its imports
    tracemalloc.start()
    with pytest.raises(Unreadable):
        cells(content)
    _held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * limits.MEGABYTE


def test_with_time_to_spare_the_work_is_still_bounded_by_the_files_size(monkeypatch):
    monkeypatch.setattr(limits, "MIN_STEPS", 1000)
    assert len(cells(workbook(NOTES + "".join(row("bob", n) for n in range(2000))), quickly=False)) == 2001
    with pytest.raises(TooMuchWork):
        cells(workbook(row(more="<c/>" * 200_000)), quickly=False)


def test_one_of_many_sheets_can_be_named():
    assert cells(workbook(sheets=5000), sheet="sheet 4999") == [TEA]


@pytest.mark.parametrize(
    ("cell", "settings", "value"),
    [
        ('<c s="1"><v>45741</v></c>', "", "2025-03-25 00:00:00"),
        ('<c s="1"><v>44279</v></c>', '<workbookPr date1904="1"/>', "2025-03-25 00:00:00"),
        ('<c s="2"><v>45741.5</v></c>', "", "2025-03-25 12:00:00"),
        ('<c s="1"><v>1e300</v></c>', "", "#VALUE!"),
        ('<c t="d"><v>2025-03-25T12:00:00</v></c>', "", "2025-03-25 12:00:00"),
        ("<c><f>1+1</f><v>2</v></c>", "", 2),
        ('<c s="9"><v>2.5</v></c>', "", 2.5),
        ('<c t="b"><v>1</v></c>', "", True),
        ('<x:c xmlns:x="x" t="str"><x:v>said</x:v></x:c>', "", "said"),
    ],
)
def test_a_cell_is_read_as_its_type_and_format_say(cell, settings, value):
    styles = (
        '<numFmts><numFmt numFmtId="164" formatCode="dd.mm.yyyy hh:mm"/></numFmts>'
        '<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>'
        '<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs>'
    )
    content = workbook(row("subject", "text") + row("alice", more=cell), styles=styles, settings=settings)
    assert cells(content) == [{"subject": "alice", "text": value}]
