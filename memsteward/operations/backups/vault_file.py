"""Copies a vault that is a file, without Django. `cp` could catch it halfway through a write."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.backups import files

STALE_SECONDS = 10 * 60
# It changes when a key is destroyed, and when the master key is rotated.
_SECRETS = """
    SELECT count(destroyed_at), (SELECT wrapped FROM vault_key WHERE destroyed_at IS NULL ORDER BY id LIMIT 1)
    FROM vault_key
"""
_EXTENT = """
    SELECT count(*), (SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'vault_journalentry')
    FROM vault_key
"""
_BIRTH = "SELECT min(created_at) FROM vault_key"
_DESTROY_AGAIN = """
    UPDATE main.vault_key AS copied
    SET wrapped = x'', destroyed_at = (SELECT destroyed_at FROM live.vault_key WHERE id = copied.id)
    WHERE destroyed_at IS NULL AND id IN (SELECT id FROM live.vault_key WHERE destroyed_at IS NOT NULL)
"""


def is_used() -> bool:
    return not environment.text("MEMSTEWARD_VAULT_URL")


def reading(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=20))


def has_keys(file: Path) -> bool:
    try:
        return bool(_ask(file, "SELECT EXISTS (SELECT 1 FROM vault_key)")[0])
    except sqlite3.Error:
        return False


def copy(target: Path) -> None:
    """An earlier copy is replaced, on purpose: it holds the keys of everyone who has been erased since."""
    vault, began = environment.vault_file(), time.time()
    with files.replacing(target, _is_vault) as draft:
        files.check_room(draft, vault.stat().st_size)
        try:
            with reading(vault) as original, closing(sqlite3.connect(draft)) as copied:
                original.backup(copied)
                sound = copied.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        except sqlite3.Error as error:
            raise SetupError(f"The vault could not be copied to {target}: {error}.") from None
        if not sound:
            raise SetupError(f"The vault is damaged, so {target} was left as it was. Keep that copy safe.")
        os.utime(draft, (began, began))  # so that a change during the copying counts as newer


def refresh(target: Path, *, now: bool = False) -> None:
    """Keep the one copy current. Even if no new one can be made, it loses the keys that were destroyed."""
    try:
        if not has_keys(target) and has_keys(environment.vault_file()):
            target.unlink(missing_ok=True)  # it is damaged, and what keys it holds cannot be destroyed
            copy(target)
        elif now or _is_stale(target):
            _replace(target)
    except sqlite3.Error as error:
        raise SetupError(f"The vault could not be compared with its copy {target}: {error}.") from None


def _is_stale(target: Path) -> bool:
    vault, copied_at = environment.vault_file(), target.stat().st_mtime
    if vault.stat().st_mtime < copied_at - 2:  # file systems round their times
        return False
    return time.time() - copied_at > STALE_SECONDS or _ask(vault, _SECRETS) != _ask(target, _SECRETS)


def _replace(target: Path) -> None:
    try:
        if not _has_grown_from(target):
            raise SetupError(
                f"The vault is older than its copy {target}, or is another one, so the copy was kept. Put it "
                "back in place of the vault or, if you have gone back on purpose, remove it."
            )
        copy(target)
    except SetupError:
        _destroy_keys_again(target)
        raise


def _has_grown_from(target: Path) -> bool:
    vault = environment.vault_file()
    extents = zip(_ask(vault, _EXTENT), _ask(target, _EXTENT), strict=True)
    return _ask(vault, _BIRTH) == _ask(target, _BIRTH) and all(live >= copied for live, copied in extents)


def _destroy_keys_again(target: Path) -> None:
    before = target.stat()
    with closing(sqlite3.connect(target.as_uri(), uri=True, timeout=20)) as copied:
        # With the journal in memory this needs no room on the disk.
        copied.executescript("PRAGMA secure_delete=ON; PRAGMA journal_mode=MEMORY")
        copied.execute("ATTACH ? AS live", [f"{environment.vault_file().as_uri()}?mode=ro"])
        with copied:
            copied.execute(_DESTROY_AGAIN)
    os.utime(target, (before.st_atime, before.st_mtime))


def _ask(file: Path, question: str) -> tuple[Any, ...]:
    with reading(file) as database:
        return tuple(database.execute(question).fetchone())


def _is_vault(file: Path) -> bool:
    try:
        with reading(file) as database:
            return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'vault_key'").fetchall())
    except sqlite3.Error:
        return False
