"""Emptying the database and the vault after a test, and filling them with rows that were saved earlier."""

from django.db import connections, transaction

from governance.vault.models import JournalEntry, Key, LogHead

KEPT = {"django_migrations", "django_content_type", "auth_permission"}
VAULT = Key, JournalEntry, LogHead


def _names():
    return set(connections["owner"].introspection.table_names()) - KEPT


def empty():
    with transaction.atomic("owner"), connections["owner"].cursor() as cursor:
        cursor.execute("".join(f"DELETE FROM {table};" for table in [*_names(), "pgmq.q_memsteward"]))
    with transaction.atomic("vault"):
        for model in VAULT:
            model.objects.all().delete()


def save():
    tables = {}
    # Inserting the events queues them again.
    for table in _names() - {"audit_pendingevent"}:
        with connections["owner"].cursor() as cursor, cursor.copy(f"COPY {table} TO STDOUT") as copy:
            if rows := b"".join(copy):
                tables[table] = rows
    return tables, {model: list(model.objects.all()) for model in VAULT}


def fill(saved):
    tables, vault = saved
    with transaction.atomic("owner"), connections["owner"].cursor() as cursor:
        for table, rows in tables.items():
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                copy.write(rows)
    with transaction.atomic("vault"):
        for model, rows in vault.items():
            model.objects.bulk_create(rows)
