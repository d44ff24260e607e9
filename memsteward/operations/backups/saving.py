"""Backs up the main database as it stands at one moment, while the site goes on serving."""

import zipfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from django.db import connections, transaction
from django.utils import timezone

from governance.tenancy import INSTALLATION_ID
from governance.vault import keys
from governance.vault.cipher import Cipher
from governance.vault.models import Key
from governance.vault.router import OWNER, VAULT
from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations import preflight
from memsteward.operations.backups import archive, files, tables, vault_file


def installation_key() -> Cipher | None:
    """Return the key that marks backups as this installation's. It outlasts a new master key."""
    if Key._meta.db_table not in connections[VAULT].introspection.table_names():
        return None
    preflight.check_master_key()
    key = Key.objects.filter(id=keys.TenantKey.LOOKUP.id(INSTALLATION_ID)).first()
    return keys.unwrap(key) if key else None


def marking_key() -> Cipher:
    cipher = installation_key()
    if cipher is None or not tables.applied_migrations():
        raise SetupError("There is nothing to back up: no organisation has been set up here.")
    return cipher


def back_up_vault(target: Path) -> None:
    if not vault_file.is_used():
        raise SetupError(
            "This vault is a Postgres database. Back it up with Postgres's own tools, such as:\n"
            '  pg_dump --format=custom --file=FILE "$MEMSTEWARD_VAULT_URL"'
        )
    if installation_key() is None:
        raise SetupError("There is nothing to back up: no organisation has been set up here.")
    if target.exists() and target.samefile(environment.vault_file()):
        raise SetupError(f"{target} is the vault itself. Name another file.")
    vault_file.copy(target)


def back_up(target: Path) -> archive.Manifest:
    """It migrates nothing, so a new release can back up what the old one left."""
    cipher = marking_key()
    with (
        files.replacing(target, archive.is_backup) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
        transaction.atomic(OWNER),
    ):
        tables.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        # Were this role bound by row security, it would copy no rows and say nothing.
        tables.execute("SET LOCAL row_security = off; SET LOCAL statement_timeout = 0")
        entry_ids, key_ids = preflight.newest_marks(OWNER), _newest_owners()
        manifest = archive.Manifest(
            taken_at=timezone.now().isoformat(timespec="seconds"),
            version=version("memsteward"),
            migrations=tables.applied_migrations(),
            entry_ids=[str(each) for each in entry_ids],
            key_ids=key_ids,
            members=[
                _add_table(zipped, draft, table, columns)
                for table, columns in tables.ours().items()
                if table not in tables.SHORT_LIVED
            ],
        )
        archive.add_manifest(zipped, manifest, cipher)
    return manifest


def _add_table(zipped: zipfile.ZipFile, draft: Path, table: str, columns: list[str]) -> archive.Member:
    # A COPY that was left halfway would keep the connection from rolling back.
    with closing(tables.copy_out(table, columns)) as rows:
        return archive.add_table(zipped, table, columns, files.while_there_is_room(draft, rows))


def _newest_owners() -> list[str]:
    newest = "SELECT id::text FROM governance_owner ORDER BY created_at DESC LIMIT %s"
    return [row[0] for row in tables.execute(newest, [preflight.SAMPLE])]
