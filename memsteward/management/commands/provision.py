import json
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from governance.errors import Invalid
from memsteward.config.provision_file import read_plan
from workflows.provisioning import provision


class Command(BaseCommand):
    help = "Applies a TOML file of one tenant's purposes, teams, staff and agents, and prints the new keys."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            keys = provision(read_plan(file))
        except Invalid as error:
            raise CommandError(f"{file}: {error.field}: {error.message} Nothing was changed.") from None
        self.stdout.write(json.dumps({"keys": keys}))
