"""The backup file: a zip of each table's rows, and a manifest with their hashes.

The manifest is authenticated with a key from the vault. So a backup restores only beside its own vault, and a
changed byte is noticed before anything is touched. It holds rows and no SQL.
"""

import hashlib
import hmac
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from governance.vault.cipher import Cipher
from memsteward.config.environment import SetupError

FORMAT = 1
_MANIFEST, _SEAL = "manifest.json", "memsteward-backup.json"
_MAX_MANIFEST_BYTES = 10_000_000
_CHUNK = 1024 * 1024
# What zipfile and json raise for bytes that are not what was written.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True)
class Member:
    table: str
    columns: Sequence[str]
    sha256: str


@dataclass(frozen=True)
class Manifest:
    taken_at: str
    version: str
    migrations: Sequence[Sequence[str]]  # app and name
    entry_ids: Sequence[str]  # the newest that the rows rely on, of the vault's journal and keys
    key_ids: Sequence[str]
    members: Sequence[Member]


def add_table(zipped: zipfile.ZipFile, table: str, columns: Sequence[str], rows: Iterable[bytes]) -> Member:
    digest = hashlib.sha256()
    with zipped.open(f"tables/{table}", "w", force_zip64=True) as member:
        for chunk in rows:
            digest.update(chunk)
            member.write(chunk)
    return Member(table, columns, digest.hexdigest())


def add_manifest(zipped: zipfile.ZipFile, manifest: Manifest, cipher: Cipher) -> None:
    text = json.dumps(asdict(manifest), indent=1)
    seal = {
        "format": FORMAT,
        "installation": fingerprint(cipher),
        "mac": cipher.digest("backup", text).hex(),
    }
    zipped.writestr(_MANIFEST, text)
    zipped.writestr(_SEAL, json.dumps(seal))


def is_backup(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as zipped:
            return _SEAL in zipped.namelist()
    except _DAMAGE:
        return False


class Archive:
    """A backup that has been checked from end to end."""

    def __init__(self, zipped: zipfile.ZipFile, cipher: Cipher) -> None:
        self._zipped = zipped
        self.manifest = self._read_manifest(cipher)
        for member in self.manifest.members:
            for _chunk in self.rows(member):
                pass

    def rows(self, member: Member) -> Iterator[bytes]:
        digest = hashlib.sha256()
        with _reading(), self._zipped.open(f"tables/{member.table}") as stored:
            while chunk := stored.read(_CHUNK):
                digest.update(chunk)
                yield chunk
        if digest.hexdigest() != member.sha256:
            raise _damaged()

    def _read_manifest(self, cipher: Cipher) -> Manifest:
        with _reading():
            seal, text = json.loads(self._text(_SEAL)), self._text(_MANIFEST)
            if seal["format"] != FORMAT:
                raise SetupError("A newer Memsteward made this backup. Upgrade, then restore it.")
            if seal["installation"] != fingerprint(cipher):
                raise SetupError(
                    "This is a backup of another installation. It can be restored only beside that "
                    "installation's vault and master key."
                )
            if not hmac.compare_digest(seal["mac"], cipher.digest("backup", text).hex()):
                raise _damaged()
        stored = json.loads(text)
        return Manifest(**stored | {"members": [Member(**each) for each in stored["members"]]})

    def _text(self, name: str) -> str:
        with self._zipped.open(name) as stored:
            return stored.read(_MAX_MANIFEST_BYTES).decode()


@contextmanager
def opened(file: Path, cipher: Cipher) -> Iterator[Archive]:
    try:
        handle = file.open("rb")
    except OSError as error:
        raise SetupError(f"{file} cannot be read: {error.strerror}.") from None
    with handle:
        with _reading():
            zipped = zipfile.ZipFile(handle)
        yield Archive(zipped, cipher)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise _damaged() from None


def _damaged() -> SetupError:
    return SetupError("This file is damaged, cut short, or not from `memsteward backup`. Use another copy.")


def fingerprint(cipher: Cipher) -> str:
    return cipher.digest("installation").hex()[:16]
