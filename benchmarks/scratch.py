"""An installation that lasts as long as a benchmark."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.core.management import call_command

from memsteward.operations.local import installation

_ELSEWHERE = (
    "DATABASE_URL",
    "MEMSTEWARD_OWNER_DATABASE_URL",
    "MEMSTEWARD_VAULT_URL",
    "MEMSTEWARD_URL",
    "REDIS_URL",
)


@contextmanager
def scratch_installation(*, durable: bool = True) -> Iterator[Path]:
    """Set Django up on a new data folder. Modules with models can be imported inside."""
    with tempfile.TemporaryDirectory() as folder:
        for name in _ELSEWHERE:
            os.environ.pop(name, None)
        os.environ.update(MEMSTEWARD_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="memsteward.settings")
        with installation.opened(durable=durable):
            django.setup()
            call_command("migrate", verbosity=0)
            call_command("fetch_model")
            yield Path(folder)
