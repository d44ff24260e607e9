"""JSON and JSON Lines: tells which product wrote the items, and turns them into records."""

import io
import json
import re
from collections.abc import Callable, Iterator
from gettext import gettext as _
from itertools import chain, islice
from typing import Any, NamedTuple

from memories import nesting
from workflows.exchange.imports.files import columns, limits
from workflows.exchange.imports.files.decoding import Text
from workflows.exchange.imports.files.formats import (
    claude,
    json_wrappers,
    langgraph,
    letta,
    mcp,
    mem0,
    openai,
    own,
    zep,
)
from workflows.exchange.imports.files.formats.json_stream import Stream, TooLarge
from workflows.exchange.imports.files.options import Format, Options
from workflows.exchange.imports.files.rows import Fault, Record, Unreadable

Object = dict[str, Any]

_PRODUCTS = {
    Format.MEMSTEWARD: own,
    Format.OPENAI: openai,
    Format.LANGGRAPH: langgraph,
    Format.ZEP: zep,
    Format.MCP: mcp,
    Format.LETTA: letta,
    Format.MEM0: mem0,
    Format.CLAUDE: claude,
}
FORMATS = {Format.JSON, Format.JSONL, *_PRODUCTS}

_VECTORS = {"embedding", "embeddings", "vector"}
# What may stand between values: people add comments, and what is copied from a chat has its code fence.
_FILLER = re.compile(r"(?:\s++|```\w*+|(?://|#).*+|/\*(?s:.{0,2000}?)\*/)*+")
_START = re.compile(_FILLER.pattern + r"""(?:\{|\[\s*(?:[\[\]{"']|//|$))""")
_QUOTED = re.compile(_FILLER.pattern + r'(?="(?:[\s\[]|\\[nrt])*+\{(?:\s|\\[nrt])*+\\")')
_LATE_START = re.compile(r"""\[?\{\s*(?:"|$)|\[\s*$""")
_WHOLE = re.compile(r"\s*\{.*\},?\s*")


class _Item(NamedTuple):
    line: int | None
    value: Any
    fault: Fault | None = None


def starts_like_json(head: str) -> bool:
    return bool(_START.match(head))


def unquoted(text: Text) -> Text:
    """Undo the second encoding of JSON that was saved as a JSON string, as Letta's exports often are."""
    if not (start := _QUOTED.match(text.head())):
        return text
    with text.opened() as source:
        quoted = source.read(limits.MAX_QUOTED + 1)
    if len(quoted) > limits.MAX_QUOTED:
        message = _(
            "It is JSON inside a JSON string, and too large for that. Decode it once, as jq -r . does."
        )
        raise Unreadable("too_large", message)
    try:
        inner, end = json.JSONDecoder(strict=False).raw_decode(quoted, start.end())
    except ValueError:
        raise Unreadable(
            "malformed_json", _("It is JSON inside a JSON string, which is damaged or cut short.")
        ) from None
    if not _FILLER.fullmatch(quoted, end):
        message = _("It starts with JSON inside a JSON string, and more follows. Import each by itself.")
        raise Unreadable("malformed_json", message)
    return Text(io.BytesIO(inner.encode(errors="backslashreplace")), "utf-8")


def line_of_json_in(head: str) -> int | None:
    """Find JSON under a title or a line of a log, which would otherwise be read as a list of memories."""
    lines = head.splitlines()[:5]
    return next((number for number, line in enumerate(lines, 1) if _LATE_START.match(line)), None)


def read(text: Text, options: Options) -> tuple[Format, Iterator[Record]]:
    by_line = options.format == Format.JSONL or _is_by_line(text)
    items = _lines(text) if by_line else _document(text)
    head = list(islice(items, 20))
    first = next((item.value for item in head if isinstance(item.value, dict)), {})
    recognised = (name for name, product in _PRODUCTS.items() if product.recognises(first))
    format = options.format or next(recognised, Format.JSONL if by_line else Format.JSON)
    convert = _PRODUCTS[format].convert if format in _PRODUCTS else _as_it_is
    records = _records(chain(head, items), lambda item: convert(item, options))
    if format == Format.LANGGRAPH:
        records = langgraph.checked(records, options)
    if format == Format.LETTA:
        records = letta.chosen(records, options)
    return format, openai.in_order(records) if format == Format.OPENAI else records


def _records(items: Iterator[_Item], convert: Callable[[Object], list[Object]]) -> Iterator[Record]:
    for position, (line, value, fault) in enumerate(items, 1):
        number = line or position
        if fault:
            yield Record(number, {}, fault)
        elif not isinstance(value, dict):
            yield Record(number, {}, Fault("invalid", _("It is not a JSON object.")))
        elif nesting.is_too_deep(value):
            yield Record(number, {}, _too_deep())
        else:
            yield from (Record(number, cells) for cells in convert(value))


def _as_it_is(item: Object, options: Options) -> list[Object]:
    """What is nested one level down can be chosen as a column too, such as `user.id`."""
    cells: Object = {}
    for name, value in item.items():
        if isinstance(value, dict):
            inner = {f"{name}.{each}": part for each, part in value.items()}
            if name not in {"metadata", "value"}:
                cells |= inner
                if columns.could_be("subject", name) or columns.could_be("text", name):
                    continue
            cells |= {each: part for each, part in inner.items() if columns.could_be("subject", each)}
        if name not in _VECTORS:
            cells[name] = value
    return [{columns.presentable(name): cell for name, cell in cells.items()}]


def _is_by_line(text: Text) -> bool:
    with text.opened() as stream:
        lines = (stream.readline(limits.MAX_RECORD) for _line in range(20))
        head = [line for line in lines if not _FILLER.fullmatch(line)]
    if len(head) < 2 or head[0].lstrip().startswith("[") or head[0].rstrip().endswith(("[", "{")):
        return False
    return sum(bool(_WHOLE.fullmatch(line)) for line in head) >= len(head) / 2


def _lines(text: Text) -> Iterator[_Item]:
    for number, line in enumerate(text.lines(), 1):
        if _FILLER.fullmatch(line):
            continue
        try:
            value = json.loads(line.strip().removesuffix(","), strict=False)
        except RecursionError:
            yield _Item(number, None, _too_deep())
        except ValueError:
            yield _Item(number, None, Fault("malformed_json", _("The line is not whole JSON.")))
        else:
            yield from (_Item(number, item) for item in json_wrappers.unwrapped(value, {}, outermost=True))


def _document(text: Text) -> Iterator[_Item]:
    with text.opened() as source:
        stream = Stream(source)
        try:
            yield from (_Item(None, value) for value in json_wrappers.items_in(stream))
        except TooLarge:
            raise limits.too_long(stream.line) from None


def _too_deep() -> Fault:
    return Fault("too_deep", _("It is nested too deeply: the limit is %d levels.") % nesting.MAX_DEPTH)
