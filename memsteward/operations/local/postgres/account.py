"""Runs Postgres's programs as the right user: the caller, or an unprivileged one in place of root."""

import os
import pwd
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from memsteward.config.environment import SetupError


def stand_in() -> pwd.struct_passwd | None:
    """The user that Postgres runs as when it cannot be the caller: it refuses root."""
    if os.geteuid() != 0:
        return None
    for name in ("postgres", "nobody"):
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise SetupError(
        "Postgres does not run as root, and this machine has no user named postgres or nobody. "
        "Start Memsteward as an ordinary user, or add one: useradd --system postgres"
    )


def uid() -> int:
    return user.pw_uid if (user := stand_in()) else os.geteuid()


def give(folder: Path) -> None:
    """Hand over a folder that Memsteward made for Postgres. A copied one has the copier as its owner."""
    user = stand_in()
    if user and folder.stat().st_uid != user.pw_uid:
        # The folder itself comes last, so that an interrupted hand-over is taken up again.
        for entry in [*folder.rglob("*"), folder]:
            os.chown(entry, user.pw_uid, user.pw_gid, follow_symlinks=False)
    folder.chmod(0o700)


def address(folder: Path, descriptor: int) -> str:
    """The path by which Postgres reaches a folder whose descriptor it inherits.

    The stand-in may not pass through root's private folders above it, and those must stay closed.
    """
    if stand_in() and Path("/proc/self/fd").is_dir():
        return f"/proc/self/fd/{descriptor}"
    return str(folder)


def spawn(*command: str | Path, **options: Any) -> subprocess.Popen[str]:
    if user := stand_in():
        options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
    return subprocess.Popen(
        command,
        # None of the caller's variables: they may hold the master key, or PG* settings for another server.
        env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
        cwd="/",
        stdin=subprocess.DEVNULL,
        text=True,
        # Ctrl-C in one terminal must not take the database from a command in another.
        start_new_session=True,
        **options,
    )
