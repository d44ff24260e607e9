"""Wraps the vault's keys under a new master key. No content is touched, and backups stay restorable.

The new key is on disk before anything depends on it, and the vault changes in one transaction. A wrapped key
names the master key that opens it, so a second run can tell how far the first one got.
"""

import base64
import secrets
from pathlib import Path
from uuid import UUID

from django.db import transaction

from governance.vault import keys
from governance.vault.cipher import Cipher, Unreadable, key_id_of
from governance.vault.models import Key
from governance.vault.router import VAULT
from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.local import private_files

_BATCH = 500


def rotate(new_key_file: Path | None = None) -> int:
    """Return how many keys were wrapped again. The caller keeps the installation at a standstill."""
    in_folder = not environment.text("MEMSTEWARD_MASTER_KEY")
    if not in_folder and new_key_file is None:
        raise SetupError(
            "The master key comes from MEMSTEWARD_MASTER_KEY, which only you can set. Pass --new-key FILE: "
            "the key in that file is used, or one is made there."
        )
    waiting = environment.next_master_key_file()
    new_key = _key_in(new_key_file or waiting)
    old, new = keys.master_cipher(), keys.master_cipher(new_key)
    if in_folder and new_key_file:
        _refuse_to_abandon(waiting, new_key)
        _write(waiting, new_key)
    wrapped = _wrap_again(old, new)
    if in_folder:
        private_files.move(waiting, environment.master_key_file())
    return wrapped


def _key_in(file: Path) -> bytes:
    try:
        if not file.exists():
            _write(file, secrets.token_bytes(environment.MASTER_KEY_BYTES))
        return environment.decoded_key(file.read_text(errors="replace").strip(), str(file))
    except OSError as error:
        raise SetupError(f"{file} cannot be used: {error.strerror}.") from None


def _write(file: Path, key: bytes) -> None:
    private_files.write(file, base64.b64encode(key).decode())


def _refuse_to_abandon(waiting: Path, new_key: bytes) -> None:
    if waiting.exists() and _key_in(waiting) != new_key:
        raise SetupError("An earlier rotation was cut short. Finish it first: run this without --new-key.")


def _wrap_again(old: Cipher, new: Cipher) -> int:
    count, new_id = 0, key_id_of(new.encrypt(b"", b""))
    with transaction.atomic(VAULT):
        remaining = keys.living().order_by("id")
        while batch := list(remaining[:_BATCH]):
            stale = [key for key in batch if key_id_of(bytes(key.wrapped)) != new_id]
            for key in stale:
                key.wrapped = new.encrypt(_unwrapped(old, key.id, bytes(key.wrapped)), key.id.bytes)
            Key.objects.bulk_update(stale, ["wrapped"])
            count += len(stale)
            remaining = keys.living().order_by("id").filter(id__gt=batch[-1].id)
    return count


def _unwrapped(old: Cipher, key_id: UUID, wrapped: bytes) -> bytes:
    try:
        return old.decrypt(wrapped, key_id.bytes)
    except Unreadable:
        raise SetupError(
            "Neither the present master key nor the new one opens the vault, which was left as it was. Put "
            "the original back from your backup."
        ) from None
