from typing import Any

from django.core.management import BaseCommand

from memories.language import embedding


class Command(BaseCommand):
    help = "Downloads the embedding model, if it is not here yet."

    def handle(self, *args: Any, **options: Any) -> None:
        if embedding.model_name() and embedding.load(download=True) is None:
            self.stderr.write(
                f"The embedding model {embedding.model_name()} could not be loaded, so recall uses keywords "
                "until it can. To work offline, set MEMSTEWARD_EMBEDDING_MODEL to a folder that holds it."
            )
