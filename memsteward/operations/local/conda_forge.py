"""Fetches programs that the machine lacks from conda-forge, once, into a cache folder."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.local import locks, progress

CHANNEL = "conda-forge"


def cache_folder() -> Path:
    if chosen := environment.text("MEMSTEWARD_PROGRAMS_DIR"):
        return Path(chosen).expanduser().absolute()
    if os.geteuid() == 0:
        # Root's home is closed to the unprivileged user who runs Postgres.
        return Path("/var/cache/memsteward")
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "memsteward" / "programs"


def bin_folder(package: str, major: int | None = None, beside: Sequence[str] = ()) -> Path:
    """`beside` names packages that have to share its folder, such as a Postgres extension."""
    prefix = cache_folder() / "-".join([package, *([str(major)] if major else []), *beside])
    if not _marker(prefix).exists():
        spec = f"{package} {major}.*" if major else package
        with progress.step(f"Fetching {prefix.name} from {CHANNEL}"):
            # In a process of its own, which can be interrupted, and whose umask lets others run the result.
            fetch = subprocess.run(
                [sys.executable, "-P", "-m", __name__, prefix, spec, *beside],
                umask=0o022,
                capture_output=True,
                text=True,
            )
        if not _marker(prefix).exists():
            raise SetupError(
                f"{prefix.name} could not be fetched from {CHANNEL} into {prefix.parent}. Check the network, "
                "set MEMSTEWARD_PROGRAMS_DIR to a folder that you can write, or install it with your "
                f"system's package manager.\n{fetch.stderr.strip()}"
            )
    return prefix / "bin"


def _marker(prefix: Path) -> Path:
    # Programs have their folder's path written into them, so it cannot be filled aside and then renamed.
    return prefix / ".complete"


async def _install(prefix: Path, specs: Sequence[str]) -> None:
    import rattler  # Slow to load, and most starts never need it.

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with locks.held(prefix.parent):
        if _marker(prefix).exists():
            return
        shutil.rmtree(prefix, ignore_errors=True)
        prefix.mkdir()
        # Files are linked from the package cache, and in a shared one they may be unreadable to others.
        with tempfile.TemporaryDirectory(dir=prefix) as downloads:
            records = await rattler.solve(
                [CHANNEL],
                specs,
                gateway=rattler.Gateway(cache_dir=Path(downloads, "index")),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            await rattler.install(records, prefix, cache_dir=Path(downloads, "packages"), show_progress=False)
        _marker(prefix).touch()


if __name__ == "__main__":
    try:
        asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:  # rattler's errors share no base class
        sys.exit(str(error))


def find(name: str) -> Path:
    """Return the installed program, or else the one in conda-forge's package of the same name."""
    if installed := shutil.which(name):
        return Path(installed)
    return bin_folder(name) / name
