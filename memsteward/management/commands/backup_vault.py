from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from memsteward.operations.backups import saving


class Command(BaseCommand):
    help = "Writes a checked copy of the vault: wrapped keys and the journal. The site may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="an earlier copy of this name is replaced")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        saving.back_up_vault(file)
        self.stdout.write(
            f"Copied the vault to {file}. Keep it apart from the master key.\n"
            "Keep only the newest copy: older ones hold the keys of people who have been erased since."
        )
