"""Opens the installation in the data folder, for the server, a command or the tests.

Nothing here imports Django, whose settings read the variables that this sets.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.local import data_folder
from memsteward.operations.local.postgres import external_database
from memsteward.operations.local.postgres.private_database import PrivateDatabase
from memsteward.operations.local.postgres.roles import APP_VARIABLE, OWNER_VARIABLE, DatabaseUrls

URL_VARIABLE = "MEMSTEWARD_URL"


@dataclass(frozen=True)
class Installation:
    data_dir: Path
    private_database: PrivateDatabase | None


@contextmanager
def opened(*, durable: bool = True) -> Iterator[Installation]:
    """Make sure that the folder, the master key and the database are there, and export the URLs.

    Any number of processes may be inside at once. Without `durable`, a power cut can ruin a private database.
    """
    data_dir = data_folder.prepare()
    app_url, owner_url = environment.text(APP_VARIABLE), environment.text(OWNER_VARIABLE)
    private_database = None
    with ExitStack() as stack:
        if app_url and owner_url:
            urls = external_database.checked(DatabaseUrls(app=app_url, owner=owner_url))
        elif app_url:
            urls = external_database.with_app_role(app_url, data_dir)
        elif owner_url:
            raise SetupError(f"{OWNER_VARIABLE} is set without {APP_VARIABLE}. Set both, or neither.")
        else:
            private_database = PrivateDatabase(data_dir, durable=durable)
            urls = stack.enter_context(private_database.running())
        variables = {APP_VARIABLE: urls.app, OWNER_VARIABLE: urls.owner}
        if site_url := environment.text(URL_VARIABLE, data_folder.remembered_url()):
            variables[URL_VARIABLE] = site_url
        stack.enter_context(_exported(variables))
        yield Installation(data_dir, private_database)


@contextmanager
def _exported(variables: Mapping[str, str]) -> Iterator[None]:
    # NAME_FILE would win over NAME.
    names = [*variables, *(f"{name}_FILE" for name in variables)]
    before = {name: os.environ.pop(name) for name in names if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)
