import csv
import io
from itertools import count, islice

import pytest

from governance.outbound.spreadsheets import csv_chunks

FORMULAS = [
    "=1+1",
    "+1",
    "-A1",
    "@SUM(A1)",
    " \t=1",
    "\r=1",
    "\u200b=1",
    "＝1",
    "a;=1",
    'a;"=1"',
    "a\t=1",
    "a\n=1",
]


def read(rows, delimiter=","):
    text = b"".join(csv_chunks(["a", "b"], rows)).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))[1:]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_cell_starts_a_formula_whichever_separator_the_reader_expects(delimiter):
    cells = [cell for row in read([[each, each] for each in FORMULAS], delimiter) for cell in row]
    assert len(cells) >= len(FORMULAS)
    assert [cell for cell in cells if cell.strip(" \t\r\n\u200b").startswith(tuple("=+-@＝"))] == []


def test_everything_else_is_left_as_it_is():
    rows = [["Zoë, 太郎", 'said "a-b"; then\nleft'], [-3, None]]
    assert read(rows) == [rows[0], ["-3", ""]]


def test_rows_are_read_only_as_they_are_needed():
    numbers = count()
    assert len(list(islice(csv_chunks(["n"], ([number] for number in numbers)), 3))) == 3
    assert next(numbers) < 50_000
