from typing import Any

from django.core.management import BaseCommand

from memsteward.config.environment import SetupError
from memsteward.operations.backups import rounds
from workflows.health import backups


class Command(BaseCommand):
    help = (
        "Removes the backups in MEMSTEWARD_BACKUP_DIR that have expired, and makes and tries out a new one "
        "if the last is a day old. `memsteward up` runs it every hour; in production, have cron do so."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        report = rounds.run()
        if report.problem:
            raise SetupError(report.problem)
        found = backups.judge(report)
        self.stdout.write(" ".join(filter(None, [found.summary, found.detail])))
