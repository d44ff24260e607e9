"""Makes further people like one whose memories were really written, by copying rows in the database.

The copies have the same size and index entries. Their ciphertext does not open, and need not.
"""

from uuid import UUID

from django.db import connections, transaction

from memories.models import Memory, Stage, Version

_MODELS = {Memory: "id", Version: "memory_id", Stage: "memory_id"}  # with the column that names the memory
_RENAMED = {"id", "head_id", "memory_id"}
_THE_PERSON = {"owner_id", "worked_for_id"}


def keep_pattern(subject_id: UUID) -> None:
    with connections["owner"].cursor() as cursor:
        for table in (model._meta.db_table for model in _MODELS):
            cursor.execute(
                f"CREATE TEMP TABLE pattern_{table} AS SELECT * FROM {table} WHERE owner_id = %s",
                [subject_id],
            )


def copy_to(subject_id: UUID, memories: int) -> None:
    chosen = f"SELECT id FROM pattern_{Memory._meta.db_table} ORDER BY id LIMIT {memories:d}"
    with transaction.atomic("owner"), connections["owner"].cursor() as cursor:
        for model, memory in _MODELS.items():
            table, columns = (
                model._meta.db_table,
                [str(field.column) for field in model._meta.concrete_fields],
            )
            cursor.execute(
                f"INSERT INTO {table} ({', '.join(columns)}) SELECT {', '.join(map(_copied, columns))} "
                f"FROM pattern_{table} WHERE {memory} IN ({chosen})",
                {"person": str(subject_id)},
            )
        cursor.execute("UPDATE governance_owner SET generation = %s WHERE id = %s", [10**9, subject_id])


def _copied(column: str) -> str:
    if column in _RENAMED:
        return f"md5({column}::text || %(person)s)::uuid"
    return "%(person)s::uuid" if column in _THE_PERSON else column
