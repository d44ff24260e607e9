"""From JSON to the client's dataclasses."""

from collections.abc import Callable
from dataclasses import is_dataclass
from datetime import datetime
from functools import cache, partial
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

T = TypeVar("T")
Convert = Callable[[Any], Any]


def parse(shape: type[T], data: dict[str, Any]) -> T:
    """Fields that a newer server has added are left out."""
    fields = {}
    for name, convert in _converters(shape):
        if name in data:
            value = data[name]
            fields[name] = convert(value) if convert and value is not None else value
    return shape(**fields)


def _fields_of(shape: Any) -> list[tuple[str, Convert | None]]:
    return [(name, _converter(hint)) for name, hint in get_type_hints(shape).items()]


_converters: Callable[[Any], list[tuple[str, Convert | None]]] = cache(_fields_of)


def _converter(hint: Any) -> Convert | None:
    """Return None for what JSON already gives."""
    if type(None) in get_args(hint):
        hint = get_args(hint)[0]
    if get_origin(hint) is list and (convert := _converter(get_args(hint)[0])):
        return lambda values: [None if each is None else convert(each) for each in values]
    if isinstance(hint, type) and is_dataclass(hint):
        return partial(parse, hint)
    return datetime.fromisoformat if hint is datetime else None
