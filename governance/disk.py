"""How much room a disk has, and whether an error means that it has none. It needs no Django."""

import errno
import os
import shutil
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from psycopg.errors import DiskFull

MB = 1024 * 1024
# Postgres stops when it cannot make the next file of its write-ahead log, which has this size.
FULL_BELOW = 16 * MB
_MOST_RESERVED = 1024 * MB


@dataclass(frozen=True)
class Room:
    free: int
    total: int

    @property
    def is_full(self) -> bool:
        return self.free < FULL_BELOW

    @property
    def spare(self) -> int:
        """What a backup may use. The rest is for the database to grow into."""
        return self.free - max(min(self.total // 20, _MOST_RESERVED), 2 * FULL_BELOW)


def room(folder: Path) -> Room:
    usage = shutil.disk_usage(_nearest(folder))
    return Room(usage.free, usage.total)


def is_shared(one: Path, other: Path) -> bool:
    """Two partitions of one disk look like two disks."""
    return _nearest(one).stat().st_dev == _nearest(other).stat().st_dev


def _nearest(folder: Path) -> Path:
    """A folder that is not there yet would be made on its parent's disk."""
    return next(each for each in (folder, *folder.parents) if os.access(each, os.F_OK))


def says_full(error: BaseException | None) -> bool:
    if error is None:
        return False
    return (
        isinstance(error, DiskFull)
        or (isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT})
        or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or says_full(error.__cause__)
    )
