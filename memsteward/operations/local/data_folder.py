"""The data folder, and the master key that a first start puts there."""

import base64
import os
import secrets
from pathlib import Path

from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.local import locks, private_files


def prepare() -> Path:
    folder = environment.data_dir()
    fix = "Set MEMSTEWARD_DATA_DIR to a folder of your own."
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"The data folder {folder} cannot be made: {error.strerror}. {fix}") from None
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        raise SetupError(f"This user may not write to the data folder {folder}. {fix}")
    key_file = environment.master_key_file()
    # Root could go on, but would leave files that lock the folder's owner out.
    if (folder / "postgres").exists() and (owner := _starter(folder)) not in (None, os.geteuid()):
        raise SetupError(
            f"The data folder {folder} belongs to another user (id {owner}). Run Memsteward as that user, "
            "or take the folder over with chown -R."
        )
    with locks.held(folder):
        if environment.master_key() is None:
            _refuse_if_key_is_lost()
            key = secrets.token_bytes(environment.MASTER_KEY_BYTES)
            private_files.write(key_file, base64.b64encode(key).decode())
    return folder


def remember_url(url: str) -> None:
    private_files.write(environment.data_dir() / "url", url)


def remembered_url() -> str:
    return private_files.read(environment.data_dir() / "url")


def _starter(folder: Path) -> int | None:
    lock = folder / "postgres.lock"
    return lock.stat().st_uid if lock.exists() else None


def _refuse_if_key_is_lost() -> None:
    if environment.vault_file().exists():
        raise SetupError(
            f"The master key is missing, and the data in {environment.data_dir()} cannot be read without it. "
            f"Put {environment.master_key_file()} back from your backup, or set MEMSTEWARD_MASTER_KEY. "
            "To start again with no data, set MEMSTEWARD_DATA_DIR to a new folder."
        )
