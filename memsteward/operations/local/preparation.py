"""What `up` does in Django before it serves; the welcome, or the reason for giving up, goes to stdout.

It is a process of its own, so that the launcher stays small and can stop it at any moment.
"""

import sys

import django
from django.core import management

from memsteward.config.environment import SetupError
from memsteward.operations.local import commands, progress

EXPLAINED_FAILURE = 3


def prepare(*, demo: bool) -> None:
    with progress.step("Bringing the database up to date"):
        django.setup()
        commands.bring_up_to_date()
    progress.say("Getting the model that reads text...")  # with no spinner: a download draws its own bar
    commands.call_aside("fetch_model")
    if demo:
        with progress.step("Filling the demo company"):
            commands.call_aside("demo")
    management.call_command("welcome", demo=demo)


if __name__ == "__main__":
    try:
        prepare(demo="--demo" in sys.argv)
    except (SetupError, management.CommandError) as error:
        print(error)
        sys.exit(EXPLAINED_FAILURE)
