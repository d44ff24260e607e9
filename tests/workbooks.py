"""Workbooks written as XML, since no library would write most of these."""

import io
import zipfile

_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def row(*texts, more=""):
    cells = "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in texts)
    return f"<row>{cells}{more}</row>"


NOTES = row("subject", "text") + row("alice", "Likes tea")


def workbook(rows=NOTES, *, before="", after="", styles="", strings="", sheets=1, settings="", prolog=""):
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


def packed(parts, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_formats(count):
    return workbook(styles=f"<cellXfs>{'<xf/>' * count}</cellXfs>")


def with_far_cells(count):
    far = '<c r="XFD1"><v>1</v></c>'
    return workbook(row("subject", "text") + row("alice", "Likes tea", more=far) * count)
