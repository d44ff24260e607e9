"""Runs a Django management command with as much of the installation as it needs."""

import gc
import os
import signal
import subprocess
import sys
from contextlib import redirect_stdout

import django
from django.core import management

from memsteward.operations.backups import tending
from memsteward.operations.local import installation
from memsteward.operations.local.children import python_module

SETTINGS = "memsteward.settings"
PRIVATE_UMASK = 0o077

# These get an up-to-date, checked database first, so that they work before the first `up`.
PRODUCT = {
    "provision": "Apply a file of tenant, staff and agents, and print the new keys",
    "import": "Import memories from a file, through admission",
    "sign_in_link": "Print a one-time sign-in link for a member of staff",
    "welcome": "Print the links to set up or sign in",
    "demo": "Fill a made-up company",
}
# These take the database as they find it: it may be out of date, damaged or empty.
UPKEEP = {
    "backup": "Write the database to a file",
    "backup_due": "Remove expired backups, and make and try out one that is due",
    "backup_vault": "Write a copy of the vault",
    "restore": "Put a backup in place of the database",
    "rotate_master_key": "Put the vault under a new master key",
}
WITHOUT_DATABASE = {
    "check",
    "collectstatic",
    "compilemessages",
    "diffsettings",
    "fetch_model",
    "findstatic",
    "help",
    "makemessages",
    "makemigrations",
    "spectacular",
    "startapp",
    "version",
}


def run(name: str, arguments: list[str]) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = SETTINGS
    command_line = ["memsteward", name, *arguments]
    if not _needs_database(name, arguments):
        management.execute_from_command_line(command_line)
        return
    if name == "shell":
        # At a prompt, Ctrl-C must work more than once.
        signal.signal(signal.SIGINT, signal.default_int_handler)
    os.umask(PRIVATE_UMASK)
    if name == "backup_due":
        tending.tend()  # old backups have to go even if the database is down
    with installation.opened():
        if name in PRODUCT:
            django.setup()
            gc.freeze()  # so that the collector does not walk through the whole program again and again
            bring_up_to_date()
        management.execute_from_command_line(command_line)


def bring_up_to_date() -> None:
    call_aside("migrate", verbosity=0)
    call_aside("preflight")


def call_aside(name: str, **options: object) -> None:
    """Run a command whose output is not the result that the caller asked for."""
    with redirect_stdout(sys.stderr):
        management.call_command(name, **options)


def _needs_database(name: str, arguments: list[str]) -> bool:
    options = {argument.partition("=")[0] for argument in arguments}
    if options & {"-h", "--help"}:
        return False
    if name in WITHOUT_DATABASE:
        return "--database" in options
    return name in PRODUCT | UPKEEP or _exists(name)


def _exists(name: str) -> bool:
    """A mistyped command must not create an installation."""
    if name in management.find_commands(management.__path__[0]):
        return True
    # Listing the rest loads the settings, which this process may do only once the database is there.
    listing = subprocess.run(
        python_module("memsteward", "help", "--commands"), capture_output=True, text=True
    )
    return name in listing.stdout.split()
