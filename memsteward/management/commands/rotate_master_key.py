from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from memsteward.config import environment
from memsteward.operations.backups import rotation, standstill, tending


class Command(BaseCommand):
    help = "Puts the vault under a new master key. Stop the site first. If it is cut short, run it again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--new-key", type=Path, metavar="FILE", help="use the key in this file, or make one there"
        )

    def handle(self, *args: Any, new_key: Path | None, **options: Any) -> None:
        with standstill.kept("rotate-master-key"):
            wrapped = rotation.rotate(new_key)
        for problem in tending.tend():  # the scheduled copy of the vault is still under the old key
            self.stderr.write(problem)
        if environment.text("MEMSTEWARD_MASTER_KEY"):
            where = f"Before you start, set MEMSTEWARD_MASTER_KEY to the key in {new_key}, on every machine."
        else:
            where = f"The new master key is in {environment.master_key_file()}."
        self.stdout.write(
            f"Keys wrapped again: {wrapped}. Everyone has been signed out.\n{where}\n"
            "Back up the new key and the vault now. Then destroy the old key: older copies of the vault "
            "cannot be read without it."
        )
