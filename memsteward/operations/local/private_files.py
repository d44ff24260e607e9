"""Writes the small files of the data folder: whole or not at all, and for their owner alone."""

import os
import tempfile
from pathlib import Path


def write(path: Path, text: str) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(f"{text}\n")
            file.flush()
            os.fsync(file.fileno())
        move(Path(draft), path)
    finally:
        Path(draft).unlink(missing_ok=True)


def move(source: Path, target: Path) -> None:
    """Rename so that a power cut cannot undo it: what follows may already depend on the file."""
    source.replace(target)
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def read(path: Path) -> str:
    """Return what was written, or nothing if the file is missing."""
    try:
        return path.read_text().strip()
    except FileNotFoundError:
        return ""
