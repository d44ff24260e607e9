"""A list with one memory to a line, as copied from an assistant's memory settings or kept in Markdown."""

import re
from collections.abc import Iterable, Iterator

from workflows.exchange.imports.files import limits
from workflows.exchange.imports.files.cells import COLOURS
from workflows.exchange.imports.files.rows import Record

_BULLET = re.compile(r"(?:[-*+–—]\s+|[•·◦▪‣●]\s*|\(?\d{1,4}[.)]\s+)(?:\[[ xX]\]\s+)?")
_DATED = re.compile(
    r"\[(?P<date>[^\]]{0,20}\d[^\]]{0,20}|(?i:unknown|no date|date unknown))\](?!\()[\s.:–—-]*"
)
_HEADING = re.compile(r"#{1,6}\s.*|(\*{1,2}|_{1,2})[^*_.]{1,60}\1:?|.{1,80}[:：]|[-=*_]{3,}|```\w*|<!--.*-->")
_BOLD = re.compile(r"\*\*(?=\S)([^*]+)\*\*")
# Buttons and headings of those settings pages, which come along when the page is selected.
_PAGE_LABELS = re.compile(
    r"(?:saved |manage |search )?memor(?:y|ies)(?: full| updated| summary)?|(?:\d+% )?full|manage(?: edits)?"
    r"|(?:delete|clear|forget)(?: all| chatgpt.s memory)?|learn more|copy(?: code)?|edit|close|done"
    r"|(?:work|personal|earlier|model set) context|top of mind|brief history|recent months"
    r"|long-term background|other instructions|last updated .{1,40}"
    r"|(?:chatgpt (?:tries to remember|remembers)|here.s what claude remembers) .*",
    re.IGNORECASE,
)
_FRONT_MATTER = re.compile(r"[\w-]+:.*|\s+\S.*")


def is_prose(head: str) -> bool:
    """Return whether commas in these lines are likelier to part clauses than cells."""
    lines = [line.strip() for line in head.splitlines()[:50] if line.strip()]
    listed = sum(bool(_BULLET.match(line) or _DATED.match(line)) for line in lines)
    return listed > len(lines) / 2 or not any(
        re.search(r"[\t;|]|,(?!\s|\d{3}\b)", line) for line in lines[:5]
    )


def records(lines: Iterable[str]) -> Iterator[Record]:
    plain = (COLOURS.sub("", line) for line in lines)
    for number, words in _entries(_without_front_matter(enumerate(plain, 1))):
        cells = {}
        if dated := _DATED.match(words):
            words = words[dated.end() :]
            cells["date"] = dated["date"] if re.search(r"\d", dated["date"]) else ""
        yield Record(number, {"text": _BOLD.sub(r"\1", words), **cells})


def _without_front_matter(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    inside = False
    for number, line in lines:
        inside = line.strip() == "---" if number == 1 else inside and bool(_FRONT_MATTER.match(line))
        if not inside:
            yield number, line


def _entries(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    start, entry, indent = 0, "", None
    for number, line in lines:
        words, depth = line.strip(), len(line) - len(line.lstrip())
        bullet = _BULLET.match(words)
        if words and not bullet and indent is not None and depth > indent and len(entry) < limits.MAX_CELL:
            entry += " " + words  # an item that was wrapped
            continue
        if entry:
            yield start, entry
        entry = words[bullet.end() :] if bullet else words
        start, indent = number, depth if bullet else None
        if _HEADING.fullmatch(entry) or _PAGE_LABELS.fullmatch(entry) or not re.search(r"\w", entry):
            entry, indent = "", None
    if entry:
        yield start, entry
