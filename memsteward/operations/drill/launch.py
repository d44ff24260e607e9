"""Makes the scratch installation. It is no management command, so it cannot be pointed at a real one."""

import argparse
import logging
import os
import tempfile
from pathlib import Path

import django

from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.local import commands, installation, logs, progress

SUMMARY = "Erase someone in a scratch installation, restore a backup, and search for them"
_OURS = ("MEMSTEWARD_", "DATABASE_URL", "REDIS_URL", "PG")
_OF_THE_MACHINE = ("MEMSTEWARD_POSTGRES", "MEMSTEWARD_PROGRAMS_DIR")


def run(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="memsteward drill", description=f"{SUMMARY}. Your own data and settings are not used."
    )
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="use this new folder, and leave it to look through"
    )
    keep = parser.parse_args(arguments).keep
    if keep and keep.exists():
        raise SetupError(f"{keep} exists. Name a new folder.")
    os.umask(commands.PRIVATE_UMASK)
    with tempfile.TemporaryDirectory(prefix="memsteward-drill-") as scratch:
        for name in list(os.environ):
            if name.startswith(_OURS) and not name.startswith(_OF_THE_MACHINE):
                del os.environ[name]
        os.environ.update(MEMSTEWARD_DATA_DIR=str(keep or scratch), DJANGO_SETTINGS_MODULE=commands.SETTINGS)
        with installation.opened(durable=False):
            return _rehearse()


def _rehearse() -> int:
    with progress.step("Setting up a scratch installation"):
        django.setup()
        _log_to_a_file()
        commands.bring_up_to_date()
    from memsteward.operations.drill import rehearsal  # it imports models

    report = rehearsal.rehearse(environment.data_dir())
    print(report.text())
    return 0 if report.passed else 1


def _log_to_a_file() -> None:
    """What the site and its jobs would write to their logs has to be searched too."""
    for handler in logging.getLogger().handlers:
        if isinstance(handler, logging.StreamHandler):
            handler.setStream(logs.path("site").open("a"))
