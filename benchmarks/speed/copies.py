"""Gives an owner many memories in seconds: copies of a real one, each with its own text and vector."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID, uuid4

from django.db import connection, models

from governance.people import owners
from memories.content import Content
from memories.language.embedding import Embedded
from memories.models import Memory, Version


def copy_memory(memory_id: UUID | str, wordings: Sequence[tuple[Content, Embedded | None]]) -> list[UUID]:
    """Call it inside the tenant."""
    memory = Memory.objects.get(id=memory_id)
    version, owner = memory.shown, owners.lock(memory.owner_id)
    first, version_ids = owner.generation + 1, [uuid4() for _each in wordings]
    ids = [uuid4() for _each in wordings]
    sealed: dict[str, list[Any]] = {"content": [], "embedding": [], "windows": []}
    fields = [field for field in Version._meta.concrete_fields if field.name in sealed]
    original_id = version.id
    for version.id, (version.content, version.embedded) in zip(version_ids, wordings, strict=True):
        for field in fields:
            sealed[field.name].append(field.get_prep_value(field.pre_save(version, True)))
    generations = list(range(first, first + len(ids)))
    digests = [each.bytes for each in ids]
    _insert(Memory, memory.id, id=ids, head_id=version_ids, generation=generations)
    _insert(
        Version, original_id, id=version_ids, memory_id=ids, digest=digests, text_digest=digests, **sealed
    )
    type(owner).objects.filter(id=owner.id).update(generation=generations[-1])
    return ids


def _insert(model: type[models.Model], original_id: UUID, **own: Sequence[Any]) -> None:
    types = {field.column: field.db_type(connection) for field in model._meta.concrete_fields}
    values = ", ".join(f'{"own" if column in own else "original"}."{column}"' for column in types)
    arrays = ", ".join(f"%s::{types[column]}[]" for column in own)
    columns, table = ", ".join(f'"{column}"' for column in types), model._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({columns}) SELECT {values} "
            f"FROM {table} original, unnest({arrays}) own ({', '.join(own)}) WHERE original.id = %s",
            [*map(list, own.values()), original_id],
        )
