"""The log files of the processes that run in the background."""

import os
from pathlib import Path
from typing import BinaryIO

from memsteward.config import environment

MAX_BYTES = 5_000_000


def path(name: str) -> Path:
    return environment.data_dir() / "logs" / f"{name}.log"


def appending(name: str) -> BinaryIO:
    path(name).parent.mkdir(mode=0o700, exist_ok=True)
    trim()
    return _open_private(path(name), os.O_APPEND)


def trim() -> None:
    """Move the end of each oversized log to NAME.log.1.

    The file is emptied and not renamed, since its writers keep it open and may outlive this process.
    """
    for log in (environment.data_dir() / "logs").glob("*.log"):
        if log.stat().st_size > MAX_BYTES:
            with log.open("r+b") as current, _open_private(log.with_suffix(".log.1"), os.O_TRUNC) as older:
                current.seek(-MAX_BYTES, os.SEEK_END)
                older.write(current.read())
                current.truncate(0)


def pointer(name: str) -> str:
    """The end of an error message: where the log is, and how it ends."""
    lines = path(name).read_text(errors="replace").splitlines()[-5:] if path(name).exists() else []
    return "\n  ".join([f"See {path(name)}", *lines])


def _open_private(file: Path, flags: int) -> BinaryIO:
    return os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | flags, 0o600), "wb")
