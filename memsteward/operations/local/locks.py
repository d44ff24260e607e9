"""Locks on files and folders.

The kernel drops a lock when the last process that has its descriptor ends, however it ends. So a lock
tells the truth after `kill -9` or a reboot, where a recorded pid may by then be a stranger's.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def descriptor(path: Path) -> Iterator[int]:
    number = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield number
    finally:
        os.close(number)


def take(number: int) -> bool:
    """Lock the descriptor exclusively, unless someone else holds a lock on its file."""
    try:
        fcntl.flock(number, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_held(path: Path) -> bool:
    with descriptor(path) as number:
        return not take(number)


@contextmanager
def held(path: Path, *, shared: bool = False) -> Iterator[int]:
    """Wait for the lock. A child that inherits the descriptor keeps it beyond this block."""
    with descriptor(path) as number:
        fcntl.flock(number, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        yield number
