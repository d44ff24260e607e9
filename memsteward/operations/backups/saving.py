"""Backs up the main database as it stands at one moment, while the site goes on serving."""

import zipfile
from importlib.metadata import version
from pathlib import Path

from django.db import connections, transaction
from django.utils import timezone

from governance.tenancy import INSTALLATION_ID
from governance.vault import keys
from governance.vault.cipher import Cipher
from governance.vault.models import Key
from governance.vault.router import OWNER, VAULT
from memsteward.config.environment import SetupError
from memsteward.operations import preflight
from memsteward.operations.backups import archive, files, tables


def installation_key() -> Cipher | None:
    """Return the key that marks backups as this installation's. It outlasts a new master key."""
    if Key._meta.db_table not in connections[VAULT].introspection.table_names():
        return None
    preflight.check_master_key()
    key = Key.objects.filter(id=keys.TenantKey.LOOKUP.id(INSTALLATION_ID)).first()
    return keys.unwrap(key) if key else None


def back_up(target: Path) -> archive.Manifest:
    """It migrates nothing, so a new release can back up what the old one left."""
    cipher = installation_key()
    if cipher is None or not tables.applied_migrations():
        raise SetupError("There is nothing to back up: no organisation has been set up here.")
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
                archive.add_table(zipped, table, columns, tables.copy_out(table, columns))
                for table, columns in tables.ours().items()
                if table not in tables.SHORT_LIVED
            ],
        )
        archive.add_manifest(zipped, manifest, cipher)
    return manifest


def _newest_owners() -> list[str]:
    newest = "SELECT id::text FROM governance_owner ORDER BY created_at DESC LIMIT %s"
    return [row[0] for row in tables.execute(newest, [preflight.SAMPLE])]
