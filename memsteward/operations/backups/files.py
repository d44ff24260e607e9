"""Writes a backup whole or not at all, and never over something that is not one."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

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
        raise SetupError(f"{target} cannot be written: {error.strerror}.") from None
