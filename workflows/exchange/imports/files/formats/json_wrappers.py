"""Finds the items in JSON: in a list, in a page of results, or under each person's own object."""

from collections.abc import Iterator
from typing import Any

from workflows.exchange.imports.files import columns, limits
from workflows.exchange.imports.files.formats import own
from workflows.exchange.imports.files.formats.json_stream import Stream, TooLarge

Object = dict[str, Any]

_LISTS = (
    *("memories", "results", "blocks", "core_memory", "passages", "edges", "facts"),
    *("items", "data", "records", "rows", "messages"),
)
_TEXTS = ("text", "memory", "fact", "content")
_OF_ITEMS = {"role", "namespace", "conversations_memory"}
_DEEPEST = 3


def items_in(stream: Stream) -> Iterator[Any]:
    """Several documents may follow each other, as when pages of results are saved to one file."""
    is_first = True
    while start := next(stream.events, None):
        if start[0] == "start_array":
            for value in stream.values_at(start, []):
                yield from unwrapped(value, {})
        else:
            try:
                yield from unwrapped(stream.value(start), {}, outermost=True)
            except TooLarge:
                if not is_first:
                    raise
                yield from _items_in_large(stream)
        is_first = False


def _items_in_large(stream: Stream) -> Iterator[Any]:
    """What the wrapper says, such as whose memories these are, may come after them. So it is read twice."""
    outline = stream.outline(stream.rewind())
    path = _path(outline, outermost=True)
    if path is None:
        raise limits.too_long(1)
    inherited = _inherited(outline, path)
    for value in stream.values_at(stream.rewind(), path):
        yield from unwrapped(value, inherited)


def unwrapped(value: Any, inherited: Object, *, outermost: bool = False, depth: int = 0) -> Iterator[Any]:
    if isinstance(value, str):
        value = {"text": value}
    if not isinstance(value, dict):
        yield value
    elif depth < _DEEPEST and (path := _path(value, outermost=outermost)):
        inherited = inherited | _inherited(value, path)
        for name in path:
            value = value[name]
        for each in value:
            yield from unwrapped(each, inherited, depth=depth + 1)
    elif "subject" in inherited and (person := columns.person_in(value)) is not None:
        yield value | inherited | {"subject": person}
    else:
        yield value | inherited


def _path(wrapper: Object, *, outermost: bool) -> list[str] | None:
    """Return the names that lead to the list of items, or None if this is an item itself."""
    if any(isinstance(wrapper.get(name), str) for name in _TEXTS) or wrapper.keys() & _OF_ITEMS:
        return None
    for name in _LISTS:
        if isinstance(inner := wrapper.get(name), list):
            return [name]
        if outermost and isinstance(inner, dict) and (further := _path(inner, outermost=False)):
            return [name, *further]
    lists = [name for name, each in wrapper.items() if isinstance(each, list) and each]
    of_objects = [name for name in lists if isinstance(wrapper[name][0], dict)]
    return of_objects if outermost and len(of_objects) == 1 else None


def _inherited(wrapper: Object, path: list[str]) -> Object:
    person = columns.person_in(wrapper[path[0]]) if len(path) > 1 else None
    person = columns.person_in(wrapper) if person is None else person
    return own.marks_of(wrapper) | ({} if person is None else {"subject": person})
