"""Chooses the Postgres programs for a private cluster: installed ones, or conda-forge's."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.local import conda_forge
from memsteward.operations.local.postgres import account

VARIABLE = "MEMSTEWARD_POSTGRES"
OLDEST_MAJOR = 15
FETCHED_MAJOR = 17
PROGRAMS = ("postgres", "initdb", "pg_ctl")
USUAL_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "usr/libexec/postgresql*",
    "usr/local/pgsql/bin",
    "usr/local/opt/postgresql*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
)


@dataclass(frozen=True)
class Build:
    folder: Path
    major: int
    origin: str  # What the variable would be set to, to choose this build.


def for_new_cluster() -> Build:
    if chosen := environment.text(VARIABLE):
        return _named(chosen, FETCHED_MAJOR)
    usable = [build for build in _installed() if build.major >= OLDEST_MAJOR]
    return max(usable, key=lambda build: build.major) if usable else _fetched(FETCHED_MAJOR)


def for_cluster(major: int, remembered: str) -> Build:
    """A cluster can be read only by the major version that made it."""
    if chosen := environment.text(VARIABLE):
        build = _named(chosen, major)
        if build.major != major:
            raise SetupError(
                f"{VARIABLE} names Postgres {build.major}, but this data folder was made by Postgres "
                f"{major}. Unset it, or set it to a bin folder of Postgres {major}."
            )
        return build
    if remembered == conda_forge.CHANNEL:
        return _fetched(major)
    for candidate in _installed(Path(remembered)):
        if candidate.major == major:
            return candidate
    raise SetupError(
        f"This data folder was made by Postgres {major}, which is no longer in {remembered}. Install "
        f"Postgres {major} again, or set {VARIABLE} to its bin folder, or to {conda_forge.CHANNEL} to "
        "fetch it."
    )


def _named(choice: str, major_to_fetch: int) -> Build:
    if choice == conda_forge.CHANNEL:
        return _fetched(major_to_fetch)
    folder = Path(choice).expanduser().absolute()
    major = _major(folder)
    if major is None or major < OLDEST_MAJOR:
        raise SetupError(
            f"{VARIABLE} names {folder}, which holds no Postgres {OLDEST_MAJOR} or later that "
            f"{_runner()} can run. Set it to a folder with {', '.join(PROGRAMS)}, or to "
            f"{conda_forge.CHANNEL}."
        )
    return Build(folder, major, str(folder))


def _fetched(major: int) -> Build:
    folder = conda_forge.bin_folder("postgresql", major)
    if _major(folder) != major:
        raise SetupError(
            f"Postgres was fetched into {folder.parent}, but {_runner()} cannot run it there. Set "
            "MEMSTEWARD_PROGRAMS_DIR to a folder whose programs that user may run."
        )
    return Build(folder, major, conda_forge.CHANNEL)


def _installed(*preferred: Path) -> Iterator[Build]:
    on_path = [Path(found).resolve().parent] if (found := shutil.which("initdb")) else []
    usual = [folder for pattern in USUAL_FOLDERS for folder in Path("/").glob(pattern)]
    for folder in (*preferred, *on_path, *usual):
        if major := _major(folder):
            yield Build(folder, major, str(folder))


def _major(folder: Path) -> int | None:
    """Ask as the user who would run it: a build in root's home is of no use to the stand-in."""
    if not all(shutil.which(folder / program) for program in PROGRAMS):
        return None
    try:
        server = account.spawn(
            folder / "postgres", "--version", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
    except OSError:
        return None
    version = re.search(r"\(PostgreSQL\) (\d+)", server.communicate()[0])
    return int(version[1]) if version else None


def _runner() -> str:
    return f"the user {user.pw_name}" if (user := account.stand_in()) else "this user"
