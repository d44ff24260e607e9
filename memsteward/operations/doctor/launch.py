"""Opens as much of the installation as can be opened. It makes none, and migrates nothing."""

import argparse
import os
import textwrap
from contextlib import ExitStack

import django

from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.local import commands, installation
from memsteward.operations.local.postgres.roles import APP_VARIABLE

SUMMARY = "Check the database, workers, sealing, model, mail, disk and backups"


def run(arguments: list[str]) -> int:
    argparse.ArgumentParser(
        prog="memsteward doctor", description=f"{SUMMARY}. The exit status is 1 if any is failing."
    ).parse_args(arguments)
    folder = environment.data_dir()
    has_url = bool(environment.text(APP_VARIABLE))
    if not (has_url or (folder / "postgres").exists()):
        raise SetupError(
            f"There is no installation in {folder}. Set MEMSTEWARD_DATA_DIR or {APP_VARIABLE} as they are "
            "for the site, or make one with: memsteward up"
        )
    os.umask(commands.PRIVATE_UMASK)
    os.environ["DJANGO_SETTINGS_MODULE"] = commands.SETTINGS
    with ExitStack() as stack:
        trouble = ""
        try:
            # In production the URL is the app's own, and there is nothing to open.
            if not has_url or (folder / "app-role.password").exists():
                stack.enter_context(installation.opened())
        except (SetupError, OSError) as error:
            trouble = str(error)
        django.setup()
        return _report(trouble)


def _report(trouble: str) -> int:
    from memsteward.operations.doctor import examination  # these import models
    from workflows.health.findings import Level, worst

    findings = examination.examine(trouble)
    for each in findings:
        lines = "\n".join(filter(None, [each.summary, each.detail, each.fix and f"Fix: {each.fix}"]))
        head = f"{each.check.label!s:<13}{each.level.label!s:<13}"
        print(head + textwrap.indent(lines, " " * len(head)).lstrip())
    return int(worst(findings) == Level.FAILING)
