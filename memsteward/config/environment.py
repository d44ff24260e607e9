"""Reads the operator's settings from the environment, strictly, and without Django."""

import base64
import binascii
import os
import re
from pathlib import Path

MASTER_KEY_BYTES = 32


class SetupError(Exception):
    """The installation cannot start. The message names the cause and the fix."""


def text(name: str, default: str = "") -> str:
    """Return the variable, or the contents of the file that NAME_FILE points to."""
    if path := os.environ.get(f"{name}_FILE"):
        try:
            return Path(path).read_text().strip()
        except OSError as error:
            raise SetupError(f"{name}_FILE names {path}, which cannot be read: {error.strerror}.") from None
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) == 0:
        raise SetupError(f"{name} must be a whole number above zero, not {value!r}.")
    return int(value)


def flag(name: str) -> bool:
    value = text(name, "false").lower()
    if value not in {"true", "false", "1", "0"}:
        raise SetupError(f"{name} must be true or false, not {value!r}.")
    return value in {"true", "1"}


def choice(name: str, *options: str) -> str:
    """Return one of the options; the first is the default."""
    value = text(name, options[0]).lower()
    if value not in options:
        raise SetupError(f"{name} must be {' or '.join(options)}, not {value!r}.")
    return value


def site_url() -> str:
    url = text("MEMSTEWARD_URL", "http://127.0.0.1:8000").rstrip("/")
    if not re.fullmatch(r"https?://[^/?#@\s]+", url):
        raise SetupError("MEMSTEWARD_URL must look like https://memory.example.com, with no path.")
    return url


def data_dir() -> Path:
    shared = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
    return Path(text("MEMSTEWARD_DATA_DIR") or shared / "memsteward").expanduser().absolute()


def master_key_file() -> Path:
    return data_dir() / "master.key"


def next_master_key_file() -> Path:
    """It exists only while the master key is being rotated."""
    return data_dir() / "master.key.next"


def vault_file() -> Path:
    return data_dir() / "vault.sqlite3"


def master_key() -> bytes | None:
    """Return the key from MEMSTEWARD_MASTER_KEY or the data folder, or None if there is none yet."""
    origin = "MEMSTEWARD_MASTER_KEY"
    encoded = text(origin)
    if not encoded:
        if not master_key_file().exists():
            return None
        origin, encoded = str(master_key_file()), master_key_file().read_text(errors="replace").strip()
    return decoded_key(encoded, origin)


def decoded_key(encoded: str, origin: str) -> bytes:
    try:
        key = base64.b64decode(encoded, validate=True)
    except (binascii.Error, ValueError):
        key = b""
    if len(key) != MASTER_KEY_BYTES:
        raise SetupError(
            f"{origin} is not a master key ({MASTER_KEY_BYTES} bytes in base64). Put back the original "
            "from your backup; for a new installation, make one with: openssl rand -base64 32"
        )
    return key
