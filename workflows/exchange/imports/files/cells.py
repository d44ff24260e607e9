"""From what a cell holds to the value of a field. Each function raises ValueError for what will not do."""

import ast
import json
import math
import re
import unicodedata
from contextlib import suppress
from typing import Any

from memories import nesting

# How databases, data frames and spreadsheets write that there is nothing. Taken for an id, any of these
# would make one person of many.
_NOTHING = {"", "NULL", "null", "None", "nan", "NaN", "NaT", "<NA>", "N/A", "n/a", "undefined", r"\N"}
_NOTHING |= {"-", "—", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NULL!", "#NUM!"}
COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_DAMAGE = re.compile("[\0\ud800-\udfff\ufffd]")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
_YES, _NO = {"true", "t", "yes", "y", "1", "x", "on"}, {"false", "f", "no", "n", "0", "off"}
_LONGEST_LITERAL = 20_000


class Damaged(ValueError):
    """It holds what is not text."""


def is_empty(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.strip() in _NOTHING
    return cell is None or cell in ([], {}) or (isinstance(cell, float) and math.isnan(cell))


def text(cell: Any) -> str:
    if isinstance(cell, dict | list):
        raise ValueError
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    words = str(cell)
    if not (words.isascii() and words.isprintable()):
        words = COLOURS.sub("", words).replace("\r\n", "\n").replace("\xa0", " ").strip("\0\ufeff\u200b ")
        if _DAMAGE.search(words):
            raise Damaged
    return unicodedata.normalize("NFC", words).strip()


def person(cell: Any) -> str:
    name = text(cell)
    # A spreadsheet rounds long numbers, which gives several people one id.
    if isinstance(cell, bool) or _ROUNDED.fullmatch(name) or (isinstance(cell, float) and len(name) > 15):
        raise ValueError
    return name


def fraction(cell: Any) -> float:
    figures = unicodedata.normalize("NFKC", text(cell)).replace(",", ".")
    number = float(figures.removesuffix("%")) / (100 if figures.endswith("%") else 1)
    if not 0 <= number <= 1:
        raise ValueError
    return number


def flag(cell: Any) -> bool:
    word = text(cell).lower()
    if word not in _YES | _NO:
        raise ValueError
    return word in _YES


def is_set(cell: Any) -> bool:
    """For a column that holds either a flag or a date."""
    return text(cell).lower() not in _NO


def tags(cell: Any) -> tuple[str, ...]:
    if isinstance(cell, str):
        written = _literal(cell) if cell.lstrip().startswith("[") else None
        cell = written or [part.strip("\"' ") for part in re.split(r"[,;|\n]", cell.strip("{}[] "))]
    parts = cell if isinstance(cell, list) else [cell]
    return tuple(dict.fromkeys(text(part) for part in parts if not is_empty(part)))


def metadata(cell: Any) -> dict[str, Any]:
    parsed = _literal(cell) if isinstance(cell, str) else cell
    if not isinstance(parsed, dict):
        raise ValueError
    return dict(data(parsed))


def data(cell: Any) -> Any:
    """Return the cell if it is JSON that can be stored and sent on."""
    if nesting.is_too_deep(cell):
        raise ValueError
    return _storable(cell)


def _storable(cell: Any) -> Any:
    match cell:
        case str() if _DAMAGE.search(cell):
            raise Damaged
        case dict():
            return {_storable(str(name)): _storable(inner) for name, inner in cell.items()}
        case list():
            return [_storable(inner) for inner in cell]
        case float() if not math.isfinite(cell):
            return None
        case None | str() | int() | float():
            return cell
    raise ValueError


def _literal(cell: str) -> Any:
    """Read JSON, or the Python spelling that a data frame saves."""
    for read in (json.loads, ast.literal_eval) if len(cell) <= _LONGEST_LITERAL else ():
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return read(cell.strip())
    return None
