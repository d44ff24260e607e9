from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser
from django.db import DatabaseError

from governance import heartbeats
from memsteward.operations.backups import saving


class Command(BaseCommand):
    help = "Writes the main database to a file, without the vault or the master key. The site may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="an earlier backup of this name is replaced")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        manifest = saving.back_up(file)
        with suppress(DatabaseError):  # before an upgrade, the table may not be there yet
            heartbeats.report(heartbeats.Part.MANUAL_BACKUP, {})
        self.stdout.write(
            f"Backed up the database as of {manifest.taken_at} to {file}.\n"
            "Restoring it needs the master key and a vault at least as new: memsteward backup-vault FILE"
        )
