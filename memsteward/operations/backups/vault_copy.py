"""Copies a vault that is a file. `cp` could catch it halfway through a write."""

import sqlite3
from contextlib import closing
from pathlib import Path

from governance.vault.models import Key
from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.backups import files, saving


def copy(target: Path) -> None:
    """An earlier copy is replaced, on purpose: it holds the keys of everyone who has been erased since."""
    if environment.text("MEMSTEWARD_VAULT_URL"):
        raise SetupError(
            "This vault is a Postgres database. Back it up with Postgres's own tools, such as:\n"
            '  pg_dump --format=custom --file=FILE "$MEMSTEWARD_VAULT_URL"'
        )
    if saving.installation_key() is None:
        raise SetupError("There is nothing to back up: no organisation has been set up here.")
    vault = environment.vault_file()
    if target.exists() and target.samefile(vault):
        raise SetupError(f"{target} is the vault itself. Name another file.")
    with (
        files.replacing(target, _is_vault) as draft,
        closing(sqlite3.connect(vault, timeout=20)) as original,
        closing(sqlite3.connect(draft)) as copied,
    ):
        try:
            original.backup(copied)
            sound = copied.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        except sqlite3.Error as error:
            raise SetupError(f"The vault could not be copied to {target}: {error}.") from None
        if not sound:
            raise SetupError(f"The vault is damaged, so {target} was left as it was. Keep that copy safe.")


def _is_vault(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
            named = "SELECT 1 FROM sqlite_master WHERE name = ?"
            return bool(database.execute(named, [Key._meta.db_table]).fetchall())
    except sqlite3.Error:
        return False
