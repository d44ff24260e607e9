"""Turns a failure of storage into a message for whoever typed the command."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.db import OperationalError

from governance import disk
from memsteward.config import environment
from memsteward.config.environment import SetupError


def disk_is_full() -> str:
    return (
        f"The disk that holds {environment.data_dir()} is full. Free some space, and try again. In that "
        "folder, delete nothing but logs and backups."
    )


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (OSError, OperationalError, psycopg.OperationalError, SetupError) as error:
        # Postgres stops on a full disk, and the error then says only that it is gone.
        if disk.room(environment.data_dir()).is_full:
            cause = f"{error}\n" if isinstance(error, SetupError) and str(error) != disk_is_full() else ""
            raise SetupError(cause + disk_is_full()) from None
        if isinstance(error, SetupError):
            raise
        if disk.says_full(error):
            raise SetupError(
                "A disk is full, here or at the database. Free some space, and try again."
            ) from None
        if isinstance(error, OSError):
            raise
        reason = str(error).partition("\n")[0]
        raise SetupError(f"The database or the vault failed: {reason}\nRun: memsteward doctor") from None
