"""Writes a backup whole or not at all, and never over something that is not one."""

import errno
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from governance import disk
from memsteward.config.environment import SetupError
from memsteward.operations.local import private_files


@contextmanager
def replacing(target: Path, is_earlier_one: Callable[[Path], bool]) -> Iterator[Path]:
    """Yield a draft beside the target, which takes its place if the block ends well."""
    target = target.resolve()
    try:
        if target.exists() and not (
            target.is_file() and (not target.stat().st_size or is_earlier_one(target))
        ):
            raise SetupError(
                f"{target} exists, and is not an earlier backup of this kind. Name another file."
            )
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            yield Path(name)
            os.fsync(descriptor)
            private_files.move(Path(name), target)
        finally:
            os.close(descriptor)
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        if disk.says_full(error):
            raise SetupError(
                f"{target} was not written: its disk is full, or would have been. Free some space, or use "
                "another disk."
            ) from None
        raise SetupError(f"{target} cannot be written: {error.strerror}.") from None


def check_room(draft: Path, size: int) -> None:
    """Give up well before the disk is full: the database may be on it too."""
    if disk.room(draft).spare < size:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def while_there_is_room(draft: Path, chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        check_room(draft, len(chunk))
        yield chunk
