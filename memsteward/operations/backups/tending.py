"""What keeps the promises about backups, whether or not a new one can be made. It needs no database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.backups import folder, vault_file
from memsteward.operations.backups.folder import Folder
from memsteward.operations.local import locks


def backup_lock() -> Path:
    """Held while a scheduled backup is being made."""
    return environment.data_dir() / "backup.lock"


def tend() -> list[str]:
    """Remove what has expired, and keep the copy of the vault current. Return what went wrong."""
    problems: list[str] = []
    for each in folder.used():
        with noting(problems):
            each.remove_expired()
            with locks.descriptor(backup_lock()) as lock:
                if locks.take(lock):
                    each.remove_backup_drafts()
        with noting(problems):
            if each.vault_copy.exists():
                copy_vault(each)
    return problems


def copy_vault(target: Folder, *, now: bool = False) -> None:
    if vault_file.is_used():
        with locks.held(environment.data_dir() / "vault-copy.lock"):
            target.remove_vault_drafts()
            vault_file.refresh(target.vault_copy, now=now)


@contextmanager
def noting(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        problems.append(str(error))
    except OSError as error:
        problems.append(f"{error.filename or 'The backup folder'} cannot be used: {error.strerror}.")
