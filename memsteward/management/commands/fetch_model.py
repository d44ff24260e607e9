import shutil
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from memories.language import embedding, encoder_files


class Command(BaseCommand):
    help = "Downloads and prepares the encoder, and any other embedding model, if they are not here yet."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--to",
            type=Path,
            metavar="DIR",
            help="also copy the encoder there, for a machine with no network",
        )

    def handle(self, *args: Any, to: Path | None = None, **options: Any) -> None:
        try:
            folder = encoder_files.prepare()
            if to:
                shutil.copytree(folder, to, dirs_exist_ok=True)
                self.stdout.write(
                    f"Copy {to} to the other machine, and name it in MEMSTEWARD_ENCODER_DIR there."
                )
        except (encoder_files.Missing, OSError) as error:
            if to:
                raise CommandError(f"The encoder could not be copied: {error}.") from None
            self.stderr.write(
                f"The encoder is missing: {error}. Until it is here, new memories wait to be screened "
                "and are not used. To work offline, see MEMSTEWARD_ENCODER_DIR in the manual."
            )
        name = embedding.model_name()
        if name not in {"", encoder_files.NAME} and embedding.load(download=True) is None:
            self.stderr.write(
                f"The embedding model {name} could not be loaded, so recall uses keywords until it can. "
                "To work offline, set MEMSTEWARD_EMBEDDING_MODEL to a folder that holds it."
            )
