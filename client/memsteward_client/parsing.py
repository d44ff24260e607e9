"""From JSON to the client's dataclasses."""

from collections.abc import Callable
from dataclasses import is_dataclass
from datetime import datetime
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

T = TypeVar("T")

_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def parse(shape: type[T], data: dict[str, Any]) -> T:
    """Fields that a newer server has added are left out."""
    return shape(**{name: _convert(hint, data[name]) for name, hint in _hints(shape).items() if name in data})


def _convert(hint: Any, value: Any) -> Any:
    if value is None:
        return None
    if type(None) in get_args(hint):
        hint = get_args(hint)[0]
    if get_origin(hint) is list:
        return [_convert(get_args(hint)[0], each) for each in value]
    if isinstance(hint, type) and is_dataclass(hint):
        return parse(hint, value)
    return datetime.fromisoformat(value) if hint is datetime else value
