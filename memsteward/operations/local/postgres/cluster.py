"""The files of the private Postgres.

Its password and the name of its build are kept inside, so that they go wherever the cluster goes.
"""

import os
import secrets
import shutil
from pathlib import Path

from memsteward.config.environment import SetupError
from memsteward.operations.local import locks, logs, private_files, progress
from memsteward.operations.local.postgres import account, builds
from memsteward.operations.local.postgres.builds import Build

SUPERUSER = "postgres"
PASSWORD_FILE = "memsteward.password"
BUILD_FILE = "memsteward.build"


def create(folder: Path, *, durable: bool) -> None:
    """Make the cluster aside and rename it, so that an interrupted first start leaves no half of one."""
    build = builds.for_new_cluster()
    draft = folder.with_suffix(".new")
    password = secrets.token_hex(32)
    with progress.step(f"Creating the database (Postgres {build.major})"):
        _discard(draft)
        try:
            draft.mkdir(mode=0o700)
            account.give(draft)
            _initdb(build, draft, password, durable=durable)
            private_files.write(draft / PASSWORD_FILE, password)
            private_files.write(draft / BUILD_FILE, build.origin)
            private_files.move(draft, folder)
        finally:
            _discard(draft)


def build(folder: Path) -> Build:
    remembered = _required(folder / BUILD_FILE)
    found = builds.for_cluster(int(_required(folder / "PG_VERSION")), remembered)
    if found.origin != remembered:
        private_files.write(folder / BUILD_FILE, found.origin)
    return found


def superuser_password(folder: Path) -> str:
    return _required(folder / PASSWORD_FILE)


def _required(file: Path) -> str:
    if text := private_files.read(file):
        return text
    raise SetupError(f"The database is incomplete: {file} is missing. Put back {file.parent} from a backup.")


def _discard(draft: Path) -> None:
    if draft.exists():
        with locks.held(draft):  # An initdb that outlived its launcher may still be writing.
            shutil.rmtree(draft)


def _initdb(build: Build, folder: Path, password: str, *, durable: bool) -> None:
    # A pipe keeps the password out of the process list, and out of any folder that the stand-in can reach.
    reading, writing = os.pipe()
    with os.fdopen(reading) as password_pipe, locks.held(folder) as handle, logs.appending("postgres") as log:
        with os.fdopen(writing, "w") as pipe:
            pipe.write(f"{password}\n")
        if user := account.stand_in():
            os.fchown(reading, user.pw_uid, user.pw_gid)
        initdb = account.spawn(
            build.folder / "initdb",
            f"--pgdata={account.address(folder, handle)}",
            f"--username={SUPERUSER}",
            f"--pwfile=/dev/fd/{reading}",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",  # On every system, and its order never changes under an index.
            "--no-instructions",
            *([] if durable else ["--no-sync"]),
            pass_fds=[handle, password_pipe.fileno()],
            stdout=log,
            stderr=log,
        )
        try:
            failed = initdb.wait()
        finally:
            initdb.terminate()
            initdb.wait()
    if failed:
        raise SetupError(f"The database could not be created. {logs.pointer('postgres')}")
