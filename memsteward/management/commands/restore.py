from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from memsteward.backups import restoring, standstill


class Command(BaseCommand):
    help = (
        "Replaces the main database with a backup, then repeats the deletions, erasures, holds and choices "
        "that came after it. Whatever else was written since is lost. Stop the site first."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="from `memsteward backup`")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with standstill.kept("restore"):
            restored = restoring.restore(file)
        self.stdout.write(
            f"Restored the database as of {restored.taken_at}.\n"
            f"Later changes applied again from the journal: {restored.replayed}.\n"
            "Everyone has been signed out, and unused links and invitations no longer work."
        )
