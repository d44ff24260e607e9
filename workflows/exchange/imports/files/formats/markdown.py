"""Reads notes in Markdown as statements. Each keeps the headings, lead-in and parents that give it sense."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

# Blocks only: what is inside a line stays as it was typed. Indented text is seldom code in notes.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "inline", "reference"])
_LINES_AT_ONCE = 5000
_PLAIN_FENCES = {"", "text", "txt", "plaintext", "markdown", "md"}
_FENCE = re.compile(r"\s*(?:```|~~~)")
_EMPHASISED = re.compile(r"(\*{1,2}|_{1,2})([^*_.]{1,60})\1")
_LEAD_IN = re.compile(r".{1,200}[:：]")
_TITLE = re.compile(r"(?:[^\s.!?。]+ ){0,5}[^\s.!?。]+")  # a few words without a stop, above a list
_ENDS_A_SENTENCE = re.compile(r"[.!?:。！？：][\"'”’)*]*$")
_FULL_LINE = 60  # characters, from which a line may have been wrapped


@dataclass(frozen=True)
class Statement:
    line: int
    context: tuple[str, ...]
    text: str


class Notes:
    def __init__(self, is_listed: Callable[[str], object], is_furniture: Callable[[str], object]) -> None:
        """`is_listed` tells a line that stands alone, and `is_furniture` one that is no part of the notes."""
        self._is_listed, self._is_furniture = is_listed, is_furniture
        self._headings: dict[int, str] = {}
        self._lines: list[str] = []
        self._offset = 0

    def statements(self, lines: Iterable[str]) -> Iterator[Statement]:
        for self._lines in _chunks(lines):
            yield from self._blocks(SyntaxTreeNode(_PARSER.parse("\n".join(self._lines))).children, ())
            self._offset += len(self._lines)

    def _blocks(self, nodes: list[SyntaxTreeNode], parents: tuple[str, ...]) -> Iterator[Statement]:
        lead: tuple[str, ...] = ()
        for before, node, after in zip([None, *nodes], nodes, [*nodes[1:], None], strict=False):
            if node.type == "heading":
                self._open_section(int(node.tag[1]), node.children[0].content)
                lead = ()
            elif node.type == "paragraph":
                led, lead = lead if before and before.type == "paragraph" else (), ()
                entries = self._entries(node)
                for line, text in entries:
                    is_last = (
                        (line, text) == entries[-1] and after is not None and after.type.endswith("_list")
                    )
                    if (title := _EMPHASISED.fullmatch(text)) and not parents and ":" not in text:
                        self._open_section(7, title[2])
                        led = lead = ()
                    elif _LEAD_IN.fullmatch(text.replace("**", "")) or (is_last and _TITLE.fullmatch(text)):
                        led = lead = (text,)
                    else:
                        yield self._statement(line, (*parents, *led), text)
                        lead = ()
            else:
                yield from self._block(node, (*parents, *lead), is_alone=len(nodes) <= 3)
                lead = lead if node.type.endswith("_list") else ()

    def _block(
        self, node: SyntaxTreeNode, parents: tuple[str, ...], *, is_alone: bool
    ) -> Iterator[Statement]:
        if node.type.endswith("_list"):
            lead: tuple[str, ...] = ()
            for item in node.children:
                yield from self._item(item, (*parents, *lead))
                if len(item.children) == 1 and _LEAD_IN.fullmatch(words := _words(item).replace("**", "")):
                    lead = (words,)  # of the items below it, whose indent was lost
        elif node.type == "blockquote":
            yield from self._blocks(node.children, parents)
        elif node.type == "table":
            names, *rows = (row for part in node.children for row in part.children)
            for row in rows:
                cells = zip(map(_words, names.children), map(_words, row.children), strict=True)
                text = "; ".join(f"{name}: {cell}".removeprefix(": ") for name, cell in cells if cell)
                yield self._statement(_first_line(row), parents, text)
        elif node.type == "fence" and self._holds_notes(node, is_alone):
            inner = Notes(self._is_listed, self._is_furniture)
            inner._offset = self._offset + _first_line(node) + 1
            inner._headings = {-at: each for at, each in enumerate([*self._headings.values(), *parents])}
            yield from inner.statements(node.content.splitlines())

    def _item(self, item: SyntaxTreeNode, parents: tuple[str, ...]) -> Iterator[Statement]:
        if not item.children or item.children[0].type != "paragraph":
            yield from self._blocks(item.children, parents)
            return
        (line, text), *stray = self._entries(item.children[0], in_item=True) or [(0, "")]
        nested = list(self._blocks(item.children[1:], (*parents, text)))
        has_code = any(each.type == "fence" for each in item.children)
        if not nested and not _LEAD_IN.fullmatch(text.replace("**", "")) and not (has_code and stray):
            yield self._statement(line, parents, text)
        yield from (self._statement(line, parents, text) for line, text in stray)
        yield from nested

    def _entries(self, paragraph: SyntaxTreeNode, *, in_item: bool = False) -> list[tuple[int, str]]:
        """Join wrapped lines. Others stay apart, since people list one note to a line without bullets."""
        lines = [each.strip() for each in paragraph.children[0].content.split("\n")]
        is_prose = _ENDS_A_SENTENCE.search(lines[-1]) is not None
        entries: list[tuple[int, str]] = []
        for at, line in enumerate(lines):
            number, before = _first_line(paragraph) + at, lines[at - 1]
            is_wrapped = (
                bool(entries)
                and not self._is_listed(line)
                and (
                    (in_item and self._lines[number][:1].isspace())
                    or (
                        not _ENDS_A_SENTENCE.search(before)
                        and _runs_on(entries[-1][1], before, line, is_prose)
                    )
                )
            )
            if is_wrapped:
                entries[-1] = entries[-1][0], f"{entries[-1][1]} {line}"
            elif not self._is_furniture(line):
                entries.append((number, line))
        return entries

    def _holds_notes(self, fence: SyntaxTreeNode, is_alone: bool) -> bool:
        """Assistants hand out their memories in a code block. Any other block holds commands or code."""
        lines = [line.strip() for line in fence.content.splitlines() if line.strip()]
        is_list = sum(bool(self._is_listed(line)) for line in lines) > len(lines) / 2
        is_whole = is_alone and _first_line(fence) == 0 and not self._offset
        is_whole = is_whole and not any(line[0].islower() or line[0] in "$./" for line in lines)
        return fence.info.strip().lower() in _PLAIN_FENCES and (is_list or is_whole)

    def _open_section(self, level: int, title: str) -> None:
        self._headings = {depth: each for depth, each in self._headings.items() if depth < level} | {
            level: title
        }

    def _statement(self, line: int, parents: tuple[str, ...], text: str) -> Statement:
        return Statement(self._offset + line + 1, (*self._headings.values(), *parents), text)


def _runs_on(entry: str, before: str, line: str, is_prose: bool) -> bool:
    starts_small = line[:1].islower() and not entry[:1].islower() and line.split()[0].islower()
    return starts_small or before.endswith(",") or (is_prose and len(before) >= _FULL_LINE)


def _words(node: SyntaxTreeNode) -> str:
    return " ".join(each.content for each in node.walk() if each.type == "inline")


def _first_line(node: SyntaxTreeNode) -> int:
    return node.map[0] if node.map else 0


def _chunks(lines: Iterable[str]) -> Iterator[list[str]]:
    """Cut a long file before a line that is neither indented nor in a code block, to bound its memory."""
    chunk: list[str] = []
    in_fence = False
    for line in lines:
        is_a_start = line[:1].strip() and not in_fence
        if len(chunk) >= (_LINES_AT_ONCE if is_a_start else 20 * _LINES_AT_ONCE):
            yield chunk
            chunk = []
        in_fence ^= _FENCE.match(line) is not None
        chunk.append(line)
    yield chunk
