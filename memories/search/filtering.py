"""A caller's own conditions on what a recall returns."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from django.utils.translation import gettext as _

from governance.errors import Invalid

_MISSING = object()
_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
OPERATORS = ("eq", "ne", "in", *_ORDERINGS)


def check(conditions: Mapping[str, Any], field: str = "metadata") -> None:
    for condition in conditions.values():
        for name, operand in _operations(condition):
            comparable = _kind(operand) in {"number", "str"}
            if (
                name not in OPERATORS
                or (name == "in" and not isinstance(operand, list))
                or (name in _ORDERINGS and not comparable)
            ):
                message = _("Give each field a value, or an object of %s. Name a nested field with dots.")
                raise Invalid(field, message % ", ".join(OPERATORS))


def satisfies(data: Any, conditions: Mapping[str, Any]) -> bool:
    return all(
        _holds(_at(data, path), name, operand)
        for path, condition in conditions.items()
        for name, operand in _operations(condition)
    )


def _operations(condition: Any) -> list[tuple[str, Any]]:
    if isinstance(condition, dict) and condition:
        return [(name.removeprefix("$"), operand) for name, operand in condition.items()]
    return [("eq", condition)]


def _at(data: Any, path: str) -> Any:
    if isinstance(data, dict) and path in data:
        return data[path]
    for step in path.split("."):
        data = data.get(step, _MISSING) if isinstance(data, dict) else _MISSING
    return data


def _kind(value: Any) -> str:
    return "number" if type(value) in {int, float} else type(value).__name__


def _holds(value: Any, name: str, operand: Any) -> bool:
    """Numbers compare as numbers and text as text. The two never match each other."""
    if name == "in":
        return any(_holds(value, "eq", each) for each in operand)
    if name == "ne":
        return not _holds(value, "eq", operand)
    return _kind(value) == _kind(operand) and _ORDERINGS.get(name, operator.eq)(value, operand)
