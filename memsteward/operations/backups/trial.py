"""Tries a backup out, as far as that can be done beside a running site.

Its rows are loaded into temporary tables that have every constraint of the real ones, in a transaction that
is rolled back. The journal is not replayed: `memsteward drill` rehearses that.
"""

import sqlite3
from pathlib import Path
from uuid import UUID

from django.db import DataError, IntegrityError, connections, transaction
from psycopg import sql

from governance.tenancy import INSTALLATION_ID
from governance.vault import keys
from governance.vault.cipher import Cipher, Unreadable
from governance.vault.models import Key
from governance.vault.router import OWNER
from memsteward.config.environment import SetupError
from memsteward.operations import preflight
from memsteward.operations.backups import archive, tables, vault_file

_FOREIGN_KEYS = """
    SELECT relname, pg_get_constraintdef(pg_constraint.oid)
    FROM pg_constraint JOIN pg_class ON pg_class.oid = conrelid
    WHERE contype = 'f' AND relnamespace = current_schema()::regnamespace AND relname = ANY(%s)
"""


def room_needed() -> int:
    return int(tables.execute("SELECT pg_database_size(current_database())")[0][0])


def try_out(file: Path, cipher: Cipher, vault_copy: Path | None) -> None:
    """Raise `SetupError` if it would not restore, beside the copy of the vault or else the vault itself."""
    with archive.opened(file, cipher) as backup:
        manifest = backup.manifest
        if not (
            _fits(vault_copy, manifest, cipher)
            if vault_copy
            else preflight.vault_has(manifest.entry_ids, manifest.key_ids)
        ):
            raise SetupError("The vault that goes with it lacks keys or journal entries, or cannot be read.")
        try:
            with transaction.atomic(OWNER), connections[OWNER].wrap_database_errors:
                _load_aside(backup)
                transaction.set_rollback(True, OWNER)
        except (DataError, IntegrityError) as error:
            # The message could quote a row.
            raise SetupError(f"Its rows do not load ({type(error.__cause__).__name__}).") from None


def _fits(vault_copy: Path, manifest: archive.Manifest, cipher: Cipher) -> bool:
    """Return whether the master key opens every key in the copy, and the copy has what the backup needs."""
    marking_id, is_ours = keys.TenantKey.LOOKUP.id(INSTALLATION_ID), False
    try:
        with vault_file.reading(vault_copy) as vault:
            for key_id, wrapped in vault.execute(
                "SELECT id, wrapped FROM vault_key WHERE destroyed_at IS NULL"
            ):
                opened = keys.unwrap(Key(id=UUID(key_id), wrapped=wrapped))
                if UUID(key_id) == marking_id:
                    is_ours = archive.fingerprint(opened) == archive.fingerprint(cipher)
            needed = {"vault_key": manifest.key_ids, "vault_journalentry": manifest.entry_ids}
            return is_ours and all(
                vault.execute(f"SELECT 1 FROM {table} WHERE id = ?", [UUID(each).hex]).fetchone()
                for table, ids in needed.items()
                for each in ids
            )
    except (sqlite3.Error, Unreadable):
        return False


def _load_aside(backup: archive.Archive) -> None:
    names = list(tables.ours())
    foreign_keys = tables.execute(_FOREIGN_KEYS, [names])
    tables.execute("SET LOCAL statement_timeout = 0")
    for name in names:
        statement = sql.SQL("CREATE TEMPORARY TABLE {0} (LIKE {0} INCLUDING ALL)")
        tables.execute(statement.format(sql.Identifier(name)))
    tables.execute("SET LOCAL search_path = pg_temp")  # from here on, no name can mean a real table
    for member in backup.manifest.members:
        tables.copy_in(member.table, member.columns, backup.rows(member))
    for name, definition in foreign_keys:
        tables.execute(sql.SQL("ALTER TABLE {} ADD {}").format(sql.Identifier(name), sql.SQL(definition)))
