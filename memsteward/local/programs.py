"""Finds a program that is not a Python package."""

import shutil
from pathlib import Path

from memsteward.local import conda_forge


def find(name: str) -> Path:
    """Return the installed program, or else the one in conda-forge's package of the same name."""
    if installed := shutil.which(name):
        return Path(installed)
    return conda_forge.bin_folder(name) / name
