"""The CPU time that reading a workbook takes. Most are written as XML, since no library would write them."""

import io
import time
import zipfile
from collections.abc import Mapping
from pathlib import Path

import openpyxl

from workflows.exchange.imports.files import reading
from workflows.exchange.imports.files.rows import Unreadable

Results = dict[str, tuple[float, str]]

_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def run(data: Path | None) -> Results:
    in_a_request = {
        "640,000 cell formats": with_formats(640_000),
        "5,000 rows with a cell in column XFD": with_far_cells(5000),
        "250,000 merged ranges": workbook(after='<mergeCell ref="C1:XFD1048576"/>' * 250_000),
        "5,000 sheets": workbook(sheets=5000),
        "1,500,000 shared strings": workbook(strings="<si/>" * 1_500_000),
        "2,000,000 empty cells": workbook(row(more="<c/>" * 2_000_000)),
    }
    results = {name: _read(content, quickly=True) for name, content in in_a_request.items()}
    return results | {"50,000 ordinary rows, in a job": _read(_ordinary(50_000), quickly=False)}


def report(results: Results) -> str:
    return "\n".join(f"{name}: {seconds} s. {outcome}" for name, (seconds, outcome) in results.items())


def _read(content: bytes, *, quickly: bool) -> tuple[float, str]:
    start = time.process_time()
    try:
        outcome = f"Rows: {sum(1 for _row in reading.read(io.BytesIO(content), quickly=quickly).records)}"
    except Unreadable as fault:
        outcome = fault.message
    return round(time.process_time() - start, 2), outcome


def _ordinary(count: int) -> bytes:
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    sheet.append(["subject", "text", "confidence"])
    for number in range(count):
        sheet.append([f"person-{number // 100}", f"Has read {number} books on sailing", 0.9])
    book.save(file)
    return file.getvalue()


def row(*texts: object, more: str = "") -> str:
    cells = "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in texts)
    return f"<row>{cells}{more}</row>"


NOTES = row("subject", "text") + row("alice", "Likes tea")


def workbook(
    rows: str = NOTES,
    *,
    before: str = "",
    after: str = "",
    styles: str = "",
    strings: str = "",
    sheets: int = 1,
    settings: str = "",
    prolog: str = "",
) -> bytes:
    listed = "".join(f'<sheet name="Sheet {number}" r:id="one"/>' for number in range(sheets))
    parts = {
        "xl/workbook.xml": f'<workbook xmlns:r="{_RELATIONSHIPS}">{settings}'
        f"<sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": "<Relationships>"
        f'<Relationship Id="one" Type="{_RELATIONSHIPS}/worksheet" Target="sheet.xml"/></Relationships>',
        "xl/sheet.xml": f"{prolog}<worksheet>{before}<sheetData>{rows}</sheetData>{after}</worksheet>",
        "xl/styles.xml": f"<styleSheet>{styles}</styleSheet>",
        "xl/sharedStrings.xml": f"<sst>{strings}</sst>",
    }
    return packed(parts)


def packed(parts: Mapping[str, str], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_formats(count: int) -> bytes:
    return workbook(styles=f"<cellXfs>{'<xf/>' * count}</cellXfs>")


def with_far_cells(count: int) -> bytes:
    far = '<c r="XFD1"><v>1</v></c>'
    return workbook(row("subject", "text") + row("alice", "Likes tea", more=far) * count)
