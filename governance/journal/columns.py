"""Turns a row into JSON values for the journal, and back."""

from typing import Any, TypeVar

from django.db import models

from governance.fields import Ciphertext, EncryptedField

M = TypeVar("M", bound=models.Model)
Columns = dict[str, Any]


def columns_of(row: models.Model, *, encrypted: bool = True) -> Columns:
    """Encrypted columns stay encrypted, each under its own key, or are left out with `encrypted=False`."""
    fields = [each for each in row._meta.concrete_fields if encrypted or not isinstance(each, EncryptedField)]
    return {field.attname: _stored(row, field) for field in fields}


def row_from(model: type[M], columns: Columns) -> M:
    fields = [field for field in model._meta.concrete_fields if field.attname in columns]
    return model(**{field.attname: _loaded(field, columns[field.attname]) for field in fields})


def _stored(row: models.Model, field: "models.Field[Any, Any]") -> Any:
    value = field.pre_save(row, add=False)
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else value


def _loaded(field: "models.Field[Any, Any]", value: Any) -> Any:
    if value is None:
        return None
    if isinstance(field, EncryptedField):
        return Ciphertext(bytes.fromhex(value))
    if isinstance(field, models.BinaryField):
        return bytes.fromhex(value)
    if isinstance(value, list) and (item := getattr(field, "base_field", None)):
        return [_loaded(item, each) for each in value]
    return field.to_python(value)
