from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from memsteward.operations.backups import restoring, standstill


class Command(BaseCommand):
    help = (
        "Replaces the main database with a backup, then repeats from the journal what was decided after it: "
        "deletions, choices, requests, passwords, keys and more. It prints what is lost. Stop the site first."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="from `memsteward backup`")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with standstill.kept("restore"):
            restored = restoring.restore(file)
        self.stdout.write("\n".join(report(restored)))


def report(restored: restoring.Restored) -> Iterator[str]:
    yield f"Restored the database as of {restored.taken_at}."
    yield f"Later changes applied again from the journal: {restored.replayed}."
    yield from restored.lost.lines()
    if not restored.knows_records:
        yield (
            "The release that wrote this journal did not keep passwords, second factors, new keys or open "
            "privacy requests in it. They are as in the backup: have staff check theirs."
        )
    yield "Everyone has been signed out, and unused links and invitations no longer work."
