"""A list with one memory to a line, as copied from an assistant's memory settings or kept in Markdown."""

import re
from collections.abc import Iterable, Iterator

from workflows.exchange.imports.files.cells import COLOURS
from workflows.exchange.imports.files.formats.markdown import Notes
from workflows.exchange.imports.files.rows import Record

_BULLET = re.compile(r"(?:[-*+–—]\s+|[•·◦▪‣●]\s*|\(?\d{1,4}[.)]\s+)")
_CHECKBOX = re.compile(r"^\[[xX]\]\s+")  # an unticked box stays: what it stands before is not done
_DATED = re.compile(
    r"\[(?P<date>[^\]]{0,20}\d[^\]]{0,20}|(?i:unknown|no date|date unknown))\](?!\()[\s.:–—-]*"
)
# Headings that say nothing about what stands under them, unlike "Allergies" or "Never do these".
_GENERAL = re.compile(
    r"(?:(?:my|the|some|user(?:'s)?|human|them|me|saved|stored|key|basic|general|personal|other|misc\w*|work|memory"
    r"|memories|notes?|facts?|details?|info\w*|profile|context|background|overview|summary|preferences?|list"
    r"|identity|instructions|and|&|about(?: me| you| them| him| her| the user)?)\b\s*){1,6}"
    r"|(?:notes|facts|memories) (?:about|on|of) (?:me|you|(?:the )?user)"
    r"|(?:here (?:is|are) |here.s )?(?:what|everything|things|all)(?: that)? (?:i|we) (?:know|remember)\b.*",
    re.IGNORECASE,
)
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
    listed = sum(map(_is_listed, lines))
    return listed > len(lines) / 2 or not any(
        re.search(r"[\t;|]|,(?!\s|\d{3}\b)", line) for line in lines[:5]
    )


def records(lines: Iterable[str]) -> Iterator[Record]:
    plain = (_as_markdown(COLOURS.sub("", line).rstrip()) for line in lines)
    for statement in Notes(_is_listed, _is_furniture).statements(_without_front_matter(plain)):
        words, cells = _CHECKBOX.sub("", statement.text), {}
        if dated := _DATED.match(words):
            words = words[dated.end() :]
            cells["date"] = dated["date"] if re.search(r"\d", dated["date"]) else ""
        labels = (_BOLD.sub(r"\1", each).strip("*_:：. ") for each in statement.context)
        context = [each for each in labels if each and not (_GENERAL.fullmatch(each) or _is_furniture(each))]
        if re.search(r"\w", words):
            yield Record(statement.line, {"text": ": ".join([*context, _BOLD.sub(r"\1", words)]), **cells})


def _is_listed(line: str) -> bool:
    return bool(_BULLET.match(line) or _DATED.match(line))


def _is_furniture(line: str) -> bool:
    return bool(_PAGE_LABELS.fullmatch(line)) or (line.startswith("<!--") and line.endswith("-->"))


def _as_markdown(line: str) -> str:
    """Give numbers and a word processor's bullets one form, with a tab as one level."""
    words = line.lstrip()
    indent = line[: len(line) - len(words)].expandtabs(4).replace("\xa0", " ")
    bullet = _BULLET.match(words)
    return indent + (f"- {words[bullet.end() :]}" if bullet else words)


def _without_front_matter(lines: Iterable[str]) -> Iterator[str]:
    """Blank it, so that the lines keep their numbers. A rule is blanked too, or it would make a heading."""
    inside = False
    for number, line in enumerate(lines):
        inside = line == "---" if number == 0 else inside and bool(_FRONT_MATTER.match(line))
        yield "" if inside or line == "---" else line
