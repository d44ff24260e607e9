"""`memsteward web`, `worker` and `beat`: one process each, for a supervisor or a container to run.

Unlike `up`, they start no database, make no key and migrate nothing.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.local import services
from memsteward.operations.local.children import python_module
from memsteward.operations.local.commands import SETTINGS
from memsteward.operations.local.postgres import external_database

COMMANDS = {
    "web": "In production: serve the site and the API",
    "worker": "In production: run background jobs",
    "beat": "In production: schedule the sweeps; run one",
}
_REQUIRED = {
    "DATABASE_URL": "the app's role in the main database",
    "MEMSTEWARD_VAULT_URL": "a Postgres database for the vault alone",
    "MEMSTEWARD_MASTER_KEY": "32 bytes in base64: openssl rand -base64 32",
    "MEMSTEWARD_URL": "the address that people use, such as https://memory.example.com",
}


def run(name: str, arguments: list[str]) -> None:
    options = _parser(name).parse_args(arguments)
    check_environment()
    os.environ["DJANGO_SETTINGS_MODULE"] = SETTINGS
    os.environ.setdefault("MEMSTEWARD_LOG_FORMAT", "json")
    # In a process of its own, so that a failure is one plain message and not a crash in every child.
    if status := subprocess.run(python_module(__name__)).returncode:
        sys.exit(status)
    if name == "web":
        command = services.web_command(options.bind, options.processes)
    elif name == "worker":
        command = services.worker_command(options.processes)
    else:
        command = services.beat_command(Path(tempfile.mkdtemp(prefix="memsteward-")) / "beat-schedule")
    os.execv(command[0], command)


def check_environment() -> None:
    if missing := [f"  {name}: {what}" for name, what in _REQUIRED.items() if not environment.text(name)]:
        raise SetupError("\n".join(["Set these first, or use `memsteward up` on one machine:", *missing]))
    environment.master_key()
    site = urlsplit(environment.site_url())
    if site.scheme != "https" and site.hostname not in {"127.0.0.1", "localhost"}:
        raise SetupError("MEMSTEWARD_URL must start with https://, since keys and cookies travel to it.")
    main, vault = (external_database.identity(name) for name in ("DATABASE_URL", "MEMSTEWARD_VAULT_URL"))
    if main == vault:
        raise SetupError("MEMSTEWARD_VAULT_URL names the main database. A restore would turn both back.")


def _parser(name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"memsteward {name}", description=COMMANDS[name])
    if name == "web":
        parser.add_argument("--bind", default="127.0.0.1:8000", help="HOST:PORT (default %(default)s)")
    if name != "beat":
        parser.add_argument("--processes", type=int, default=2, help="how many (default %(default)s)")
    return parser


def _prepare() -> None:
    import django
    from django.core.management import call_command
    from django.db import OperationalError

    django.setup()
    from memsteward.operations import preflight

    try:
        preflight.check_migrated()
        preflight.run()
    except OperationalError:
        raise SetupError("A database went away during the checks. Start again once it is back.") from None
    call_command("fetch_model")


if __name__ == "__main__":
    try:
        _prepare()
    except SetupError as error:
        sys.exit(str(error))
