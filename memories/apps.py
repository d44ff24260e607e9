from importlib import import_module

from django.apps import AppConfig


class MemoriesConfig(AppConfig):
    name = "memories"

    def ready(self) -> None:
        # These register kinds of job, review handlers and journal replays.
        for module in (
            "ageing",
            "approval",
            "conflicts.checking",
            "conflicts.resolving",
            "consent",
            "deletion",
            "enforcement",
            "expiry",
            "extraction.running",
            "journalling",
            "preferring",
            "recall.backfill",
            "restrictions",
            "versions",
            "waiting",
        ):
            import_module(f"{self.name}.{module}")
