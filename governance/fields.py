"""Columns that hold only ciphertext.

The attribute reads and takes plain values, and is decrypted on first use. Plain values in `filter()` or
`update()` raise, because the database must never see them. Rows need their primary key before saving.
"""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload
from uuid import UUID

from django.db import models
from django.db.models.query_utils import DeferredAttribute

from governance.vault import keys
from governance.vault.cipher import key_id_of

T = TypeVar("T")


class Ciphertext(bytes):
    __slots__ = ()


class _Decrypting(DeferredAttribute):
    field: "EncryptedField[Any]"

    def __get__(self, instance: Any, cls: Any = None) -> Any:
        value = super().__get__(instance, cls)
        if isinstance(value, Ciphertext):
            value = instance.__dict__[self.field.attname] = self.field.decrypt(instance.pk, value)
        return value

    def __set__(self, instance: Any, value: Any) -> None:
        instance.__dict__[self.field.attname] = value


def own_key(row: Any) -> Any:
    return row.id


def owners_key(row: Any) -> Any:
    return row.owner_id


def subjects_key(row: Any) -> Any:
    return row.subject_id


def records_key(row: Any) -> UUID:
    return keys.TenantKey.RECORDS.id(row.tenant_id)


class EncryptedField(models.Field, Generic[T]):
    """Any JSON value, under the key that `key(row)` names. Subclasses choose another encoding."""

    descriptor_class = _Decrypting

    def __init__(self, *, key: Callable[[Any], UUID], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.key = key

    def encode(self, value: T) -> bytes:
        return json.dumps(value).encode()

    def decode(self, data: bytes) -> T:
        value: T = json.loads(data)
        return value

    def decrypt(self, pk: UUID, stored: bytes) -> T:
        return self.decode(keys.cipher(key_id_of(stored)).decrypt(stored, self._place(pk)))

    def pre_save(self, model_instance: models.Model, add: bool) -> Ciphertext | None:
        value = model_instance.__dict__[self.attname]
        if value is None or isinstance(value, Ciphertext):
            return value
        cipher = keys.cipher(self.key(model_instance))
        return Ciphertext(cipher.encrypt(self.encode(value), self._place(model_instance.pk)))

    def from_db_value(self, value: bytes | None, *args: Any) -> Ciphertext | None:
        return None if value is None else Ciphertext(value)

    def get_prep_value(self, value: Any) -> bytes | None:
        if value is not None and not isinstance(value, Ciphertext):
            raise TypeError(f"{self} is encrypted: it cannot be compared with, or set to, a plain value.")
        return None if value is None else bytes(value)

    def get_internal_type(self) -> str:
        return "BinaryField"

    def deconstruct(self) -> Any:
        name, path, args, kwargs = super().deconstruct()
        return name, path, args, kwargs | {"key": self.key}

    def _place(self, pk: UUID) -> bytes:
        # Stored data is bound to these names: renaming the model or the field means encrypting again.
        return f"{self.model._meta.label_lower}.{self.name}".encode() + pk.bytes

    if TYPE_CHECKING:

        @overload  # type: ignore[override]
        def __get__(self, instance: None, owner: Any) -> Self: ...
        @overload
        def __get__(self, instance: object, owner: Any) -> T: ...
        def __get__(self, instance: Any, owner: Any) -> Any: ...
