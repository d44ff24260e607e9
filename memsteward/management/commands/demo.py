from typing import Any

from django.core.management import BaseCommand

from memsteward.demo import history


class Command(BaseCommand):
    help = "Fills a made-up company with a month of history, unless it is there already."

    def handle(self, *args: Any, **options: Any) -> None:
        history.fill()
