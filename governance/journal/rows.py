"""Journals a whole row, for what has to come back after a restore and is more than a few ids.

The row is sealed under a vault key. With a person's key, the journal forgets it when they are erased.
"""

import json
from typing import Any, TypeVar
from uuid import UUID

from django.db import models

from governance import journal
from governance.fields import Ciphertext, EncryptedField
from governance.vault import keys
from governance.vault.cipher import key_id_of
from governance.vault.models import JournalEntry

M = TypeVar("M", bound=models.Model)


def write(kind: str, row: models.Model, key_id: UUID) -> None:
    plain = json.dumps(columns_of(row), default=str).encode()
    sealed = keys.cipher(key_id).encrypt(plain, _place(kind, row.pk))
    journal.write(kind, [row.pk], row=sealed.hex())


def read(entry: JournalEntry, model: type[M]) -> M | None:
    """Return the row as it was journalled, unsaved, or None if it was forgotten or its key destroyed."""
    if "row" not in entry.facts:
        return None
    sealed = bytes.fromhex(entry.facts["row"])
    try:
        cipher = keys.cipher(key_id_of(sealed))
    except keys.KeyDestroyed:
        return None
    return row_from(model, json.loads(cipher.decrypt(sealed, _place(entry.kind, entry.target_id))))


def columns_of(row: models.Model) -> dict[str, Any]:
    """Encrypted columns stay encrypted, each under its own key."""
    return {field.attname: _stored(row, field) for field in row._meta.concrete_fields}


def row_from(model: type[M], columns: dict[str, Any]) -> M:
    fields = [field for field in model._meta.concrete_fields if field.attname in columns]
    return model(**{field.attname: _loaded(field, columns[field.attname]) for field in fields})


def forget(kind: str, row_id: UUID) -> None:
    """Take the row out of the journal. Its entries stay, since the main database has marks for them."""
    JournalEntry.objects.filter(kind=kind, target_id=row_id).update(facts={})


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


def _place(kind: str, row_id: UUID) -> bytes:
    return kind.encode() + row_id.bytes
