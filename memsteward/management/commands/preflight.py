from typing import Any

from django.core.management import BaseCommand

from memsteward.operations import preflight


class Command(BaseCommand):
    help = "Checks the database role, the master key and the vault, and replays the journal."

    def handle(self, *args: Any, **options: Any) -> None:
        preflight.run()
