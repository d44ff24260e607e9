"""The `memsteward` command: `up`, and Django's management commands inside an opened installation."""

import argparse
import os
import sys
from importlib.metadata import version

from memsteward.config.environment import SetupError
from memsteward.operations import failures, processes, verify
from memsteward.operations.doctor import launch as doctor
from memsteward.operations.drill import launch as drill
from memsteward.operations.local import commands, interruption, progress, up

DEFAULT_PORT = 8000
OVERVIEW = """\
usage: memsteward COMMAND [OPTIONS]

Memsteward governs what AI agents remember.

  up                    Run everything on this machine; add --demo for a made-up company
{commands}
  audit verify          Check an export, evidence pack, proof or receipt, with no database

`memsteward COMMAND --help` explains one command, and `memsteward help` also lists Django's.
State lives in the folder that MEMSTEWARD_DATA_DIR names."""


def main() -> int:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in {"-h", "--help"}:
        migrate = {"migrate": "In production: update the databases"}
        checking = {"doctor": doctor.SUMMARY, "drill": drill.SUMMARY}
        listed = commands.PRODUCT | commands.UPKEEP | checking | migrate | processes.COMMANDS
        lines = (f"  {command.replace('_', '-'):<22}{does}" for command, does in listed.items())
        print(OVERVIEW.format(commands="\n".join(lines)))
        return 0
    if name == "--version":
        print(f"memsteward {version('memsteward')}")
        return 0
    try:
        interruption.raise_on_signals()
        with failures.explained():
            return _run(name, arguments)
    except SetupError as error:
        progress.say(str(error))
        return 1
    except interruption.Interrupted as interrupted:
        # A signal is how `up` is meant to end; any other command was cut short.
        return 0 if name == "up" else 128 + interrupted.signal


def _run(name: str, arguments: list[str]) -> int:
    if name == "audit":
        return verify.main(arguments)
    if name == "up":
        options = _up_parser().parse_args(arguments)
        os.umask(commands.PRIVATE_UMASK)
        up.run(port=options.port, demo=options.demo, worker=options.worker)
    elif name == "doctor":
        return doctor.run(arguments)
    elif name == "drill":
        return drill.run(arguments)
    elif name in processes.COMMANDS:
        processes.run(name, arguments)
    else:
        commands.run(name.replace("-", "_"), arguments)
    return 0


def _up_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="memsteward up", description="Run the database, the site and its workers until Ctrl-C."
    )
    parser.add_argument("--port", type=_port, default=DEFAULT_PORT, help="on 127.0.0.1 (default %(default)s)")
    parser.add_argument("--demo", action="store_true", help="fill a made-up company and print sign-in links")
    parser.add_argument("--no-worker", dest="worker", action="store_false", help="run no background jobs")
    return parser


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**16:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port: choose a number from 1 to 65535")
    return int(text)
