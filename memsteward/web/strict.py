"""Serializers that refuse what DRF would guess at: unknown fields, and values of the wrong JSON type."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import serializers
from rest_framework.exceptions import ErrorDetail

from governance.errors import Invalid
from memories import screening

_OFFSET = re.compile(r"(Z|[+-]\d\d:?\d\d)$", re.IGNORECASE)


class Object(serializers.Serializer[Any]):
    default_error_messages = {
        "invalid": gettext_lazy("Expected an object."),
        "null": gettext_lazy("Expected an object."),
    }

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in self.fields]):
            message = _("Unknown field. The fields are: %s.") % ", ".join(self.fields)
            raise serializers.ValidationError(
                {quotable(name): [message] for name in unknown[:10]}, "unknown_field"
            )
        return super().to_internal_value(data)


class String(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Boolean(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid")
        return data


class Integer(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, bool | str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, bool | str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Id(serializers.UUIDField):
    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Time(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        if (
            not isinstance(value, str)
            or "T" not in value.upper().replace(" ", "T")
            or not _OFFSET.search(value)
        ):
            raise serializers.ValidationError(
                _("Use an RFC 3339 time with its zone, such as 2027-03-05T09:00:00Z.")
            )
        return super().to_internal_value(value.upper())


class Choice(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> Any:
        # DRF's own message quotes the value, which may be content in the wrong field.
        if not isinstance(data, str) or data not in self.choices:
            raise serializers.ValidationError(
                _("Use one of: %s.") % ", ".join(self.choices), "invalid_choice"
            )
        return data


class List(serializers.ListField):
    def __init__(self, child: serializers.Field[Any, Any, Any, Any], **kwargs: Any) -> None:
        super().__init__(child=child, **kwargs)


class OneOrMore(List):
    def to_internal_value(self, data: Any) -> list[Any]:
        return super().to_internal_value([data] if isinstance(data, str) else data)


def validated(shape: type[Object], data: Any) -> dict[str, Any]:
    """Return the clean data, or raise `Invalid` for every fault in it."""
    try:
        clean: dict[str, Any] = _checker(shape).run_validation(data)
    except serializers.ValidationError as error:
        first, *rest = _faults("", error.detail)
        first.others = rest
        raise first from None
    return clean


@cache
def _checker(shape: type[Object]) -> Object:
    """One instance serves every request, since making one copies all its fields."""
    return shape()


def quotable(name: str) -> str:
    """Return a caller's name for a field, fit to appear in an error."""
    return screening.redact(name, screening.find_secrets(name))[:64]


def _faults(path: str, errors: Any) -> Iterator[Invalid]:
    if isinstance(errors, ErrorDetail):
        yield Invalid(path or "body", str(errors), code=errors.code or "")
    elif isinstance(errors, Mapping):
        for name, inner in errors.items():
            step = "" if name == "non_field_errors" else f"[{name}]" if isinstance(name, int) else f".{name}"
            yield from _faults((path + step).removeprefix("."), inner)
    else:
        for position, inner in enumerate(errors):
            yield from _faults(path if isinstance(inner, ErrorDetail) else f"{path}[{position}]", inner)
