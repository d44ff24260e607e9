"""Draws a reply as its serializer would, without the cost of asking every field about every value."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from typing import Any

from rest_framework import serializers

Draw = Callable[[Any], Any]

_AS_THEY_ARE = (
    serializers.BooleanField,
    serializers.ChoiceField,
    serializers.DictField,
    serializers.FloatField,
    serializers.IntegerField,
    serializers.JSONField,
)


@cache
def drawer(shape: type[serializers.Serializer[Any]]) -> Callable[[Any], dict[str, Any]]:
    """For a shape that reads attributes of the right types, and needs no context."""
    return _for_field(shape())


def _for_field(field: serializers.Field[Any, Any, Any, Any]) -> Draw:
    match field:
        case serializers.Serializer():
            parts = [(name, each.source_attrs, _for_field(each)) for name, each in field.fields.items()]
            return lambda row: {name: _at(row, path, draw) for name, path, draw in parts}
        case serializers.ListField():
            child = _for_field(field.child)
            return lambda values: [child(value) for value in values]
        case serializers.DateTimeField():
            return _time
        case serializers.CharField() | serializers.UUIDField():
            return str
    return (lambda value: value) if isinstance(field, _AS_THEY_ARE) else field.to_representation


def _at(value: Any, path: list[str], draw: Draw) -> Any:
    for step in path:
        value = getattr(value, step)
        if value is None:
            return None
    return draw(value)


def _time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")
