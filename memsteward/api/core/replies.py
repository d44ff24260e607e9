"""What replies are made with: a serializer for those that mirror a model, and a fast way to run one."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

from django.db import models
from rest_framework import serializers

from governance.fields import EncryptedField

M = TypeVar("M", bound=models.Model)
Convert = Callable[[Any], Any]

_FOR_REPLIES = {"allow_null", "allow_blank", "child"}
_ALREADY_JSON = (
    serializers.BooleanField,
    serializers.ChoiceField,
    serializers.DictField,
    serializers.FloatField,
    serializers.IntegerField,
    serializers.JSONField,
)


# ModelSerializer describes what a model accepts. A reply always has every field, and has no limits to state.
# This is no docstring because the OpenAPI schema would show it for every subclass.
class ModelReply(serializers.ModelSerializer[M]):
    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        EncryptedField: serializers.CharField,
        models.SlugField: serializers.CharField,
    }

    def get_field_names(self, declared_fields: Any, info: Any) -> list[str]:
        """A subclass adds fields by declaring them, and needs no Meta of its own."""
        return list(dict.fromkeys([*self.Meta.fields, *declared_fields]))

    def build_field(self, field_name: str, info: Any, model_class: Any, nested_depth: int) -> Any:
        column = model_class._meta.get_field(field_name)
        if column.is_relation:
            return serializers.UUIDField, {"allow_null": column.null}
        return self.build_standard_field(field_name, column)

    def build_standard_field(self, field_name: str, model_field: Any) -> Any:
        kind, options = super().build_standard_field(field_name, model_field)
        kept: dict[str, Any] = {name: each for name, each in options.items() if name in _FOR_REPLIES}
        if model_field.choices:
            kept["choices"] = [value for value, _label in model_field.choices]
        return kind, kept

    def get_uniqueness_extra_kwargs(self, *args: Any) -> Any:
        """DRF would otherwise give the columns of a unique constraint defaults, or hidden fields."""
        return {}, {}


@cache
def fast_serializer(shape: type[serializers.Serializer[Any]]) -> Callable[[Any], dict[str, Any]]:
    """Return a function that gives what `shape(row).data` does, without DRF's cost for each field.

    The shape must need no context, and read attributes that already have the right types.
    """
    return _for_object(shape())


def _for_field(field: serializers.Field[Any, Any, Any, Any]) -> Convert | None:
    """Return None where the value needs no converting."""
    match field:
        case serializers.Serializer():
            return _for_object(field)
        case serializers.ListField():
            child = _for_field(field.child)
            return (lambda values: list(map(child, values))) if child else list
        case serializers.DateTimeField():
            return _time
        case serializers.CharField() | serializers.UUIDField():
            return str
    return None if isinstance(field, _ALREADY_JSON) else field.to_representation


def _for_object(shape: serializers.Serializer[Any]) -> Callable[[Any], dict[str, Any]]:
    parts = [(name, each.source_attrs, _for_field(each)) for name, each in shape.fields.items()]

    def serialize(row: Any) -> dict[str, Any]:
        data = {}
        for name, path, convert in parts:
            value = row
            for step in path:
                value = None if value is None else getattr(value, step)
            data[name] = convert(value) if convert and value is not None else value
        return data

    return serialize


def _time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")
