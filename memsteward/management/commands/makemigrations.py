import warnings
from typing import Any

from django.core.management.commands import makemigrations


class Command(makemigrations.Command):
    def handle(self, *args: Any, **options: Any) -> Any:
        # It runs without a database, which Django would warn about once for each.
        warnings.filterwarnings("ignore", "Got an error checking a consistent migration history")
        return super().handle(*args, **options)
